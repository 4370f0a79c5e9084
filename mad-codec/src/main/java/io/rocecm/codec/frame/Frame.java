package io.rocecm.codec.frame;

import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Mac;
import io.rocecm.codec.View;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.internal.Checksum;
import io.rocecm.codec.internal.RecentAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One RoCEv2 frame of any opcode, from its Ethernet or IP header through its ICRC. Immutable and thread-safe; frames with
 * the same bytes are equal.
 *
 * <p>Decoding copies the bytes once, and the headers and the MAD are views of that copy. It checks only that the frame is
 * whole RoCEv2: whether versions, keys and queue pair numbers are acceptable is for the caller to say.
 */
public final class Frame {
    private final byte[] bytes;
    private final int ipOffset;
    private final int udpOffset;

    /** With these an Ethernet header takes the place of all that comes before {@code ipOffset}, so adding one copies nothing. */
    private final @Nullable Mac newSource;

    private final Mac newDestination;

    /** Set once the ICRC has been found right. A race only repeats the check. */
    private boolean icrcChecked;

    Frame(byte[] bytes, int ipOffset, int udpOffset) {
        this(bytes, ipOffset, udpOffset, false);
    }

    Frame(byte[] bytes, int ipOffset, int udpOffset, boolean icrcChecked) {
        this(bytes, ipOffset, udpOffset, icrcChecked, null, Mac.ZERO);
    }

    private Frame(
            byte[] bytes,
            int ipOffset,
            int udpOffset,
            boolean icrcChecked,
            @Nullable Mac newSource,
            Mac newDestination) {
        this.newSource = newSource;
        this.newDestination = newDestination;
        this.icrcChecked = icrcChecked;
        this.bytes = bytes;
        this.ipOffset = ipOffset;
        this.udpOffset = udpOffset;
    }

    public static FrameBuilder builder() {
        return new FrameBuilder();
    }

    /**
     * Decodes from the Ethernet header on. Trailing padding or an FCS is left out. A wrong ICRC is kept: ask {@link
     * #hasValidIcrc}.
     */
    public static Decoded<Frame> decodeEthernet(byte[] bytes) {
        return decodeEthernet(bytes, 0, bytes.length);
    }

    /** Like {@link #decodeEthernet(byte[])}, for part of an array. */
    public static Decoded<Frame> decodeEthernet(byte[] bytes, int offset, int length) {
        return new FrameDecoder(bytes, offset, length, true).ethernet();
    }

    /** Like {@link #decodeEthernet(byte[])}, from the IPv4 or IPv6 header on. */
    public static Decoded<Frame> decodeIp(byte[] bytes) {
        return decodeIp(bytes, 0, bytes.length);
    }

    /** Like {@link #decodeIp(byte[])}, for part of an array. */
    public static Decoded<Frame> decodeIp(byte[] bytes, int offset, int length) {
        return new FrameDecoder(bytes, offset, length, true).ip();
    }

    /**
     * Decodes a frame whose ICRC a device has removed, or has yet to add, and gives it the right one. The IP and UDP lengths
     * must count the ICRC, as they do on the wire. Whatever follows the payload and its pad is ignored.
     */
    public static Decoded<Frame> decodeEthernetWithoutIcrc(byte[] bytes) {
        return new FrameDecoder(bytes, 0, bytes.length, false).ethernet();
    }

    /** Like {@link #decodeEthernetWithoutIcrc}, from the IPv4 or IPv6 header on. */
    public static Decoded<Frame> decodeIpWithoutIcrc(byte[] bytes) {
        return new FrameDecoder(bytes, 0, bytes.length, false).ip();
    }

    /**
     * Decodes what a UDP socket received on port 4791, rebuilding the IP and UDP headers and checking the ICRC.
     *
     * <p>On IPv4 the header gets the identification that the ICRC implies, with "don't fragment" set. The socket does not
     * show the other fields either, so the traffic class and flow label read 0 and the hop limit 64. Offsets in an error
     * count from the start of {@code udpPayload}.
     *
     * @param destination the exact address that the datagram was sent to, never a wildcard
     * @throws IllegalArgumentException if the two addresses are of different families
     */
    public static Decoded<Frame> decodeDatagram(InetSocketAddress source, InetAddress destination, byte[] udpPayload) {
        return decodeDatagram(source, destination, ByteBuffer.wrap(udpPayload));
    }

