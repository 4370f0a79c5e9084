package io.rocecm.codec.cm;

/**
 * Why a REJ was sent. Unknown codes are kept; compare with {@code equals}.
 *
 * @param code 0 to 65535
 */
public record RejectReason(int code) {
    public static final RejectReason NO_QP = new RejectReason(1);
    public static final RejectReason NO_EEC = new RejectReason(2);
    public static final RejectReason NO_RESOURCES = new RejectReason(3);
    public static final RejectReason TIMEOUT = new RejectReason(4);
    public static final RejectReason UNSUPPORTED_REQUEST = new RejectReason(5);
    public static final RejectReason INVALID_COMM_ID = new RejectReason(6);
    public static final RejectReason INVALID_COMM_INSTANCE = new RejectReason(7);
    public static final RejectReason INVALID_SERVICE_ID = new RejectReason(8);
    public static final RejectReason INVALID_TRANSPORT_TYPE = new RejectReason(9);
    public static final RejectReason STALE_CONNECTION = new RejectReason(10);
    public static final RejectReason RDC_DOES_NOT_EXIST = new RejectReason(11);
    public static final RejectReason INVALID_GID = new RejectReason(12);
    public static final RejectReason INVALID_LID = new RejectReason(13);
    public static final RejectReason INVALID_SERVICE_LEVEL = new RejectReason(14);
    public static final RejectReason INVALID_TRAFFIC_CLASS = new RejectReason(15);
    public static final RejectReason INVALID_HOP_LIMIT = new RejectReason(16);
    public static final RejectReason INVALID_PACKET_RATE = new RejectReason(17);
    public static final RejectReason INVALID_ALTERNATE_GID = new RejectReason(18);
    public static final RejectReason INVALID_ALTERNATE_LID = new RejectReason(19);
    public static final RejectReason INVALID_ALTERNATE_SERVICE_LEVEL = new RejectReason(20);
    public static final RejectReason INVALID_ALTERNATE_TRAFFIC_CLASS = new RejectReason(21);
    public static final RejectReason INVALID_ALTERNATE_HOP_LIMIT = new RejectReason(22);
    public static final RejectReason INVALID_ALTERNATE_PACKET_RATE = new RejectReason(23);
    public static final RejectReason PORT_AND_CM_REDIRECT = new RejectReason(24);
    public static final RejectReason PORT_REDIRECT = new RejectReason(25);
    public static final RejectReason INVALID_PATH_MTU = new RejectReason(26);
    public static final RejectReason INSUFFICIENT_RESPONDER_RESOURCES = new RejectReason(27);
    public static final RejectReason CONSUMER_REJECT = new RejectReason(28);
    public static final RejectReason RNR_RETRY_COUNT_REJECTED = new RejectReason(29);
    public static final RejectReason DUPLICATE_LOCAL_COMM_ID = new RejectReason(30);
    public static final RejectReason UNSUPPORTED_CLASS_VERSION = new RejectReason(31);
    public static final RejectReason INVALID_FLOW_LABEL = new RejectReason(32);
    public static final RejectReason INVALID_ALTERNATE_FLOW_LABEL = new RejectReason(33);
    public static final RejectReason VENDOR_OPTION_UNSUPPORTED = new RejectReason(35);

    public RejectReason {
        if (code < 0 || code > 65535) {
            throw new IllegalArgumentException("a reject reason must be 0 to 65535, not " + code);
        }
    }

    /** The meaning in words. */
    public String text() {
        return switch (code) {
            case 1 -> "no queue pair available";
            case 2 -> "no end-to-end context available";
            case 3 -> "no resources available";
            case 4 -> "timeout";
            case 5 -> "unsupported request";
            case 6 -> "invalid communication id";
            case 7 -> "invalid communication instance";
            case 8 -> "invalid service id";
            case 9 -> "invalid transport type";
            case 10 -> "stale connection";
            case 11 -> "reliable datagram channel does not exist";
            case 12 -> "invalid GID";
            case 13 -> "invalid LID";
            case 14 -> "invalid service level";
            case 15 -> "invalid traffic class";
            case 16 -> "invalid hop limit";
            case 17 -> "invalid packet rate";
            case 18 -> "invalid alternate GID";
            case 19 -> "invalid alternate LID";
            case 20 -> "invalid alternate service level";
            case 21 -> "invalid alternate traffic class";
            case 22 -> "invalid alternate hop limit";
            case 23 -> "invalid alternate packet rate";
            case 24 -> "redirected to another port and CM";
            case 25 -> "redirected to another port";
            case 26 -> "invalid path MTU";
            case 27 -> "too few responder resources";
            case 28 -> "consumer reject";
            case 29 -> "RNR retry count refused";
            case 30 -> "duplicate local communication id";
            case 31 -> "unsupported class version";
            case 32 -> "invalid flow label";
            case 33 -> "invalid alternate flow label";
            case 35 -> "vendor option unsupported";
            default -> "unknown reason";
        };
    }

    @Override
    public String toString() {
        return code + " (" + text() + ")";
    }
}
