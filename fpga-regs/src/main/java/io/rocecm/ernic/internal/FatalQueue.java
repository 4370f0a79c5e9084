package io.rocecm.ernic.internal;

/** The entries that the device writes to memory when a queue pair becomes fatal. */
public final class FatalQueue {
    public static final int ENTRY_BYTES = 8;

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
            case 0x01 -> ": opcodes out of sequence";
            case 0x02 -> ": a packet's length does not fit the MTU";
            case 0x04 -> ": unsupported opcode";
            case 0x0A -> ": the peer sent a fatal NAK";
            case 0x15 -> ": wrong R_Key or no access";
            default -> "";
        };
        return "code 0x%02x%s".formatted(code, meaning);
    }
}
