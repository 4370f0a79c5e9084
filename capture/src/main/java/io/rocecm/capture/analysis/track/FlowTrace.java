package io.rocecm.capture.analysis.track;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A flow's history in constant space, for the page: slices of time that widen as it goes on, and a few packets. */
public final class FlowTrace {
    public static final int SLICES = 256;

    private static final int AROUND = 5;
    private static final int FIRST_EXCERPTS = 3;
    private static final int MAX_EXCERPTS = 6;

    /** What a packet is to its flow. */
    public enum Kind {
        NEW,
        RESENT,
        ACK,
        NAK
    }

    /** One packet; {@code nanos} count from the start of the flow. */
    public record Line(long frame, long nanos, Kind kind, Opcode opcode, int psn, int length, int syndrome) {}

    /** The packets before and after the one in {@code frame}. */
    public record Excerpt(long frame, List<Line> lines) {}

    /** The lowest and highest position. */
    public record Range(long low, long high) {
        Range and(Range other) {
            return new Range(Math.min(low, other.low), Math.max(high, other.high));
        }
    }

    /** What happened in one slice of time. */
    public static final class Slice {
        public final Map<Kind, Range> positions = new EnumMap<>(Kind.class);
        public long bytes;
        public boolean paused;

        Slice() {}

        void absorb(Slice other) {
            other.positions.forEach((kind, range) -> positions.merge(kind, range, Range::and));
            bytes += other.bytes;
            paused |= other.paused;
        }
    }

    private NavigableMap<Long, Slice> slices = new TreeMap<>();
    private long sliceNanos = 1;
    private int firstPsn = -1;
    private final ArrayDeque<Line> recent = new ArrayDeque<>();
    private final List<Excerpt> excerpts = new ArrayList<>();
    private int linesWanted;

    FlowTrace() {}

    void add(Packet packet, long nanos, long position, Kind kind, int bytes, boolean paused) {
        while (nanos / sliceNanos >= SLICES) {
            widen();
        }
        if (firstPsn < 0) {
            firstPsn = Psn.plus(packet.psn(), -position);
        }
        Slice slice = slices.computeIfAbsent(nanos / sliceNanos, unused -> new Slice());
        if (kind != Kind.ACK) {
            slice.positions.merge(kind, new Range(position, position), Range::and);
        }
        slice.bytes += bytes;
        slice.paused |= paused;
        int syndrome = packet.getInt(Layer.AETH, Aeth.SYNDROME);
        Line line = new Line(
                packet.frame().number(), nanos, kind, packet.opcode(), packet.psn(), packet.payloadLength(), syndrome);
        if (linesWanted > 0) {
            linesWanted--;
            excerpts.get(excerpts.size() - 1).lines().add(line);
        }
        recent.addLast(line);
        if (recent.size() > AROUND) {
            recent.removeFirst();
        }
    }

    private void widen() {
        NavigableMap<Long, Slice> wider = new TreeMap<>();
        slices.forEach((index, slice) ->
                wider.computeIfAbsent(index / 2, unused -> new Slice()).absorb(slice));
        slices = wider;
        sliceNanos *= 2;
    }

    /** The first faults are kept, and the last, since a flow that fails ends with its cause. */
    void markFault(long frame) {
        if (linesWanted > 0) {
            return;
        }
        if (excerpts.size() == MAX_EXCERPTS) {
            excerpts.remove(FIRST_EXCERPTS);
        }
        excerpts.add(new Excerpt(frame, new ArrayList<>(recent)));
        linesWanted = AROUND + 1;
    }

    /** Those that hold a packet, by their index. */
    public NavigableMap<Long, Slice> slices() {
        return slices;
    }

    public long sliceNanos() {
        return sliceNanos;
    }

    public int psnAt(long position) {
        return Psn.plus(firstPsn, position);
    }

    public List<Excerpt> excerpts() {
        return excerpts;
    }
}
