package io.rocecm.capture.analysis.track;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which positions of a sequence have passed the tap: all from the lowest up to a mark, but for some holes. */
final class Seen {
    /** The oldest holes are forgotten. */
    private static final int MAX_HOLES = 64;

    /** What a packet is to those before it. */
    enum Novelty {
        NEW,
        FILLS_A_HOLE,
        REPEAT
    }

    private long lowest = Long.MAX_VALUE;
    private long mark = Long.MIN_VALUE;
    private @Nullable NavigableMap<Long, Long> holeEnds;

    Novelty add(long position, long end) {
        if (position >= mark) {
            lowest = Math.min(lowest, position);
            addHole(mark, position);
            mark = end;
            return Novelty.NEW;
        }
        mark = Math.max(mark, end);
        if (position < lowest) {
            addHole(position, lowest);
            lowest = position;
        }
        Map.Entry<Long, Long> hole = holeEnds == null ? null : holeEnds.floorEntry(position);
        if (holeEnds == null || hole == null || position >= hole.getValue()) {
            return Novelty.REPEAT;
        }
        holeEnds.remove(hole.getKey());
        addHole(hole.getKey(), position);
        addHole(end, hole.getValue());
        return Novelty.FILLS_A_HOLE;
    }

    private void addHole(long from, long to) {
        if (from >= to || from == Long.MIN_VALUE) {
            return;
        }
        if (holeEnds == null) {
            holeEnds = new TreeMap<>();
        }
        holeEnds.put(from, to);
        if (holeEnds.size() > MAX_HOLES) {
            holeEnds.pollFirstEntry();
        }
    }
}
