package io.rocecm.capture.packet;

import io.netty.util.collection.LongObjectHashMap;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.codec.Field;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.codec.internal.HeaderBits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells a second sighting of a packet from its retransmission. Both may have the very same bytes, so time and place
 * decide: a copy comes almost at once, or soon and from another interface, VLAN, hop or mirror session.
 */
final class CopyDetector {
    /** A mirror port repeats a frame within microseconds; no CM resends this soon. */
    private static final long SAME_PLACE_NANOS = 1_000_000;

    /** Allows for queues between the two places. */
    private static final long OTHER_PLACE_NANOS = 50_000_000;

    /** Two interfaces may have two clocks. */
    private static final long OTHER_TAP_NANOS = 2_000_000_000;

    private static final int SLOT_BITS = 12;
    private static final int MAX_REMEMBERED = 1 << 17;
    private static final int MAX_PLACES = 8;
    private static final int MAX_SENDINGS = 64;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** The latest sending of the packets with one digest, at the place that first saw one. */
    private static final class Sighting {
        long digest;
        long place;
        int tap;
        long number;
        long timeNanos;
        /** 0 if it was not captured. */
        int icrc;

        /** How many packets its sender had sent before. */
        long ordinal;

        int copies;

        /** Null until it has been sent twice or seen elsewhere, in a capture with several places. */
        @Nullable
        Tally tally;
    }

    /** The nth sighting at each place is of the nth sending, however the places' clocks stand. */
    private static final class Tally {
        final List<Long> sendings = new ArrayList<>(2);
        final long[] places = new long[MAX_PLACES];
        final int[] counts = new int[MAX_PLACES];

        Tally(Sighting first) {
            sendings.add(first.number);
            places[0] = first.place;
            counts[0] = 1;
        }

        long originalOf(long place, long number) {
            int at = 0;
            while (at < MAX_PLACES - 1 && counts[at] > 0 && places[at] != place) {
                at++;
            }
            places[at] = place;
            if (counts[at]++ < sendings.size()) {
                return sendings.get(counts[at] - 1);
            }
            sendings.add(number);
            if (sendings.size() > MAX_SENDINGS) {
                sendings.remove(0);
                Arrays.setAll(counts, i -> counts[i] > 1 ? counts[i] - 1 : counts[i]);
            }
            return 0;
        }
    }

    /** Quick, but a packet displaces any other in its slot. That will do to find the first copy. */
    private final @Nullable Sighting[] slots = new Sighting[1 << SLOT_BITS];

    /** Serves at the start, and for good once there are copies or several places. */
    private final LongObjectHashMap<Sighting> remembered = new LongObjectHashMap<>();

    private final ArrayDeque<Sighting> oldestFirst = new ArrayDeque<>();
    private boolean remembersAll = true;
    private boolean sawCopy;
    private boolean severalPlaces;
    private int firstTap;
    private long packets;
    private long lastNakNanos = Long.MIN_VALUE;
    private final Doubling doubling = new Doubling();

    /** The number of the frame that this packet is a copy of, or 0. */
    long originalOf(Packet packet) {
        CapturedFrame frame = packet.frame();
        firstTap = packets++ == 0 ? frame.interfaceId() : firstTap;
        if (packets == slots.length && !sawCopy && !severalPlaces) {
            keepOnlySlots();
        }
        if (frame.interfaceId() != firstTap) {
            severalPlaces = true;
            rememberAll();
        }
        long digest = digest(packet);
        long place = place(packet);
        Sighting known = sightingFor(digest);
        if (known.number != 0
                && known.digest == digest
                && (known.icrc == packet.icrc() || known.icrc == 0 || packet.isCut())) {
            long apart = Math.abs(frame.timeNanos() - known.timeNanos);
            if (place == known.place && isDouble(packet, known, apart)) {
                doubling.noteCopy(packet.source(), known.ordinal);
                rememberAll();
                known.copies++;
                sawCopy = true;
                return known.number;
            }
            boolean soon = apart <= (frame.interfaceId() == known.tap ? OTHER_PLACE_NANOS : OTHER_TAP_NANOS);
            if (place == known.place ? severalPlaces && apart <= OTHER_TAP_NANOS : soon) {
                severalPlaces = true;
                rememberAll();
                return tally(known, packet, place);
            }
        }
        known.digest = digest;
        known.place = place;
        known.icrc = packet.icrc();
        known.tap = frame.interfaceId();
        known.tally = null;
        noteSending(known, packet);
        return 0;
    }

    private long tally(Sighting known, Packet packet, long place) {
        known.tally = known.tally == null ? new Tally(known) : known.tally;
        long original = known.tally.originalOf(place, packet.frame().number());
        if (original == 0) {
            noteSending(known, packet);
        }
        return original;
    }

    private void noteSending(Sighting sighting, Packet packet) {
        sighting.number = packet.frame().number();
        sighting.timeNanos = packet.frame().timeNanos();
        sighting.ordinal = doubling.count(packet.source(), sighting.timeNanos);
        sighting.copies = 0;
        if (field(packet, Layer.AETH, Aeth.SYNDROME) > Aeth.ACK) {
            lastNakNanos = sighting.timeNanos;
        }
    }

