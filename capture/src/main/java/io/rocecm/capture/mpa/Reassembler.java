package io.rocecm.capture.mpa;

import io.rocecm.capture.mpa.Event.Gap;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/**
 * Puts one direction of a TCP connection in order. Where segments overlap, the first to be passed on wins. A hole is
 * waited for until the receiver has acknowledged it, which shows that only the capture lacks it.
 */
final class Reassembler {
    /** More than Linux's largest default window. */
    private static final int MAX_HELD_BYTES = 8 << 20;
    /** Without the other direction, nothing tells a hole from a loss that TCP is about to repair. */
    private static final int MAX_HELD_UNACKNOWLEDGED = 64;

    private static final int BYTES_TO_HOLD_A_SEGMENT = 200;
    private static final long NEVER = Long.MIN_VALUE;

    /** Takes the stream. */
    interface Sink {
        void bytes(Moment at, ByteBuffer bytes);

        void gap(Moment at, Gap gap);

        void fin(Moment at);
    }

    private final Sink sink;
    private final int firstSequence;
    private final TreeMap<Long, TcpSegment> held = new TreeMap<>();
    private int heldBytes;
    /** Offsets count from the first sequence number, and do not wrap. */
    private long next;

    private long acknowledged = NEVER;
    private Moment acknowledgedAt;
    private boolean ended;

    Reassembler(Sink sink, int firstSequence, Moment start) {
        this.sink = sink;
        this.firstSequence = firstSequence;
        acknowledgedAt = start;
    }

    long offsetOf(int sequence) {
        int ahead = sequence - (firstSequence + (int) next);
        return next + ahead;
    }

    /** Says whether the segment brought anything new. */
    boolean add(TcpSegment segment) {
        long start = offsetOf(segment.sequence());
        TcpSegment twin = held.get(start);
        boolean fresh = !ended && start + segment.span() > next && (twin == null || twin.span() < segment.span());
        if (fresh && start <= next) {
            pass(start, segment);
        } else if (fresh) {
            held.put(start, segment.copy());
            heldBytes += cost(segment) - (twin == null ? 0 : cost(twin));
        }
        while (!held.isEmpty() && (held.firstKey() <= Math.max(next, acknowledged) || isHoldingTooMuch())) {
            passFirstHeld(heldBytes > MAX_HELD_BYTES ? Gap.Cause.LIMIT : Gap.Cause.MISSED);
        }
        return fresh;
    }

    private boolean isHoldingTooMuch() {
        return heldBytes > MAX_HELD_BYTES || (acknowledged == NEVER && held.size() > MAX_HELD_UNACKNOWLEDGED);
    }

    private static int cost(TcpSegment segment) {
        return segment.captured().remaining() + BYTES_TO_HOLD_A_SEGMENT;
    }

    void acknowledge(int sequence, Moment at) {
        if (offsetOf(sequence) > acknowledged) {
            acknowledged = offsetOf(sequence);
            acknowledgedAt = at;
        }
    }

    boolean isAcknowledged(long bytes) {
        return acknowledged >= bytes;
    }

    int heldBytes() {
        return heldBytes;
    }

    /** Waits for no hole any longer. */
    void release(Gap.Cause cause) {
        while (!held.isEmpty()) {
            passFirstHeld(cause);
        }
    }

    void finish() {
        release(Gap.Cause.MISSED);
        skipTo(acknowledged, acknowledgedAt, Gap.Cause.MISSED);
    }

    private void passFirstHeld(Gap.Cause causeOfHole) {
        Map.Entry<Long, TcpSegment> first = held.pollFirstEntry();
        heldBytes -= cost(first.getValue());
        skipTo(first.getKey(), first.getValue().at(), causeOfHole);
        pass(first.getKey(), first.getValue());
    }

    private void pass(long start, TcpSegment segment) {
        ByteBuffer captured = segment.captured();
        long known = next - start;
        if (!ended && known < captured.remaining()) {
            next = start + captured.remaining();
            sink.bytes(segment.at(), captured.duplicate().position(captured.position() + (int) known));
        }
        skipTo(start + segment.length(), segment.at(), Gap.Cause.CUT);
        if (!ended && segment.fin() && next == start + segment.length()) {
            ended = true;
            sink.fin(segment.at());
        }
    }

    private void skipTo(long offset, Moment at, Gap.Cause cause) {
        if (!ended && offset > next) {
            long bytes = offset - next;
            next = offset;
            sink.gap(at, new Gap(cause, bytes));
        }
    }
}
