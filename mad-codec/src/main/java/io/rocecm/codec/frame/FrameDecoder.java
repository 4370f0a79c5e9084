package io.rocecm.codec.frame;

import io.rocecm.codec.DecodeError;
import io.rocecm.codec.DecodeError.Reason;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Layout;
import io.rocecm.codec.internal.HeaderWalk;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Checks the headers of one frame in the caller's array, and copies it only once it is known to be whole RoCEv2. Other
 * traffic is named as such even when it is cut short.
 */
final class FrameDecoder {
    private static final byte[] IPV4 = Ipv4.builder().build().toBytes();
    private static final byte[] IPV6 = Ipv6.builder().build().toBytes();

    private final byte[] bytes;
    private final int start;
    private final int limit;
    private final boolean hasIcrc;

    FrameDecoder(byte[] bytes, int offset, int length, boolean hasIcrc) {
        this.bytes = bytes;
        this.start = Objects.checkFromIndexSize(offset, length, bytes.length);
        this.limit = offset + length;
        this.hasIcrc = hasIcrc;
    }

    static Decoded<Frame> datagram(InetSocketAddress source, InetAddress destination, ByteBuffer udpPayload) {
        InetAddress sender = Objects.requireNonNull(source.getAddress(), "the source address is unresolved");
        boolean ipv6 = sender instanceof Inet6Address;
        int udp = ipv6 ? Ipv6.SIZE : Ipv4.SIZE;
        int bth = udp + Udp.SIZE;
        int udpLength = Udp.SIZE + udpPayload.remaining();
        if (udpLength > Ip.maxPayload(ipv6)) {
            return new Decoded.Failure<>(DecodeError.at(Reason.BAD_LENGTH, Udp.LENGTH, 0, udpLength));
        }
        byte[] bytes = Arrays.copyOf(ipv6 ? IPV6 : IPV4, udp + udpLength);
        if (ipv6) {
            Ipv6.SOURCE.writeBytes(bytes, 0, sender.getAddress());
            Ipv6.DESTINATION.writeBytes(bytes, 0, Ip.addressBytes(destination, 6));
            Ipv6.PAYLOAD_LENGTH.write(bytes, 0, udpLength);
        } else {
            Ipv4.SOURCE.writeBytes(bytes, 0, sender.getAddress());
            Ipv4.DESTINATION.writeBytes(bytes, 0, Ip.addressBytes(destination, 4));
            Ipv4.TOTAL_LENGTH.write(bytes, 0, bytes.length);
        }
        Udp.write(bytes, udp, source.getPort(), udpLength);
        udpPayload.get(udpPayload.position(), bytes, bth, udpPayload.remaining());
        // Offsets in errors count from the UDP payload, which is all that the caller has.
        return new FrameDecoder(bytes, bth, udpPayload.remaining(), true).datagram(udp, ipv6);
    }

    Decoded<Frame> ethernet() {
        HeaderWalk walk = new HeaderWalk(bytes, start, limit);
        if (!walk.ethernet()) {
            return truncated(Ethernet.LAYOUT, start);
        }
        if (!walk.tags(walk.next())) {
            return truncated(Vlan.LAYOUT, walk.at());
        }
        return switch (walk.next()) {
            case Ethernet.TYPE_IPV4 -> ipv4(walk);
            case Ethernet.TYPE_IPV6 -> ipv6(walk);
            default ->
                walk.tagCount() == 0
                        ? refuse(Reason.NOT_ROCE, Ethernet.ETHER_TYPE, start)
                        : refuse(Reason.NOT_ROCE, Vlan.ETHER_TYPE, walk.at() - Vlan.SIZE);
        };
    }

    Decoded<Frame> ip() {
        HeaderWalk walk = new HeaderWalk(bytes, start, limit);
        return walk.ipVersion() == 6 ? ipv6(walk) : ipv4(walk);
    }

    private Decoded<Frame> ipv4(HeaderWalk walk) {
        int ip = walk.at();
        int version = walk.ipVersion();
        if (!walk.ipv4()) {
            return truncated(Ipv4.LAYOUT, ip);
        }
        if (version != 4 || walk.next() != Ip.PROTOCOL_UDP) {
            return refuse(Reason.NOT_ROCE, version != 4 ? Ipv4.VERSION : Ipv4.PROTOCOL, ip);
        }
        if (walk.isLaterFragment()) {
            return refuse(Reason.FRAGMENT, Ipv4.FRAGMENT_OFFSET, ip);
        }
        if (walk.at() < ip + Ipv4.SIZE) {
            return refuse(Reason.BAD_LENGTH, Ipv4.HEADER_LENGTH, ip);
        }
        if (walk.at() > limit) {
            return new Decoded.Failure<>(new DecodeError(
                    Reason.TRUNCATED, Ipv4.LAYOUT.name(), "options", ip + Ipv4.SIZE - start, limit - ip));
        }
        return udp(ip, walk);
    }

