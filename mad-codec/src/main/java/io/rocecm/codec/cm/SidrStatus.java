package io.rocecm.codec.cm;

/**
 * The answer in a SIDR_REP. Unknown codes are kept; compare with {@code equals}.
 *
 * @param code 0 to 255
 */
public record SidrStatus(int code) {
    public static final SidrStatus SUCCESS = new SidrStatus(0);
    public static final SidrStatus SERVICE_ID_UNSUPPORTED = new SidrStatus(1);
    public static final SidrStatus REJECTED = new SidrStatus(2);
    public static final SidrStatus NO_QP = new SidrStatus(3);
    public static final SidrStatus REDIRECT = new SidrStatus(4);
    public static final SidrStatus UNSUPPORTED_CLASS_VERSION = new SidrStatus(5);

    public SidrStatus {
        if (code < 0 || code > 255) {
            throw new IllegalArgumentException("a SIDR status must be 0 to 255, not " + code);
        }
    }

    /** The meaning in words. */
    public String text() {
        return switch (code) {
            case 0 -> "success";
            case 1 -> "service id unsupported";
            case 2 -> "rejected";
            case 3 -> "no queue pair available";
            case 4 -> "redirected";
            case 5 -> "unsupported class version";
            default -> "unknown status";
        };
    }

    @Override
    public String toString() {
        return code + " (" + text() + ")";
    }
}
