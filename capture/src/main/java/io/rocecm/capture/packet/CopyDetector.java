package io.rocecm.capture.packet;

import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Vlan;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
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

    private static final int SLOT_BITS = 12;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    /** The latest packet whose digest chose this slot. */
    private static final class Sighting {
        long digest;
        long place;
        long number;
        long timeNanos;
    }

    private final @Nullable Sighting[] slots = new Sighting[1 << SLOT_BITS];
    private long lastNak;
    private boolean sawCopy;

    /** The number of the frame that this packet is a copy of, or 0. */
    long originalOf(Packet packet) {
        long digest = digest(packet);
        long place = place(packet);
        int slot = (int) (digest >>> (Long.SIZE - SLOT_BITS));
        Sighting first = slots[slot];
        CapturedFrame frame = packet.frame();
        if (first == null) {
            first = new Sighting();
            slots[slot] = first;
        } else if (first.digest == digest) {
            long apart = Math.abs(frame.timeNanos() - first.timeNanos);
            // Hardware answers a NAK within microseconds. A capture that doubles frames has shown that before its first
            // NAK.
            boolean askedFor = lastNak >= first.number && !sawCopy;
            boolean atOnce = frame.hasTime() && apart < SAME_PLACE_NANOS && !askedFor;
            if (place == first.place ? atOnce : apart <= OTHER_PLACE_NANOS) {
                sawCopy = true;
                return first.number;
            }
        }
        first.digest = digest;
        first.place = place;
        first.number = frame.number();
        first.timeNanos = frame.timeNanos();
        if (packet.get(Layer.AETH, Aeth.SYNDROME) > Aeth.ACK) {
            lastNak = frame.number();
        }
        return 0;
    }

    /** Covers what identifies a packet, and nothing that a switch or router changes. */
    private static long digest(Packet packet) {
        long digest = mix(packet.payloadLength(), packet.get(Layer.IPV4, Ipv4.IDENTIFICATION));
        if (packet.has(Layer.IPV4)) {
            digest = mix(digest, packet.get(Layer.IPV4, Ipv4.SOURCE) << 32 | packet.get(Layer.IPV4, Ipv4.DESTINATION));
        } else if (packet.has(Layer.IPV6) || packet.has(Layer.GRH)) {
            int addresses = packet.offset(packet.has(Layer.IPV6) ? Layer.IPV6 : Layer.GRH) + Ipv6.SOURCE.offset();
            digest = mix(digest, packet.bytes(), addresses, addresses + 2 * Gid.SIZE);
        } else {
            digest = mix(
                    digest, packet.get(Layer.LRH, Lrh.SOURCE_LID) << 16 | packet.get(Layer.LRH, Lrh.DESTINATION_LID));
        }
        if (packet.kind() == Packet.Kind.TCP) {
            int tcp = packet.offset(Layer.TCP);
            return mix(digest, packet.bytes(), tcp, tcp + TcpFields.CHECKSUM.offset());
        }
        int afterBth = packet.offset(Layer.BTH) + Bth.SIZE;
        digest = mix(digest, (long) packet.opcode().code() << 48 | (long) packet.destinationQp() << 24 | packet.psn());
        // Far enough for an AETH or RETH, or for a MAD's transaction id and both communication ids.
        int identifying = Math.min(afterBth + Deth.SIZE + MadHeader.SIZE + 8, packet.endOffset());
        return mix(mix(digest, packet.icrc()), packet.bytes(), afterBth, identifying);
    }

    private static long place(Packet packet) {
        long place = mix(packet.vantage, packet.get(Layer.ETHERNET, Ethernet.SOURCE));
        place = mix(place, (long) packet.vlanCount() << 16 | packet.get(Layer.VLAN, Vlan.ID));
        return mix(place, packet.get(Layer.IPV4, Ipv4.HOP_LIMIT) | packet.get(Layer.IPV6, Ipv6.HOP_LIMIT));
    }

    private static long mix(long digest, byte[] bytes, int from, int to) {
        long mixed = digest;
        for (int at = from; at + Integer.BYTES <= to; at += Integer.BYTES) {
            mixed = mix(mixed, (int) WORD.get(bytes, at));
        }
        return mixed;
    }

    private static long mix(long digest, long value) {
        return (Long.rotateLeft(digest, 29) ^ value) * GOLDEN_RATIO;
    }
}
