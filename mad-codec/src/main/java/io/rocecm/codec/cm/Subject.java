package io.rocecm.codec.cm;

/** The message that a REJ refuses or an MRA acknowledges. */
public enum Subject {
    REQ(0),
    REP(1),
    /** In a REJ, no message in particular; in an MRA, a LAP. */
    OTHER(2),
    RESERVED(3);

    private final int code;

    Subject(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    static Subject of(int code) {
        return switch (code) {
            case 0 -> REQ;
            case 1 -> REP;
            case 2 -> OTHER;
            default -> RESERVED;
        };
    }
}
