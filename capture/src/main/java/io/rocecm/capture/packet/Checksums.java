package io.rocecm.capture.packet;

import io.rocecm.codec.Field;
import io.rocecm.codec.frame.Ip;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Udp;

/** Checks the IPv4 and UDP checksums. */
final class Checksums {
    private static final int RIGHT = 0xFFFF;

    private Checksums() {}

    static boolean isIpv4Wrong(byte[] bytes, int header, int headerEnd) {
        return fold(sum(bytes, header, headerEnd)) != RIGHT;
    }

    static boolean isUdpWrong(Packet packet, int udpEnd) {
        int udp = packet.offset(Layer.UDP);
        int found = packet.getInt(Layer.UDP, Udp.CHECKSUM);
        if (found == 0 || udpEnd > packet.end || udpEnd < udp + Udp.SIZE) {
            return false;
        }
        Field source = packet.has(Layer.IPV4) ? Ipv4.SOURCE : Ipv6.SOURCE;
        int addresses = packet.offset(packet.ipLayer()) + source.offset();
        long pseudoHeader =
                sum(packet.bytes(), addresses, addresses + 2 * source.length()) + Ip.PROTOCOL_UDP + udpEnd - udp;
        // A sender's own capture shows only the pseudo-header's sum when the NIC is to add the rest.
        return found != fold(pseudoHeader) && fold(pseudoHeader + sum(packet.bytes(), udp, udpEnd)) != RIGHT;
    }

    private static long sum(byte[] bytes, int from, int to) {
        long sum = 0;
        for (int at = from; at < to; at += 2) {
            sum += (bytes[at] & 0xFF) << 8 | (at + 1 < to ? bytes[at + 1] & 0xFF : 0);
        }
        return sum;
    }

    private static long fold(long sum) {
        return sum == 0 ? 0 : (sum - 1) % 0xFFFF + 1;
    }
}