    /** Like {@link #decodeDatagram(InetSocketAddress, InetAddress, byte[])}, for what remains in a buffer. Its position stays. */
    public static Decoded<Frame> decodeDatagram(
            InetSocketAddress source, InetAddress destination, ByteBuffer udpPayload) {
        return FrameDecoder.datagram(source, destination, udpPayload);
    }

    public Optional<Ethernet> ethernet() {
        if (newSource != null) {
            return Optional.of(new Ethernet(newLink(newSource), 0));
        }
        return ipOffset == 0 ? Optional.empty() : Optional.of(new Ethernet(bytes, 0));
    }

    /** The VLAN tags, outermost first. */
    public List<Vlan> vlans() {
        List<Vlan> vlans = new ArrayList<>();
        for (int offset = Ethernet.SIZE; offset < linkLength(); offset += Vlan.SIZE) {
            vlans.add(new Vlan(bytes, offset));
        }
        return List.copyOf(vlans);
    }

    public Ip ip() {
        return isIpv4() ? new Ipv4(bytes, ipOffset) : new Ipv6(bytes, ipOffset);
    }

    /** The IP header's source, without making a view of that header. */
    public InetAddress source() {
        return isIpv4() ? RecentAddresses.ipv4(Ipv4.SOURCE.readInt(bytes, ipOffset)) : ip().source();
    }

    /** The IP header's destination. */
    public InetAddress destination() {
        return isIpv4() ? RecentAddresses.ipv4(Ipv4.DESTINATION.readInt(bytes, ipOffset)) : ip().destination();
    }

    public Udp udp() {
        return new Udp(bytes, udpOffset);
    }

    public Bth bth() {
        return new Bth(bytes, bthOffset());
    }

    /** What the BTH's opcode means. */
    public Opcode opcode() {
        return Opcode.of(Bth.OPCODE.readInt(bytes, bthOffset()));
    }

    public Optional<Deth> deth() {
        return opcode().carries(ExtensionHeader.DETH)
                ? Optional.of(new Deth(bytes, offsetOf(ExtensionHeader.DETH)))
                : Optional.empty();
    }

    public Optional<Reth> reth() {
        return opcode().carries(ExtensionHeader.RETH)
                ? Optional.of(new Reth(bytes, offsetOf(ExtensionHeader.RETH)))
                : Optional.empty();
    }

    public Optional<Aeth> aeth() {
        return opcode().carries(ExtensionHeader.AETH)
                ? Optional.of(new Aeth(bytes, offsetOf(ExtensionHeader.AETH)))
                : Optional.empty();
    }

    /** The bytes of any header after the BTH, such as immediate data. */
    public Optional<byte[]> extension(ExtensionHeader header) {
        return opcode().carries(header)
                ? Optional.of(Arrays.copyOfRange(bytes, offsetOf(header), offsetOf(header) + header.size()))
                : Optional.empty();
    }

    /** The Ethernet, VLAN, IP, UDP, BTH, DETH, RETH and AETH headers that the frame has, in wire order. */
    public List<View> headers() {
        List<View> headers = new ArrayList<>();
        ethernet().ifPresent(headers::add);
        headers.addAll(vlans());
        headers.addAll(List.of(ip(), udp(), bth()));
        deth().ifPresent(headers::add);
        reth().ifPresent(headers::add);
        aeth().ifPresent(headers::add);
        return List.copyOf(headers);
    }

    /** What follows the transport headers, without the pad. */
    public byte[] payload() {
        return Arrays.copyOfRange(bytes, payloadOffset(), padOffset());
    }

    public int payloadLength() {
        return padOffset() - payloadOffset();
    }

    /**
     * The payload as a MAD, if the frame is a UD datagram of exactly 256 bytes. The destination QP and the keys are not
     * examined, so that a misdirected message can still be read. Offsets in an error count from the start of the frame.
     */
    public Decoded<Mad> mad() {
        if (newSource != null && payloadLength() != Mad.SIZE) {
            return inOnePiece().mad();
        }
        Opcode opcode = opcode();
        if (opcode.transport() != Opcode.Transport.UD || !opcode.carries(ExtensionHeader.DETH)) {
            return new Decoded.Failure<>(DecodeError.at(
                    DecodeError.Reason.NOT_MAD, Bth.OPCODE, linkLength() + bthOffset() - ipOffset, opcode.code()));
        }
        return Mad.wrap(bytes, payloadOffset(), payloadLength());
    }

