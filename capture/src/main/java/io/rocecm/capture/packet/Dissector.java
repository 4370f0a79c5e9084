package io.rocecm.capture.packet;

import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.codec.Field;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Ip;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.codec.internal.Checksum;
import io.rocecm.codec.internal.HeaderBits;
import io.rocecm.codec.internal.HeaderWalk;

/**
 * Takes captured frames apart, down to the CM message or the payload. No content makes it fail: what is wrong with a
 * frame becomes part of the {@link Packet}. Use one dissector for each capture and give it every frame in order, since it
 * remembers recent ones to recognise copies. Not thread-safe.
 */
public final class Dissector {
    private static final int COOKED_V1_BYTES = 16;
    private static final int COOKED_V2_BYTES = 20;
    private static final int LOOPBACK_BYTES = 4;
    private static final int ERF_BYTES = 16;
    private static final int ERF_EXTENSION_BYTES = 8;

    private static final int TYPE_ARP = 0x0806;
    private static final int TYPE_MAC_CONTROL = 0x8808;
    private static final int ARP_BYTES = 28;
    private static final int PAUSE_BYTES = 4;
    private static final int ICMP_BYTES = 8;

    private static final int PORT_VXLAN = 4789;
    private static final int PORT_LINUX_VXLAN = 8472;
    private static final int PORT_GENEVE = 6081;
    private static final int OVERLAY_BYTES = 8;

    private static final int PROTOCOL_ICMP = 1;
    private static final int PROTOCOL_IPV4 = 4;
    private static final int PROTOCOL_IPV6 = 41;
    private static final int PROTOCOL_ICMPV6 = 58;
    private static final int PROTOCOL_TCP = 6;
    private static final int PROTOCOL_GRE = 47;

    private static final int GRE_OPTIONAL_WORDS = 0xB000;
    private static final int GRE_SEQUENCE_PRESENT = 0x1000;
    private static final int GRE_ERSPAN_I_OR_II = 0x88BE;
    private static final int GRE_ERSPAN_III = 0x22EB;
    private static final int GRE_BRIDGED_ETHERNET = 0x6558;
    private static final int ERSPAN_II_BYTES = 8;
    private static final int ERSPAN_III_BYTES = 12;
    private static final int ERSPAN_III_PLATFORM_BYTES = 8;
    private static final int ERSPAN_III_CARRIES_IP = 2;
    private static final int MAX_TUNNELS = 4;

    private final Packet packet = new Packet();
    private final TransportDissector transport = new TransportDissector(packet);
    private final CopyDetector copies = new CopyDetector();
    private final RecentHosts hosts = new RecentHosts();
    private byte[] bytes = {};
    private final HeaderWalk walk = new HeaderWalk(bytes, 0, 0);
    private int tunnels;

    /** Starts with no memory of earlier frames. */
    public Dissector() {}

    /** Dissects a frame. The result is always the same instance, valid until the frame changes or the next call. */
    public Packet dissect(CapturedFrame frame) {
        packet.reset(frame);
        bytes = frame.bytes();
        tunnels = 0;
        int at = frame.offset();
        switch (frame.linkType()) {
            case ETHERNET -> ethernet(at);
            case LINUX_COOKED_V1 -> cooked(at, COOKED_V1_BYTES, COOKED_V1_BYTES - 2);
            case LINUX_COOKED_V2 -> cooked(at, COOKED_V2_BYTES, 0);
            case RAW_IP -> ip(at);
            case LOOPBACK -> ip(at + LOOPBACK_BYTES);
            case ERF -> erf(at);
            case INFINIBAND -> infiniBand(at);
            case BTH -> transport.fromBareBth(at);
            case MAD -> transport.fromBareMad(at);
            case UNSUPPORTED -> {}
        }
        hosts.fillIn(packet);
        if (packet.has(Layer.BTH) || packet.kind == Packet.Kind.TCP) {
            packet.copyOf = copies.originalOf(packet);
        }
        return packet;
    }

    private void ethernet(int at) {
        if (walk.restart(bytes, at, packet.end).ethernet()) {
            packet.mark(Layer.ETHERNET, at, Ethernet.SIZE);
            network(walk.next(), walk.at());
        }
    }

    private void cooked(int at, int size, int typeAt) {
        if (at + size <= packet.end) {
            noteVantage(at, size);
            network(uint16(at + typeAt), at + size);
        }
    }

    private void erf(int start) {
        if (start + ERF_BYTES > packet.end) {
            return;
        }
        int at = start + ERF_BYTES;
        boolean extended = bytes[start + 8] < 0;
        for (; extended && at < packet.end; at += ERF_EXTENSION_BYTES) {
            extended = bytes[at] < 0;
        }
        packet.vantage = packet.vantage * 4 + (bytes[start + 9] & 3);
        switch (bytes[start + 8] & 0x7F) {
            case 21 -> infiniBand(at);
            // Plain and coloured Ethernet records put two bytes of padding before the frame.
            case 2, 11, 16, 20 -> ethernet(at + 2);
            case 22, 23 -> ip(at);
            default -> {}
        }
    }

