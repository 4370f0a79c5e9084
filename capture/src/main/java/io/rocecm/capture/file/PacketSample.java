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

    PacketSample(int size) {
        this.size = size;
    }

    void add(Packet packet) {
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
        if (offsets.size() < FEWEST_SHARED
                || (acks < FEWEST_SHARED
                        && 2L * offsets.size() < Math.min(countUpTo(other.highest), other.countUpTo(highest)))) {
            return OptionalLong.empty();
        }
        offsets.sort(null);
        return OptionalLong.of(offsets.get(offsets.size() / 2));
    }

    private long countUpTo(long digest) {
        return byDigest.headMap(digest, true).values().stream()
                .filter(Sighting::once)
                .count();
    }
}
