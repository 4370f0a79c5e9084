package io.rocecm.iwarp.tcp;

import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Segment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One connection's segments, until the handler takes them. A Read Request waits until there is room for its response, and
 * the peer's later messages wait behind it. Read Responses go past, or two ends that read from each other would both
 * stop. Confined to the loop.
 */
final class SegmentInbox {
    private static final long MAX_HELD_BYTES = 256 << 10;

    /** Nothing is read while the handler is at work, so this holds one read's worth at most. */
    private final Queue<Segment> arrived = new ArrayDeque<>(2);

    private final Queue<Segment> held = new ArrayDeque<>(2);
    private long heldBytes;

    void add(Segment segment) {
        arrived.add(segment);
    }

    boolean isFull() {
        return heldBytes >= MAX_HELD_BYTES;
    }

    /** What the handler may have now. A Read Request ends it, since its response takes up room. */
    List<Segment> nextBatch(boolean roomForAResponse) {
        List<Segment> batch = new ArrayList<>();
        for (Segment segment = next(roomForAResponse); segment != null; segment = next(roomForAResponse)) {
            batch.add(segment);
            if (segment.is(RdmapOpcode.READ_REQUEST)) {
                break;
            }
        }
        return batch;
    }

    private @Nullable Segment next(boolean room) {
        if (!held.isEmpty() && mayGo(held.element(), room)) {
            heldBytes -= SendLimits.cost(held.element());
            return held.remove();
        }
        for (Segment segment = arrived.poll(); segment != null; segment = arrived.poll()) {
            if (held.isEmpty() ? mayGo(segment, room) : segment.is(RdmapOpcode.READ_RESPONSE)) {
                return segment;
            }
            held.add(segment);
            heldBytes += SendLimits.cost(segment);
        }
        return null;
    }

    private static boolean mayGo(Segment segment, boolean room) {
        return room || !segment.is(RdmapOpcode.READ_REQUEST);
    }
}