    private void network(int type, int start) {
        walk.restart(bytes, start, packet.end).tags(type);
        packet.vlanCount = walk.tagCount();
        if (packet.vlanCount > 0) {
            packet.mark(Layer.VLAN, start, Vlan.SIZE);
        }
        int at = walk.at();
        switch (walk.next()) {
            case Ethernet.TYPE_IPV4, Ethernet.TYPE_IPV6 -> ip(at);
            case Ethernet.TYPE_ROCE_V1 -> roceV1(at);
            case TYPE_ARP -> packet.mark(Layer.ARP, at, ARP_BYTES);
            case TYPE_MAC_CONTROL -> packet.mark(Layer.MAC_CONTROL, at, PAUSE_BYTES);
            default -> {}
        }
    }

    private void ip(int at) {
        int version = walk.restart(bytes, at, packet.end).ipVersion();
        if (version == 4 && walk.ipv4()) {
            packet.mark(Layer.IPV4, at, Ipv4.SIZE);
        } else if (version != 6 || !walk.ipv6()) {
            return;
        } else if (walk.next() == Grh.NEXT_BTH) {
            roceV1(at);
            return;
        } else {
            packet.mark(Layer.IPV6, at, Ipv6.SIZE);
            walk.ipv6Extensions();
        }
        if (walk.at() >= at + Ipv4.SIZE && !walk.isLaterFragment()) {
            ipPayload(walk.at(), walk.ipEnd());
        }
    }

    private void ipPayload(int at, int ipEnd) {
        switch (walk.next()) {
            case Ip.PROTOCOL_UDP -> udp(at, ipEnd, walk.isFragment());
            case PROTOCOL_TCP -> tcp(at, ipEnd);
            case PROTOCOL_GRE -> gre(at, ipEnd);
            case PROTOCOL_IPV4, PROTOCOL_IPV6 -> tunnel(Ethernet.TYPE_IPV4, at, ipEnd);
            case PROTOCOL_ICMP, PROTOCOL_ICMPV6 -> packet.mark(Layer.ICMP, at, ICMP_BYTES);
            default -> {}
        }
    }

    private void udp(int at, int ipEnd, boolean fragment) {
        if (!packet.mark(Layer.UDP, at, Udp.SIZE)) {
            return;
        }
        int bth = at + Udp.SIZE;
        int port = HeaderBits.read(bytes, at, Udp.DESTINATION_PORT);
        boolean rocePort = port == Udp.ROCE_PORT;
        // Home-made responders answer to the request's source port, and that mistake should not hide their replies.
        if (!rocePort && !transport.isUnmistakablyCm(bth)) {
            overlay(port, bth, ipEnd);
            return;
        }
        int udpEnd = at + HeaderBits.read(bytes, at, Udp.LENGTH);
        int wireEnd = packet.end + packet.missingBytes;
        int end = udpEnd;
        if (fragment) {
            packet.end = Math.max(bth, Math.min(packet.end, ipEnd));
        } else if (udpEnd != ipEnd) {
            // The longer of the two that the frame can hold is likelier to be what the sender meant.
            end = Math.max(udpEnd <= wireEnd ? udpEnd : 0, ipEnd <= wireEnd ? ipEnd : 0);
            end = end > bth ? end : wireEnd;
        }
        int ipHeaderSize = packet.has(Layer.IPV4) ? Ipv4.SIZE : Ipv6.SIZE;
        int ip = packet.offset(packet.ipLayer());
        packet.flagIf(!rocePort, Defect.UDP_PORT);
        packet.flagIf(fragment, Defect.IP_FRAGMENT);
        packet.flagIf(!fragment && at != ip + ipHeaderSize, Defect.IP_OPTIONS);
        packet.flagIf(!fragment && udpEnd != ipEnd, Defect.LENGTH);
        packet.flagIf(packet.has(Layer.IPV4) && Checksum.finish(Checksum.sum(bytes, ip, at)) != 0, Defect.IP_CHECKSUM);
        packet.flagIf(udpEnd == ipEnd && isChecksumWrong(at, udpEnd), Defect.UDP_CHECKSUM);
        transport.dissect(Encapsulation.ROCE_V2, bth, end);
    }

    private boolean isChecksumWrong(int udp, int udpEnd) {
        int found = HeaderBits.read(bytes, udp, Udp.CHECKSUM);
        if (found == 0 || udpEnd > packet.end || udpEnd < udp + Udp.SIZE) {
            return false;
        }
        Field source = packet.has(Layer.IPV4) ? Ipv4.SOURCE : Ipv6.SOURCE;
        int addresses = packet.offset(packet.ipLayer()) + source.offset();
        long pseudoHeader =
                Checksum.sum(bytes, addresses, addresses + 2 * source.length()) + Ip.PROTOCOL_UDP + udpEnd - udp;
        // A sender's own capture shows only the pseudo-header's sum when the NIC is to add the rest.
        return Checksum.finish(pseudoHeader) != (found ^ 0xFFFF)
                && Checksum.finish(pseudoHeader + Checksum.sum(bytes, udp, udpEnd)) != 0;
    }

