package io.rocecm.codec.nvme;

/**
 * Why an NVMe over Fabrics target refused a queue. Unknown codes are kept; compare with {@code equals}.
 *
 * @param code 0 to 65535
 */
public record NvmeStatus(int code) {
    public static final NvmeStatus INVALID_LENGTH = new NvmeStatus(1);
    public static final NvmeStatus INVALID_FORMAT = new NvmeStatus(2);
    public static final NvmeStatus INVALID_QUEUE_ID = new NvmeStatus(3);
    public static final NvmeStatus INVALID_HOST_SEND_QUEUE_SIZE = new NvmeStatus(4);
    public static final NvmeStatus INVALID_HOST_RECEIVE_QUEUE_SIZE = new NvmeStatus(5);
    public static final NvmeStatus NO_RESOURCES = new NvmeStatus(6);
    public static final NvmeStatus INVALID_IRD = new NvmeStatus(7);
    public static final NvmeStatus INVALID_ORD = new NvmeStatus(8);
    public static final NvmeStatus INVALID_CONTROLLER_ID = new NvmeStatus(9);

    public NvmeStatus {
        if (code < 0 || code > 65535) {
            throw new IllegalArgumentException("an NVMe-oF status must be 0 to 65535, not " + code);
        }
    }

    /** The meaning in words. */
    public String text() {
        return switch (code) {
            case 1 -> "invalid private data length";
            case 2 -> "invalid record format";
            case 3 -> "invalid queue id";
            case 4 -> "invalid host send queue size";
            case 5 -> "invalid host receive queue size";
            case 6 -> "no resources";
            case 7 -> "invalid inbound read depth";
            case 8 -> "invalid outbound read depth";
            case 9 -> "invalid controller id";
            default -> "unknown status";
        };
    }

    @Override
    public String toString() {
        return code + " (" + text() + ")";
    }
}