    private Decoded<Frame> ipv6(HeaderWalk walk) {
        int ip = walk.at();
        int version = walk.ipVersion();
        if (!walk.ipv6()) {
            return truncated(Ipv6.LAYOUT, ip);
        }
        if (version != 6 || walk.next() != Ip.PROTOCOL_UDP) {
            return refuse(Reason.NOT_ROCE, version != 6 ? Ipv6.VERSION : Ipv6.PROTOCOL, ip);
        }
        return udp(ip, walk);
    }

    private Decoded<Frame> udp(int ip, HeaderWalk walk) {
        int udp = walk.at();
        int udpLength = walk.ipEnd() - udp;
        if (limit - udp < Udp.SIZE) {
            return truncated(Udp.LAYOUT, udp);
        }
        if (Udp.DESTINATION_PORT.read(bytes, udp) != Udp.ROCE_PORT) {
            return refuse(Reason.NOT_ROCE, Udp.DESTINATION_PORT, udp);
        }
        if (walk.isFragment()) {
            return refuse(Reason.FRAGMENT, Ipv4.MORE_FRAGMENTS, ip);
        }
        if (Udp.LENGTH.read(bytes, udp) != udpLength || udpLength < Udp.SIZE) {
            return refuse(Reason.BAD_LENGTH, Udp.LENGTH, udp);
        }
        int end = udp + udpLength;
        int needed = hasIcrc ? end : end - Icrc.SIZE;
        if (limit < needed) {
            return new Decoded.Failure<>(new DecodeError(
                    Reason.TRUNCATED, Udp.LAYOUT.name(), "payload", udp + Udp.SIZE - start, limit - udp));
        }
        DecodeError fault = checkTransport(udp + Udp.SIZE, end);
        if (fault != null) {
            return new Decoded.Failure<>(fault);
        }
        byte[] kept = Arrays.copyOfRange(bytes, start, end);
        if (!hasIcrc) {
            Icrc.VALUE.write(kept, needed - start, Icrc.compute(bytes, ip, needed - ip));
        }
        return new Decoded.Ok<>(new Frame(kept, ip - start, udp - start));
    }

    private Decoded<Frame> datagram(int udp, boolean ipv6) {
        DecodeError fault = checkTransport(start, limit);
        if (fault != null) {
            return new Decoded.Failure<>(fault);
        }
        int covered = limit - Icrc.SIZE;
        int icrc = Icrc.VALUE.readInt(bytes, covered);
        boolean fits = ipv6 ? Icrc.compute(bytes, 0, covered) == icrc : recordIdentification(covered, icrc);
        return fits ? new Decoded.Ok<>(new Frame(bytes, 0, udp, true)) : refuse(Reason.BAD_ICRC, Icrc.VALUE, covered);
    }

    private boolean recordIdentification(int covered, int icrc) {
        OptionalInt identification = Icrc.solveIdentification(bytes, 0, covered, icrc);
        Ipv4.IDENTIFICATION.write(bytes, 0, identification.orElse(0));
        Ipv4.writeChecksum(bytes, 0);
        return identification.isPresent();
    }

    /** Checks that the UDP payload has room for the headers that its opcode calls for, the pad and the ICRC. */
    private @Nullable DecodeError checkTransport(int bth, int end) {
        if (end - bth < Bth.SIZE) {
            return Bth.LAYOUT.truncated(bth - start, end - bth);
        }
        int icrc = end - Icrc.SIZE;
        if (icrc - bth < Bth.SIZE) {
            return DecodeError.at(Reason.TRUNCATED, Icrc.VALUE, bth + Bth.SIZE - start, end - bth - Bth.SIZE);
        }
        int next = bth + Bth.SIZE;
        for (ExtensionHeader header : Opcode.of(Bth.OPCODE.readInt(bytes, bth)).headers()) {
            if (icrc - next < header.size()) {
                return truncated(header, next - start, icrc - next);
            }
            next += header.size();
        }
        long pad = Bth.PAD_COUNT.read(bytes, bth);
        return icrc - next < pad ? DecodeError.at(Reason.BAD_LENGTH, Bth.PAD_COUNT, bth - start, pad) : null;
    }

    private static DecodeError truncated(ExtensionHeader header, int offset, int available) {
        return switch (header) {
            case DETH -> Deth.LAYOUT.truncated(offset, available);
            case RETH -> Reth.LAYOUT.truncated(offset, available);
            case AETH -> Aeth.LAYOUT.truncated(offset, available);
            default -> new DecodeError(Reason.TRUNCATED, header.name(), "header", offset, available);
        };
    }

    private Decoded<Frame> truncated(Layout layout, int header) {
        return new Decoded.Failure<>(layout.truncated(header - start, limit - header));
    }

    private <T> Decoded<T> refuse(Reason reason, Field field, int header) {
        return new Decoded.Failure<>(DecodeError.at(reason, field, header - start, field.read(bytes, header)));
    }
}