    /** The ICRC that the frame carries, as {@link Icrc#compute} would give it. */
    public int icrc() {
        return Icrc.VALUE.readInt(bytes, icrcOffset());
    }

    /** The ICRC that the frame ought to carry. Computed at each call. */
    public int expectedIcrc() {
        return Icrc.compute(bytes, ipOffset, icrcOffset() - ipOffset);
    }

    public boolean hasValidIcrc() {
        if (!icrcChecked && icrc() == expectedIcrc()) {
            icrcChecked = true;
        }
        return icrcChecked;
    }

    /** Whether the IPv4 header checksum, options included, is right. IPv6 has none, and passes. */
    public boolean hasValidIpChecksum() {
        return ip() instanceof Ipv6 || Checksum.finish(Checksum.sum(bytes, ipOffset, udpOffset)) == 0;
    }

    /** The length of {@link #toBytes}. */
    public int length() {
        return linkLength() + bytes.length - ipOffset;
    }

    /** The bytes from the first header present through the ICRC. */
    public byte[] toBytes() {
        return firstBytes(length());
    }

    /** The bytes for a device that appends the ICRC itself. The IP and UDP lengths still count it. */
    public byte[] toBytesWithoutIcrc() {
        return firstBytes(length() - Icrc.SIZE);
    }

    /** The bytes from the BTH through the ICRC: what to give a UDP socket. */
    public byte[] udpPayload() {
        return Arrays.copyOfRange(bytes, bthOffset(), bytes.length);
    }

    /** Puts {@link #udpPayload} at the buffer's position, and moves that on. */
    public void copyUdpPayloadTo(ByteBuffer target) {
        target.put(bytes, bthOffset(), bytes.length - bthOffset());
    }

    /** The same packet behind a new, untagged Ethernet header. Every byte from IP on stays as it is, right or wrong. */
    public Frame withEthernet(Mac source, Mac destination) {
        return new Frame(
                bytes,
                ipOffset,
                udpOffset,
                icrcChecked,
                Objects.requireNonNull(source),
                Objects.requireNonNull(destination));
    }

    /** A builder that starts with every bit of this frame. Building computes lengths, checksums and the ICRC afresh. */
    public FrameBuilder toBuilder() {
        return new FrameBuilder(
                this,
                Arrays.copyOfRange(bytes, ipOffset, udpOffset),
                Arrays.copyOfRange(bytes, padOffset(), icrcOffset()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Frame frame
                && linkLength() == frame.linkLength()
                && Arrays.equals(inOnePiece().bytes, frame.inOnePiece().bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(inOnePiece().bytes);
    }

    @Override
    public String toString() {
        String content = mad().toOptional().map(Mad::toString).orElse(payloadLength() + " bytes");
        return "Frame[" + headers() + ", " + content + ", icrc=" + Icrc.VALUE.show(bytes, icrcOffset()) + "]";
    }

    private boolean isIpv4() {
        return Ipv4.VERSION.read(bytes, ipOffset) == 4;
    }

    private int linkLength() {
        return newSource == null ? ipOffset : Ethernet.SIZE;
    }

    private byte[] newLink(Mac source) {
        byte[] link = new byte[Ethernet.SIZE];
        Ethernet.DESTINATION.write(link, 0, newDestination.toLong());
        Ethernet.SOURCE.write(link, 0, source.toLong());
        Ethernet.ETHER_TYPE.write(link, 0, isIpv4() ? Ethernet.TYPE_IPV4 : Ethernet.TYPE_IPV6);
        return link;
    }

    private byte[] firstBytes(int count) {
        byte[] copy = new byte[count];
        System.arraycopy(newSource == null ? bytes : newLink(newSource), 0, copy, 0, linkLength());
        System.arraycopy(bytes, ipOffset, copy, linkLength(), count - linkLength());
        return copy;
    }

    private Frame inOnePiece() {
        return newSource == null ? this : new Frame(toBytes(), linkLength(), linkLength() + udpOffset - ipOffset);
    }

    private int bthOffset() {
        return udpOffset + Udp.SIZE;
    }

    private int offsetOf(ExtensionHeader header) {
        return bthOffset() + opcode().offsetOf(header);
    }

    private int payloadOffset() {
        return bthOffset() + Bth.SIZE + opcode().headersSize();
    }

    private int padOffset() {
        return icrcOffset() - Bth.PAD_COUNT.readInt(bytes, bthOffset());
    }

    private int icrcOffset() {
        return bytes.length - Icrc.SIZE;
    }
}
