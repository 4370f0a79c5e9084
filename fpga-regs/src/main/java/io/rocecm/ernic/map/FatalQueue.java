package io.rocecm.ernic.map;

/** The entries that the device writes to memory when a queue pair becomes fatal. */
public final class FatalQueue {
    public static final int ENTRY_BYTES = 8;

    public static final int OPCODE_SEQUENCE = 0x01;
    public static final int LENGTH = 0x02;
    public static final int UNSUPPORTED_OPCODE = 0x04;
    public static final int FATAL_NAK = 0x0A;
    public static final int ACCESS = 0x15;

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
            case UNSUPPORTED_OPCODE -> ": unsupported opcode";
            case FATAL_NAK -> ": the peer sent a fatal NAK";
            case ACCESS -> ": wrong R_Key or no access";
            default -> "";
        };
        return "code 0x%02x%s".formatted(code, meaning);
    }
}