    private boolean isDouble(Packet packet, Sighting first, long apart) {
        if (packet.kind() == Packet.Kind.TRANSPORT) {
            doubling.reconsider(packet.source(), first.ordinal, first.copies, apart);
        }
        if (!packet.frame().hasTime() || apart >= SAME_PLACE_NANOS) {
            return false;
        }
        // ACKs and CNPs repeat by nature, so only a capture that doubles other packets doubles them.
        Opcode opcode = packet.opcode();
        if (opcode.equals(Opcode.CNP) || opcode.equals(Opcode.RC_ACKNOWLEDGE)) {
            return first.copies == 0
                    && (doubling.isUsual(packet.source(), first.ordinal) || doubling.wasSeen(packet.destination()));
        }
        // Hardware acts on a NAK within microseconds. A capture that doubles frames has shown that before its first
        // NAK.
        boolean afterNak = lastNakNanos > packet.frame().timeNanos() - SAME_PLACE_NANOS;
        if (doubling.isUsual(packet.source(), first.ordinal)) {
            return first.copies == 0 || lastNakNanos <= first.timeNanos;
        }
        return !afterNak
                && (packet.kind() != Packet.Kind.TRANSPORT
                        || doubling.mayBegin(packet.source(), first.ordinal, first.timeNanos, apart));
    }

    /** The sighting with this digest, or one to overwrite. */
    private Sighting sightingFor(long digest) {
        int slot = slotOf(digest);
        Sighting sighting = remembersAll ? remembered.get(digest) : slots[slot];
        if (sighting == null) {
            sighting = new Sighting();
            sighting.digest = digest;
            if (remembersAll) {
                remember(sighting);
            } else {
                slots[slot] = sighting;
            }
        }
        return sighting;
    }

    private static int slotOf(long digest) {
        return (int) (digest >>> (Long.SIZE - SLOT_BITS));
    }

    private void keepOnlySlots() {
        remembersAll = false;
        oldestFirst.forEach(sighting -> slots[slotOf(sighting.digest)] = sighting);
        oldestFirst.clear();
        remembered.clear();
    }

    private void rememberAll() {
        if (!remembersAll) {
            remembersAll = true;
            for (Sighting sighting : slots) {
                if (sighting != null) {
                    remember(sighting);
                }
            }
        }
    }

    private void remember(Sighting sighting) {
        if (oldestFirst.size() == MAX_REMEMBERED) {
            remembered.remove(oldestFirst.removeFirst().digest);
        }
        remembered.put(sighting.digest, sighting);
        oldestFirst.addLast(sighting);
    }

    /** Covers what identifies a packet, and nothing that a switch or router changes, or a usual snap length cuts. */
    private static long digest(Packet packet) {
        long digest = mix(mix(packet.payloadLength(), packet.source()), packet.destination());
        digest = mix(digest, field(packet, Layer.IPV4, Ipv4.IDENTIFICATION));
        if (packet.kind() == Packet.Kind.TCP) {
            int tcp = packet.offset(Layer.TCP);
            return mix(digest, packet.bytes(), tcp, tcp + TcpFields.CHECKSUM.offset());
        }
        int afterBth = packet.offset(Layer.BTH) + Bth.SIZE;
        digest = mix(digest, (long) packet.opcode().code() << 48 | (long) packet.destinationQp() << 24 | packet.psn());
        // Far enough for a MAD's transaction id and both communication ids, or else for an AETH or RETH.
        int length = packet.kind() == Packet.Kind.CM ? Deth.SIZE + MadHeader.SIZE + 8 : Reth.SIZE;
        int identifying = Math.min(afterBth + length, packet.endOffset());
        return mix(digest, packet.bytes(), afterBth, identifying);
    }

    /** Leaves out the MAC addresses, into which some mirrors write a counter or the time. */
    private static long place(Packet packet) {
        long place = mix(mix(1, packet.vantage), (long) packet.vlanCount() << 16 | field(packet, Layer.VLAN, Vlan.ID));
        return mix(place, field(packet, Layer.IPV4, Ipv4.HOP_LIMIT) | field(packet, Layer.IPV6, Ipv6.HOP_LIMIT));
    }

    private static int field(Packet packet, Layer layer, Field field) {
        return packet.has(layer) ? HeaderBits.read(packet.bytes(), packet.offset(layer), field) : 0;
    }

    private static long mix(long digest, Host host) {
        return mix(mix(digest, host.gid().high() + host.lid()), host.gid().low());
    }

    private static long mix(long digest, byte[] bytes, int from, int to) {
        long mixed = digest;
        for (int at = from; at + Integer.BYTES <= to; at += Integer.BYTES) {
            mixed = mix(mixed, HeaderBits.int32(bytes, at));
        }
        return mixed;
    }

    private static long mix(long digest, long value) {
        return (Long.rotateLeft(digest, 29) ^ value) * GOLDEN_RATIO;
    }
}
