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
    private static final int IPV6_HOP_BY_HOP = 0;
    private static final int IPV6_ROUTING = 43;
    private static final int IPV6_FRAGMENT = 44;
    private static final int IPV6_DESTINATION_OPTIONS = 60;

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
    private byte[] bytes = {};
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
        if (packet.has(Layer.BTH) || packet.kind == Packet.Kind.TCP) {
            packet.copyOf = copies.originalOf(packet);
        }
        return packet;
    }

    private void ethernet(int at) {
        if (packet.mark(Layer.ETHERNET, at, Ethernet.SIZE)) {
            network(Ethernet.ETHER_TYPE.readInt(bytes, at), at + Ethernet.SIZE);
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

    private void network(int firstType, int start) {
        int type = firstType;
        int at = start;
        for (; Vlan.isTag(type) && at + Vlan.SIZE <= packet.end; at += Vlan.SIZE) {
            packet.mark(Layer.VLAN, start, Vlan.SIZE);
            packet.vlanCount++;
            type = Vlan.ETHER_TYPE.readInt(bytes, at);
        }
        switch (type) {
            case Ethernet.TYPE_IPV4, Ethernet.TYPE_IPV6 -> ip(at);
            case Ethernet.TYPE_ROCE_V1 -> roceV1(at);
            case TYPE_ARP -> packet.mark(Layer.ARP, at, ARP_BYTES);
            case TYPE_MAC_CONTROL -> packet.mark(Layer.MAC_CONTROL, at, PAUSE_BYTES);
            default -> {}
        }
    }

    private void ip(int at) {
        int version = at < packet.end ? Ipv4.VERSION.readInt(bytes, at) : 0;
        if (version == 4 && packet.mark(Layer.IPV4, at, Ipv4.SIZE)) {
            ipv4(at);
        } else if (version == 6 && at + Ipv6.SIZE <= packet.end) {
            ipv6(at);
        }
    }

    private void ipv4(int at) {
        int headerSize = 4 * Ipv4.HEADER_LENGTH.readInt(bytes, at);
        if (headerSize >= Ipv4.SIZE && Ipv4.FRAGMENT_OFFSET.read(bytes, at) == 0) {
            ipPayload(
                    Ipv4.PROTOCOL.readInt(bytes, at),
                    at + headerSize,
                    at + Ipv4.TOTAL_LENGTH.readInt(bytes, at),
                    Ipv4.MORE_FRAGMENTS.read(bytes, at) != 0);
        }
    }

    private void ipv6(int start) {
        int protocol = Ipv6.PROTOCOL.readInt(bytes, start);
        if (protocol == Grh.NEXT_BTH) {
            roceV1(start);
            return;
        }
        packet.mark(Layer.IPV6, start, Ipv6.SIZE);
        int at = start + Ipv6.SIZE;
        boolean fragment = false;
        while (isIpv6Extension(protocol) && at + 8 <= packet.end) {
            if (protocol == IPV6_FRAGMENT && uint16(at + 2) >>> 3 != 0) {
                return;
            }
            fragment |= protocol == IPV6_FRAGMENT;
            protocol = bytes[at] & 0xFF;
            at += 8 + 8 * (bytes[at + 1] & 0xFF);
        }
        ipPayload(protocol, at, start + Ipv6.SIZE + Ipv6.PAYLOAD_LENGTH.readInt(bytes, start), fragment);
    }

    private static boolean isIpv6Extension(int protocol) {
        return protocol == IPV6_HOP_BY_HOP
                || protocol == IPV6_ROUTING
                || protocol == IPV6_FRAGMENT
                || protocol == IPV6_DESTINATION_OPTIONS;
    }

    private void ipPayload(int protocol, int at, int ipEnd, boolean fragment) {
        switch (protocol) {
            case Ip.PROTOCOL_UDP -> udp(at, ipEnd, fragment);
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
        boolean rocePort = Udp.DESTINATION_PORT.read(bytes, at) == Udp.ROCE_PORT;
        // Home-made responders answer to the request's source port, and that mistake should not hide their replies.
        if (!rocePort && !transport.isUnmistakablyCm(bth)) {
            overlay(Udp.DESTINATION_PORT.readInt(bytes, at), bth, ipEnd);
            return;
        }
        int udpEnd = at + Udp.LENGTH.readInt(bytes, at);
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
        packet.flagIf(packet.has(Layer.IPV4) && Checksums.isIpv4Wrong(bytes, ip, at), Defect.IP_CHECKSUM);
        packet.flagIf(udpEnd == ipEnd && Checksums.isUdpWrong(packet, udpEnd), Defect.UDP_CHECKSUM);
        transport.dissect(Encapsulation.ROCE_V2, bth, end);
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
        enterTunnel(ipEnd);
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
        if (start + 4 > packet.end || ++tunnels > MAX_TUNNELS) {
            return;
        }
        int flags = uint16(start);
        int type = uint16(start + 2);
        int at = start + 4 + 4 * Integer.bitCount(flags & GRE_OPTIONAL_WORDS);
        boolean erspanTwo = type == GRE_ERSPAN_I_OR_II && (flags & GRE_SEQUENCE_PRESENT) != 0;
        if (type == GRE_ERSPAN_III && at + ERSPAN_III_BYTES <= packet.end) {
            int info = uint16(at + 10);
            int inner = at + ERSPAN_III_BYTES + ((info & 1) == 0 ? 0 : ERSPAN_III_PLATFORM_BYTES);
            noteVantage(at, 4);
            noteVantage(at + 10, 2);
            enterTunnel(ipEnd);
            if (((info >> 10) & 0x1F) == ERSPAN_III_CARRIES_IP) {
                ip(inner);
            } else {
                ethernet(inner);
            }
        } else if (erspanTwo && at + ERSPAN_II_BYTES <= packet.end) {
            noteVantage(at, ERSPAN_II_BYTES);
            enterTunnel(ipEnd);
            ethernet(at + ERSPAN_II_BYTES);
        } else if (!erspanTwo && (type == GRE_ERSPAN_I_OR_II || type == GRE_BRIDGED_ETHERNET)) {
            enterTunnel(ipEnd);
            ethernet(at);
        } else if (type == Ethernet.TYPE_IPV4 || type == Ethernet.TYPE_IPV6) {
            enterTunnel(ipEnd);
            ip(at);
        }
    }

    private void enterTunnel(int ipEnd) {
        Field mirror = packet.has(Layer.IPV4) ? Ipv4.SOURCE : Ipv6.SOURCE;
        noteVantage(packet.offset(packet.ipLayer()) + mirror.offset(), mirror.length());
        packet.end = Math.min(packet.end, ipEnd);
        packet.forgetLayers();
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
