package io.rocecm.transport.sim;

import io.rocecm.api.MacAddress;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.internal.Checksum;
import io.rocecm.transport.internal.LinkHeaders;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/**
 * An ARP packet (RFC 826) or, with IPv6 addresses, a neighbour solicitation or advertisement (RFC 4861).
 *
 * @param asks whether it asks for the MAC of {@code target}, or tells {@code target} that of {@code sender}
 */
record NeighbourMessage(boolean asks, InetAddress sender, MacAddress senderMac, InetAddress target) {
    static final MacAddress BROADCAST = new MacAddress(0xFFFF_FFFF_FFFFL);

    private static final int TYPE_ARP = 0x0806;
    private static final int ARP_BYTES = 28;
    private static final byte[] IPV4_OVER_ETHERNET = {0, 1, 8, 0, 6, 4};
    private static final int ARP_REQUEST = 1;
    private static final int ARP_REPLY = 2;

    private static final int IPV6_BYTES = 40;
    private static final int ICMPV6 = 58;
    /** Any less shows that a router has passed the message on. */
    private static final int HOP_LIMIT = 255;

    private static final int SOLICITATION = 135;
    private static final int ADVERTISEMENT = 136;
    private static final int MESSAGE_BYTES = 24;
    private static final int OPTION_BYTES = 8;
    private static final int SOURCE_MAC_OPTION = 1;
    private static final int TARGET_MAC_OPTION = 2;
    private static final int SOLICITED = 0x4000_0000;
    private static final int OVERRIDE = 0x2000_0000;

    /** Empty for any other packet, and for one that a host would discard. */
    static Optional<NeighbourMessage> decode(int etherType, ByteBuffer packet, MacAddress frameSource) {
        return switch (etherType) {
            case TYPE_ARP -> decodeArp(packet);
            case Ethernet.TYPE_IPV6 -> decodeDiscovery(packet, frameSource);
            default -> Optional.empty();
        };
    }

    private static Optional<NeighbourMessage> decodeArp(ByteBuffer arp) {
        if (arp.limit() < ARP_BYTES || !Arrays.equals(bytes(arp, 0, 6), IPV4_OVER_ETHERNET)) {
            return Optional.empty();
        }
        int operation = arp.getShort(6);
        return Optional.of(new NeighbourMessage(
                        operation == ARP_REQUEST, address(bytes(arp, 14, 4)), mac(arp, 8), address(bytes(arp, 24, 4))))
                .filter(message -> message.asks || operation == ARP_REPLY);
    }

    private static Optional<NeighbourMessage> decodeDiscovery(ByteBuffer ip, MacAddress frameSource) {
        int end = ip.limit() < IPV6_BYTES ? 0 : IPV6_BYTES + Short.toUnsignedInt(ip.getShort(4));
        if (end < IPV6_BYTES + MESSAGE_BYTES || end > ip.limit()) {
            return Optional.empty();
        }
        int type = Byte.toUnsignedInt(ip.get(IPV6_BYTES));
        if (ip.get(6) != ICMPV6
                || ip.get(7) != (byte) HOP_LIMIT
                || (type != SOLICITATION && type != ADVERTISEMENT)
                || checksum(bytes(ip, 0, end)) != 0) {
            return Optional.empty();
        }
        boolean asks = type == SOLICITATION;
        MacAddress mac = frameSource;
        for (int at = IPV6_BYTES + MESSAGE_BYTES;
                at + OPTION_BYTES <= end;
                at += OPTION_BYTES * Math.max(1, Byte.toUnsignedInt(ip.get(at + 1)))) {
            if (ip.get(at) == (asks ? SOURCE_MAC_OPTION : TARGET_MAC_OPTION)) {
                mac = mac(ip, at + 2);
            }
        }
        InetAddress subject = address(bytes(ip, IPV6_BYTES + 8, 16));
        return Optional.of(
                asks
                        ? new NeighbourMessage(true, address(bytes(ip, 8, 16)), mac, subject)
                        : new NeighbourMessage(false, subject, mac, address(bytes(ip, 24, 16))));
    }

    /** What the target says to this question. */
    NeighbourMessage answer(MacAddress targetMac) {
        return new NeighbourMessage(false, /* sender= */ target, targetMac, /* target= */ sender);
    }

    /** @param targetMac {@link #BROADCAST} for a question */
    byte[] toFrame(MacAddress targetMac) {
        return sender instanceof Inet4Address ? arpFrame(targetMac) : discoveryFrame(targetMac);
    }

    private byte[] arpFrame(MacAddress targetMac) {
        ByteBuffer arp = ByteBuffer.allocate(ARP_BYTES)
                .put(IPV4_OVER_ETHERNET)
                .putShort((short) (asks ? ARP_REQUEST : ARP_REPLY))
                .put(Mac.of(senderMac.bits()).toBytes())
                .put(sender.getAddress())
                .put(Mac.of(asks ? 0 : targetMac.bits()).toBytes())
                .put(target.getAddress());
        return LinkHeaders.addressed(arp.array(), TYPE_ARP, senderMac, targetMac);
    }

    private byte[] discoveryFrame(MacAddress targetMac) {
        byte[] destination = target.getAddress();
        // A host that checks whether its address is free asks from none, and is answered on the group of all nodes.
        boolean toGroup = asks || target.isAnyLocalAddress();
        if (toGroup) {
            byte[] prefix =
                    HexFormat.of().parseHex(asks ? "ff0200000000000000000001ff" : "ff020000000000000000000000000001");
            System.arraycopy(prefix, 0, destination, 0, prefix.length);
        }
        ByteBuffer ip = ByteBuffer.allocate(IPV6_BYTES + MESSAGE_BYTES + OPTION_BYTES)
                .putInt(6 << 28)
                .putShort((short) (MESSAGE_BYTES + OPTION_BYTES))
                .put((byte) ICMPV6)
                .put((byte) HOP_LIMIT)
                .put(sender.getAddress())
                .put(destination)
                .putInt((asks ? SOLICITATION : ADVERTISEMENT) << 24)
                .putInt(asks ? 0 : OVERRIDE | (toGroup ? 0 : SOLICITED))
                .put((asks ? target : sender).getAddress())
                .put((byte) (asks ? SOURCE_MAC_OPTION : TARGET_MAC_OPTION))
                .put((byte) 1)
                .put(Mac.of(senderMac.bits()).toBytes());
        ip.putShort(IPV6_BYTES + 2, (short) checksum(ip.array()));
        long groupMac = 0x3333_0000_0000L
                | Integer.toUnsignedLong(ByteBuffer.wrap(destination).getInt(12));
        return LinkHeaders.addressed(
                ip.array(), Ethernet.TYPE_IPV6, senderMac, toGroup ? new MacAddress(groupMac) : targetMac);
    }

    /** The pseudo-header's addresses lie just before the message. */
    private static int checksum(byte[] packet) {
        return Checksum.finish(Checksum.sum(packet, 8, packet.length) + packet.length - IPV6_BYTES + ICMPV6);
    }

    private static MacAddress mac(ByteBuffer packet, int offset) {
        return new MacAddress(Mac.of(bytes(packet, offset, 6)).toLong());
    }

    private static byte[] bytes(ByteBuffer packet, int offset, int length) {
        byte[] bytes = new byte[length];
        packet.get(offset, bytes);
        return bytes;
    }

    private static InetAddress address(byte[] bytes) {
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException wrongLength) {
            throw new AssertionError(wrongLength);
        }
    }
}
