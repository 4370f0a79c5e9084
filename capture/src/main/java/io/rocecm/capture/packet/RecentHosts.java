package io.rocecm.capture.packet;

import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.internal.HeaderBits;
import java.util.Arrays;

/** Gives each packet its two hosts. Most captures have few, so the same instances are handed out again. */
final class RecentHosts {
    static final Host NONE = new Host(Gid.ZERO, 0);
    private static final long IPV4_MAPPED = 0xFFFF_0000_0000L;

    private final Host[] slots = new Host[256];

    RecentHosts() {
        Arrays.fill(slots, NONE);
    }

    void fillIn(Packet packet) {
        if (packet.has(Layer.IPV4)) {
            int header = packet.offset(Layer.IPV4);
            packet.source = ipv4(HeaderBits.read(packet.bytes(), header, Ipv4.SOURCE));
            packet.destination = ipv4(HeaderBits.read(packet.bytes(), header, Ipv4.DESTINATION));
        } else if (packet.has(Layer.IPV6) || packet.has(Layer.GRH)) {
            // A GRH is laid out as an IPv6 header.
            int header = packet.offset(packet.has(Layer.IPV6) ? Layer.IPV6 : Layer.GRH);
            packet.source = gid(packet.bytes(), header + Ipv6.SOURCE.offset());
            packet.destination = gid(packet.bytes(), header + Ipv6.DESTINATION.offset());
        } else {
            packet.source = of(0, 0, packet.getInt(Layer.LRH, Lrh.SOURCE_LID));
            packet.destination = of(0, 0, packet.getInt(Layer.LRH, Lrh.DESTINATION_LID));
        }
    }

    private Host ipv4(int address) {
        return of(0, IPV4_MAPPED | Integer.toUnsignedLong(address), 0);
    }

    private Host gid(byte[] bytes, int at) {
        return of(HeaderBits.int64(bytes, at), HeaderBits.int64(bytes, at + Long.BYTES), 0);
    }

    private Host of(long high, long low, int lid) {
        int slot = (int) (low ^ lid) & (slots.length - 1);
        Host known = slots[slot];
        if (known.gid().low() != low || known.gid().high() != high || known.lid() != lid) {
            slots[slot] = new Host(new Gid(high, low), lid);
        }
        return slots[slot];
    }
}
