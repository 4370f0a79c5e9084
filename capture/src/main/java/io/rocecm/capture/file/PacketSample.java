package io.rocecm.capture.file;

import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Opcode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Some RDMA packets of one file, with their times. It keeps those with the lowest digests, so two files choose the same
 * packets from the part that they have in common, wherever that is.
 */
final class PacketSample {
    private static final int FEWEST_SHARED = 3;

    /** {@code once} is false if the packet was resent, which leaves its time in doubt. */
    private record Sighting(long nanos, boolean ack, boolean once) {}

    private final int size;
    private final NavigableMap<Long, Sighting> byDigest = new TreeMap<>();
    /** Packets with a higher digest may have been left out. */
    private long highest = Long.MAX_VALUE;

    private long firstNanos = Long.MAX_VALUE;
    private long lastNanos = Long.MIN_VALUE;

    PacketSample(int size) {
        this.size = size;
    }

    void add(Packet packet) {
        firstNanos = Math.min(firstNanos, packet.frame().timeNanos());
        lastNanos = Math.max(lastNanos, packet.frame().timeNanos());
        long digest = Keys.of(
                Keys.of(packet.source().hashCode(), packet.opcode().code(), packet.destinationQp()),
                packet.psn(),
                packet.get(Layer.IPV4, Ipv4.IDENTIFICATION));
        if (digest > highest) {
            return;
        }
        boolean ack = packet.opcode().equals(Opcode.RC_ACKNOWLEDGE);
        byDigest.put(digest, new Sighting(packet.frame().timeNanos(), ack, !byDigest.containsKey(digest)));
        if (byDigest.size() > size) {
            byDigest.pollLastEntry();
            highest = byDigest.lastKey();
        }
    }

    /**
     * How far the other file's clock is ahead, if the two are from different taps. Rotated files share packets too, when
     * those are resent, but then only a small part, and not the ACKs.
     */
    OptionalLong clockOffsetTo(PacketSample other) {
        List<Long> offsets = new ArrayList<>();
        int acks = 0;
        for (Map.Entry<Long, Sighting> entry : byDigest.entrySet()) {
            Sighting own = entry.getValue();
            Sighting theirs = other.byDigest.get(entry.getKey());
            if (theirs != null && theirs.once() && own.once()) {
                offsets.add(theirs.nanos() - own.nanos());
                acks += own.ack() ? 1 : 0;
            }
        }
        if (offsets.size() < FEWEST_SHARED || !isTwinOf(other, offsets.size(), acks)) {
            return OptionalLong.empty();
        }
        offsets.sort(null);
        return OptionalLong.of(offsets.get(offsets.size() / 2));
    }

    /** Rotated files may overlap a little, where frames have equal times or are slightly out of order. */
    boolean overlaps(PacketSample other) {
        if (byDigest.isEmpty() || other.byDigest.isEmpty()) {
            return false;
        }
        long common = Math.min(lastNanos, other.lastNanos) - Math.max(firstNanos, other.firstNanos);
        return common >= 0 && common >= Math.min(lastNanos - firstNanos, other.lastNanos - other.firstNanos) / 10;
    }

    /** Files that follow each other in time are rotated, unless most of what they hold is shared. */
    private boolean isTwinOf(PacketSample other, long shared, long acks) {
        long top = Math.min(highest, other.highest);
        if (overlaps(other)) {
            return acks >= FEWEST_SHARED
                    || 2 * shared >= Math.min(count(top, Sighting::once), other.count(top, Sighting::once));
        }
        return (acks >= FEWEST_SHARED
                        && 2 * acks >= Math.min(count(top, Sighting::ack), other.count(top, Sighting::ack)))
                || 2 * shared > Math.max(count(top, any -> true), other.count(top, any -> true));
    }

    private long count(long topDigest, Predicate<Sighting> kind) {
        return byDigest.headMap(topDigest, true).values().stream().filter(kind).count();
    }
}
