package io.rocecm.iwarp.codec;

import java.util.Arrays;
import java.util.Optional;

/**
 * Follows the segments of one direction from its first, and checks all that needs no knowledge of buffers: versions,
 * opcode, queue, MSN and message offset. Not thread-safe.
 */
public final class SegmentOrder {
    private final int[] nextMsn = new int[RdmapOpcode.QUEUES];
    private final int[] nextOffset = new int[RdmapOpcode.QUEUES];

    public SegmentOrder() {
        Arrays.fill(nextMsn, 1);
    }

    /** What is wrong with the next segment, if anything. After a gap in the numbering it follows the new numbers. */
    public Optional<TerminateCause> check(Segment segment) {
        if (segment.ddpVersion() != Segment.VERSION) {
            return Optional.of(
                    segment.tagged() ? TerminateCause.DDP_TAGGED_BAD_VERSION : TerminateCause.DDP_UNTAGGED_BAD_VERSION);
        }
        if (segment.rdmapVersion() != Segment.VERSION) {
            return Optional.of(TerminateCause.RDMAP_BAD_VERSION);
        }
        RdmapOpcode opcode = segment.opcode().filter(segment::is).orElse(null);
        if (opcode == null) {
            return Optional.of(TerminateCause.RDMAP_UNEXPECTED_OPCODE);
        }
        if (segment.tagged()) {
            long lastByte = segment.taggedOffset() + Math.max(segment.payloadSize() - 1, 0);
            return faultIf(Long.compareUnsigned(lastByte, segment.taggedOffset()) < 0, TerminateCause.DDP_OFFSET_WRAPS);
        }
        if (segment.queue() != opcode.queue().orElseThrow()) {
            return Optional.of(TerminateCause.DDP_INVALID_QUEUE);
        }
        boolean badBody =
                opcode == RdmapOpcode.READ_REQUEST && (segment.payloadSize() != ReadRequest.BYTES || !segment.last());
        return follow(segment).or(() -> faultIf(badBody, TerminateCause.RDMAP_OPERATION_UNSPECIFIED));
    }

    /** For a sender: the segment with the MSN that {@link #check} expects next. */
    public Segment numbered(Segment segment) {
        boolean onAQueue = !segment.tagged() && Integer.compareUnsigned(segment.queue(), RdmapOpcode.QUEUES) < 0;
        return onAQueue ? segment.withMsn(nextMsn[segment.queue()]) : segment;
    }

    private Optional<TerminateCause> follow(Segment segment) {
        int queue = segment.queue();
        boolean wrongMsn = segment.msn() != nextMsn[queue];
        boolean wrongOffset = segment.messageOffset() != nextOffset[queue];
        nextMsn[queue] = segment.last() ? segment.msn() + 1 : segment.msn();
        nextOffset[queue] = segment.last() ? 0 : segment.messageOffset() + segment.payloadSize();
        return wrongMsn
                ? Optional.of(TerminateCause.DDP_MSN_OUT_OF_RANGE)
                : faultIf(wrongOffset, TerminateCause.DDP_INVALID_MESSAGE_OFFSET);
    }

    private static Optional<TerminateCause> faultIf(boolean faulty, TerminateCause cause) {
        return faulty ? Optional.of(cause) : Optional.empty();
    }
}
