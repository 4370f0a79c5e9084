package io.rocecm.ernic.map;

/** The entries that the device writes to memory when a queue pair becomes fatal. */
public final class FatalQueue {
    public static final int ENTRY_BYTES = 8;

    public static final int OPCODE_SEQUENCE = 0x01;
    public static final int LENGTH = 0x02;
    public static final int UNSUPPORTED_OPCODE = 0x04;
    public static final int WORK_REQUEST = 0x05;
    public static final int RNR_RETRIES_SPENT = 0x09;
    public static final int FATAL_NAK = 0x0A;
    public static final int ACK_OPCODE = 0x0C;
    public static final int TOO_MANY_READS = 0x10;
    /** Added to {@link #OPCODE_SEQUENCE}, {@link #LENGTH} or their sum, if the packet is of a WRITE. */
    public static final int IN_A_WRITE = 0x10;

    public static final int ACCESS = 0x15;
    public static final int RETH_LENGTH = 0x16;
    public static final int ACCESS_AND_RETH_LENGTH = 0x17;
    public static final int AETH_SYNDROME = 0x19;
    public static final int ONLY_RESPONSE_LENGTH = 0x1A;
    public static final int BAD_RESPONSE = 0x1B;
    public static final int LAST_FOR_ONLY = 0x1C;
    public static final int MIDDLE_RESPONSE_LENGTH = 0x1E;
    public static final int BAD_LAST_RESPONSE = 0x1F;

    private FatalQueue() {}

    /** An entry's first word. */
    public static int entry(int qpn, int code) {
        return qpn << 16 | code;
    }

    public static int qpn(int entry) {
        return entry >>> 16;
    }

    public static String describe(int entry) {
        int code = entry & 0xFFFF;
        String meaning = switch (code) {
            case OPCODE_SEQUENCE -> ": opcodes out of sequence";
            case LENGTH -> ": a packet's length does not fit the MTU";
            case OPCODE_SEQUENCE + LENGTH -> ": opcodes out of sequence, and a length that does not fit the MTU";
            case UNSUPPORTED_OPCODE -> ": unsupported opcode";
            case WORK_REQUEST -> ": the device could not process a work request";
            case 0x06 -> ": the device's response handler failed";
            case RNR_RETRIES_SPENT, 0x0D -> ": the peer stayed not ready until the RNR retries ran out";
            case FATAL_NAK -> ": the peer sent a fatal NAK";
            case ACK_OPCODE -> ": an acknowledgement had the wrong opcode";
            case TOO_MANY_READS -> ": the peer sent more READs than the device has room for";
            case IN_A_WRITE + OPCODE_SEQUENCE -> ": a WRITE's opcodes out of sequence";
            case IN_A_WRITE + LENGTH -> ": a WRITE packet's length or pad count is wrong";
            case IN_A_WRITE + OPCODE_SEQUENCE + LENGTH -> ": a WRITE's opcodes out of sequence, and a wrong length";
            case ACCESS -> ": wrong R_Key or no access";
            case RETH_LENGTH -> ": the length in a RETH is wrong";
            case ACCESS_AND_RETH_LENGTH -> ": wrong R_Key or no access, and a wrong length in the RETH";
            case AETH_SYNDROME -> ": an acknowledgement had a bad AETH syndrome";
            case ONLY_RESPONSE_LENGTH -> ": a READ Response Only had the wrong length";
            case BAD_RESPONSE -> ": a bad response";
            case LAST_FOR_ONLY -> ": a READ Response Last came where an Only was due";
            case MIDDLE_RESPONSE_LENGTH -> ": a READ Response Middle had the wrong length";
            case BAD_LAST_RESPONSE -> ": a bad READ Response Last";
            default -> "";
        };
        return "code 0x%02x%s".formatted(code, meaning);
    }
}
