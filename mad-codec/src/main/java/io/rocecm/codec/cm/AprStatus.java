package io.rocecm.codec.cm;

/**
 * The answer in an APR. Unknown codes are kept; compare with {@code equals}.
 *
 * @param code 0 to 255
 */
public record AprStatus(int code) {
    public static final AprStatus LOADED = new AprStatus(0);
    public static final AprStatus INVALID_COMM_ID = new AprStatus(1);
    public static final AprStatus UNSUPPORTED = new AprStatus(2);
    public static final AprStatus REJECTED = new AprStatus(3);
    public static final AprStatus REDIRECT = new AprStatus(4);
    public static final AprStatus SAME_AS_PRIMARY = new AprStatus(5);
    public static final AprStatus QPN_MISMATCH = new AprStatus(6);
    public static final AprStatus INVALID_LID = new AprStatus(7);
    public static final AprStatus INVALID_GID = new AprStatus(8);
    public static final AprStatus INVALID_FLOW_LABEL = new AprStatus(9);
    public static final AprStatus INVALID_TRAFFIC_CLASS = new AprStatus(10);
    public static final AprStatus INVALID_HOP_LIMIT = new AprStatus(11);
    public static final AprStatus INVALID_PACKET_RATE = new AprStatus(12);
    public static final AprStatus INVALID_SERVICE_LEVEL = new AprStatus(13);

    public AprStatus {
        if (code < 0 || code > 255) {
            throw new IllegalArgumentException("an APR status must be 0 to 255, not " + code);
        }
    }

    /** The meaning in words. */
    public String text() {
        return switch (code) {
            case 0 -> "alternate path loaded";
            case 1 -> "invalid communication id";
            case 2 -> "alternate paths unsupported";
            case 3 -> "rejected";
            case 4 -> "redirected";
            case 5 -> "same as the current path";
            case 6 -> "QPN or EECN does not match";
            case 7 -> "invalid LID";
            case 8 -> "invalid GID";
            case 9 -> "invalid flow label";
            case 10 -> "invalid traffic class";
            case 11 -> "invalid hop limit";
            case 12 -> "invalid packet rate";
            case 13 -> "invalid service level";
            default -> "unknown status";
        };
    }

    @Override
    public String toString() {
        return code + " (" + text() + ")";
    }
}