    private void overlay(int port, int at, int ipEnd) {
        if (at + OVERLAY_BYTES > packet.end) {
            return;
        }
        if (port == PORT_VXLAN || port == PORT_LINUX_VXLAN) {
            tunnel(GRE_BRIDGED_ETHERNET, at + OVERLAY_BYTES, ipEnd);
        } else if (port == PORT_GENEVE) {
            tunnel(uint16(at + 2), at + OVERLAY_BYTES + 4 * (bytes[at] & 0x3F), ipEnd);
        }
    }

    /** Goes on with the inner packet, whose kind is given as an Ethernet type. */
    private void tunnel(int type, int at, int ipEnd) {
        if (++tunnels > MAX_TUNNELS) {
            return;
        }
        Field mirror = packet.has(Layer.IPV4) ? Ipv4.SOURCE : Ipv6.SOURCE;
        noteVantage(packet.offset(packet.ipLayer()) + mirror.offset(), mirror.length());
        packet.end = Math.min(packet.end, ipEnd);
        packet.forgetLayers();
        if (type == GRE_BRIDGED_ETHERNET) {
            ethernet(at);
        } else {
            network(type, at);
        }
    }

    private void tcp(int at, int ipEnd) {
        if (!packet.mark(Layer.TCP, at, TcpFields.LAYOUT.size())) {
            return;
        }
        int payload = at + 4 * TcpFields.HEADER_LENGTH.readInt(bytes, at);
        // With segmentation offload, the sender's own capture may have an IP length of zero.
        int end = ipEnd <= at ? packet.end + packet.missingBytes : ipEnd;
        if (payload >= at + TcpFields.LAYOUT.size() && payload <= end) {
            packet.kind = Packet.Kind.TCP;
            packet.payloadLength = end - payload;
            packet.missingBytes = Math.max(end - packet.end, 0);
            packet.end = Math.min(packet.end, end);
            packet.mark(Layer.PAYLOAD, payload, 1);
        }
    }

    private void gre(int start, int ipEnd) {
        if (start + 4 > packet.end) {
            return;
        }
        int flags = uint16(start);
        int type = uint16(start + 2);
        int at = start + 4 + 4 * Integer.bitCount(flags & GRE_OPTIONAL_WORDS);
        boolean erspanTwo = type == GRE_ERSPAN_I_OR_II && (flags & GRE_SEQUENCE_PRESENT) != 0;
        if (type == GRE_ERSPAN_III && at + ERSPAN_III_BYTES <= packet.end) {
            int info = uint16(at + 10);
            noteVantage(at, 4);
            noteVantage(at + 10, 2);
            tunnel(
                    ((info >> 10) & 0x1F) == ERSPAN_III_CARRIES_IP ? Ethernet.TYPE_IPV4 : GRE_BRIDGED_ETHERNET,
                    at + ERSPAN_III_BYTES + ((info & 1) == 0 ? 0 : ERSPAN_III_PLATFORM_BYTES),
                    ipEnd);
        } else if (erspanTwo && at + ERSPAN_II_BYTES <= packet.end) {
            noteVantage(at, ERSPAN_II_BYTES);
            tunnel(GRE_BRIDGED_ETHERNET, at + ERSPAN_II_BYTES, ipEnd);
        } else if (!erspanTwo) {
            tunnel(type == GRE_ERSPAN_I_OR_II ? GRE_BRIDGED_ETHERNET : type, at, ipEnd);
        }
    }

    private void roceV1(int at) {
        boolean whole = packet.mark(Layer.GRH, at, Grh.SIZE);
        int bth = at + Grh.SIZE;
        transport.dissect(Encapsulation.ROCE_V1, bth, bth + (whole ? Grh.PAYLOAD_LENGTH.readInt(bytes, at) : Bth.SIZE));
    }

    private void infiniBand(int at) {
        if (!packet.mark(Layer.LRH, at, Lrh.SIZE)) {
            return;
        }
        int end = at + 4 * Lrh.PACKET_LENGTH.readInt(bytes, at);
        int next = Lrh.NEXT_HEADER.readInt(bytes, at);
        if (next == Lrh.NEXT_BTH) {
            transport.dissect(Encapsulation.INFINIBAND, at + Lrh.SIZE, end);
        } else if (next == Lrh.NEXT_GRH) {
            packet.mark(Layer.GRH, at + Lrh.SIZE, Grh.SIZE);
            transport.dissect(Encapsulation.INFINIBAND, at + Lrh.SIZE + Grh.SIZE, end);
        }
    }

    private void noteVantage(int at, int size) {
        for (int i = at; i < at + size; i++) {
            packet.vantage = packet.vantage * 257 + bytes[i];
        }
    }

    private int uint16(int at) {
        return (bytes[at] & 0xFF) << 8 | (bytes[at + 1] & 0xFF);
    }
}
