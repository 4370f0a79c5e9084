package io.rocecm.codec.frame;

import io.rocecm.codec.Field;
import io.rocecm.codec.Mac;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.internal.Checksum;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Assembles a {@link Frame}, filling in lengths, pad, checksums and the ICRC. It needs {@link #addresses}, and either
 * {@link #mad} or {@link #bth} with the headers that its opcode carries. A builder is for one thread and can be used again.
 *
 * <p>A setter throws {@link IllegalArgumentException} for a value out of range, and {@link #build} throws
 * {@link IllegalStateException} for parts that are missing or do not fit together.
 */
public final class FrameBuilder {
    private static final byte[] EMPTY = new byte[0];
    private static final byte[] IPV4 = Ipv4.builder().build().toBytes();
    private static final byte[] IPV6 = Ipv6.builder().build().toBytes();
    private static final Bth CM_BTH = Bth.builder().build();
    private static final byte[] CM_DETH = Deth.builder().build().toBytes();

    private @Nullable Ethernet ethernet;
    private List<Vlan> vlans = List.of();

    /** The IP header to start from, which keeps the flags and options of a decoded frame. */
    private byte[] ipHeader = EMPTY;

    private boolean ipv6;
    private byte[] source = EMPTY;
    private byte[] destination = EMPTY;
    private int trafficClass;
    private int hopLimit = Ip.DEFAULT_HOP_LIMIT;
    private int flowLabel;
    private int identification;
    private int sourcePort = Udp.FIRST_SOURCE_PORT;
    private boolean udpChecksum;
    private @Nullable Bth bth;
    private final Map<ExtensionHeader, byte[]> extensions = new EnumMap<>(ExtensionHeader.class);

    /** Headers that the caller set, which the opcode must carry. Inherited ones just drop out when it changes. */
    private final Set<ExtensionHeader> required = EnumSet.noneOf(ExtensionHeader.class);

    private byte[] payload = EMPTY;
    private byte[] pad = EMPTY;
    private @Nullable Integer icrc;

    FrameBuilder() {}

    FrameBuilder(Frame frame, byte[] ipHeader, byte[] pad) {
        ethernet = frame.ethernet().orElse(null);
        vlans = frame.vlans();
        ip(frame.ip());
        this.ipHeader = ipHeader;
        sourcePort = frame.udp().sourcePort();
        udpChecksum = frame.udp().checksum() != 0;
        bth = frame.bth();
        for (ExtensionHeader header : frame.opcode().headers()) {
            extensions.put(header, frame.extension(header).orElseThrow());
        }
        payload = frame.payload();
        this.pad = pad;
    }

    /** Starts the frame with an Ethernet header. Without one it starts at IP. */
    public FrameBuilder ethernet(Mac source, Mac destination) {
        Ethernet.Builder header = ethernet == null ? Ethernet.builder() : ethernet.toBuilder();
        ethernet = header.source(source).destination(destination).build();
        return this;
    }

    /** Removes the Ethernet header and any VLAN tags. */
    public FrameBuilder withoutEthernet() {
        ethernet = null;
        return vlans(List.of());
    }

    /** Gives the frame this one VLAN tag, in place of any that it had. */
    public FrameBuilder vlan(int id, int priority) {
        return vlans(List.of(Vlan.builder().id(id).priority(priority).build()));
    }

    /** Replaces the VLAN tags, outermost first. Their types are filled in. */
    public FrameBuilder vlans(List<Vlan> tags) {
        vlans = List.copyOf(tags);
        return this;
    }

    /** Sets both addresses, whose family decides between IPv4 and IPv6. */
    public FrameBuilder addresses(InetAddress source, InetAddress destination) {
        boolean toIpv6 = source instanceof Inet6Address;
        this.destination = Ip.addressBytes(destination, toIpv6 ? 6 : 4);
        this.source = source.getAddress();
        if (ipHeader.length == 0 || toIpv6 != ipv6) {
            ipHeader = toIpv6 ? IPV6 : IPV4;
        }
        ipv6 = toIpv6;
        return this;
    }

    /**
     * Takes the addresses, flags and all else from {@code header}, apart from its version, protocol, lengths and
     * checksum.
     */
    public FrameBuilder ip(Ip header) {
        addresses(header.source(), header.destination());
        ipHeader = header.toBytes();
        trafficClass = header.trafficClass();
        hopLimit = header.hopLimit();
        flowLabel = header instanceof Ipv6 v6 ? v6.flowLabel() : 0;
        identification = header instanceof Ipv4 v4 ? v4.identification() : 0;
        return this;
    }

    /** DSCP and ECN; 0 by default. */
    public FrameBuilder trafficClass(int value) {
        trafficClass = checked(Ipv6.TRAFFIC_CLASS, value);
        return this;
    }

    /** 64 by default. */
    public FrameBuilder hopLimit(int value) {
        hopLimit = checked(Ipv6.HOP_LIMIT, value);
        return this;
    }

    /** Used on IPv6 only; 0 by default. */
    public FrameBuilder flowLabel(int value) {
        flowLabel = checked(Ipv6.FLOW_LABEL, value);
        return this;
    }

    /** Used on IPv4 only; 0 by default, with "don't fragment" set. The ICRC covers it. */
    public FrameBuilder identification(int value) {
        identification = checked(Ipv4.IDENTIFICATION, value);
        return this;
    }

    /**
     * The UDP source port; 49152 by default. The ICRC covers it, so it must be that of the socket which sends the
     * frame.
     */
    public FrameBuilder sourcePort(int value) {
        sourcePort = checked(Udp.SOURCE_PORT, value);
        return this;
    }

    /** Whether to compute a UDP checksum. By default it is zero, on IPv6 too, as RoCE devices send it. */
    public FrameBuilder udpChecksum(boolean computed) {
        udpChecksum = computed;
        return this;
    }

    /** Sets the BTH. Its pad count is filled in. */
    public FrameBuilder bth(Bth header) {
        bth = header;
        return this;
    }

    public FrameBuilder deth(Deth header) {
        return extension(ExtensionHeader.DETH, header.toBytes());
    }

    public FrameBuilder reth(Reth header) {
        return extension(ExtensionHeader.RETH, header.toBytes());
    }

    public FrameBuilder aeth(Aeth header) {
        return extension(ExtensionHeader.AETH, header.toBytes());
    }

    /** Sets any header after the BTH, such as immediate data, from its bytes. */
    public FrameBuilder extension(ExtensionHeader header, byte[] bytes) {
        if (bytes.length != header.size()) {
            throw new IllegalArgumentException(header + " has " + header.size() + " bytes, not " + bytes.length);
        }
        extensions.put(header, bytes.clone());
        required.add(header);
        return this;
    }

    /** Sets the payload, which is padded with zeros to a multiple of four bytes. */
    public FrameBuilder payload(byte[] bytes) {
        payload = bytes.clone();
        pad = new byte[-bytes.length & 3];
        return this;
    }

    /** Makes {@code mad} the payload, with the CM's BTH and DETH unless others are given, before or after. */
    public FrameBuilder mad(Mad mad) {
        if (bth == null) {
            bth = CM_BTH;
        }
        extensions.putIfAbsent(ExtensionHeader.DETH, CM_DETH);
        payload = mad.toBytes();
        pad = EMPTY;
        return this;
    }

    /** Ends the frame with this ICRC, right or wrong, in place of the computed one. */
    public FrameBuilder icrc(int value) {
        icrc = value;
        return this;
    }

    public Frame build() {
        if (ipHeader.length == 0) {
            throw new IllegalStateException("a frame needs addresses");
        }
        if (bth == null) {
            throw new IllegalStateException("a frame needs a BTH or a MAD");
        }
        if (ethernet == null && !vlans.isEmpty()) {
            throw new IllegalStateException("a VLAN tag needs an Ethernet header");
        }
        Opcode opcode = Opcode.of(bth.opcode());
        int overhead = Udp.SIZE + Bth.SIZE + opcode.headersSize() + Icrc.SIZE;
        int room = Ip.maxPayload(ipv6) - (ipv6 ? 0 : ipHeader.length - Ipv4.SIZE) - overhead;
        if (payload.length > room - pad.length) {
            throw new IllegalStateException(
                    "the payload must be 0 to " + (room & ~3) + " bytes, not " + payload.length);
        }
        int ip = ethernet == null ? 0 : Ethernet.SIZE + vlans.size() * Vlan.SIZE;
        int udp = ip + ipHeader.length;
        byte[] bytes = new byte[udp + overhead + payload.length + pad.length];
        if (ethernet != null) {
            writeLink(bytes, ethernet);
        }
        writeIp(bytes, ip);
        Udp.write(bytes, udp, sourcePort, bytes.length - udp);
        writeTransport(bytes, udp + Udp.SIZE, bth, opcode);
        int end = bytes.length - Icrc.SIZE;
        Icrc.VALUE.write(bytes, end, icrc != null ? icrc : Icrc.compute(bytes, ip, end - ip));
        if (udpChecksum) {
            writeUdpChecksum(bytes, udp);
        }
        return new Frame(bytes, ip, udp);
    }

    private void writeLink(byte[] bytes, Ethernet header) {
        header.copyTo(bytes, 0);
        Field type = Ethernet.ETHER_TYPE;
        int previous = 0;
        int next = Ethernet.SIZE;
        for (Vlan vlan : vlans) {
            if (!Vlan.isTag(type.readInt(bytes, previous))) {
                type.write(bytes, previous, Ethernet.TYPE_VLAN);
            }
            vlan.copyTo(bytes, next);
            type = Vlan.ETHER_TYPE;
            previous = next;
            next += Vlan.SIZE;
        }
        type.write(bytes, previous, ipv6 ? Ethernet.TYPE_IPV6 : Ethernet.TYPE_IPV4);
    }

    private void writeIp(byte[] bytes, int ip) {
        System.arraycopy(ipHeader, 0, bytes, ip, ipHeader.length);
        if (ipv6) {
            Ipv6.VERSION.write(bytes, ip, 6);
            Ipv6.TRAFFIC_CLASS.write(bytes, ip, trafficClass);
            Ipv6.FLOW_LABEL.write(bytes, ip, flowLabel);
            Ipv6.PAYLOAD_LENGTH.write(bytes, ip, bytes.length - ip - Ipv6.SIZE);
            Ipv6.PROTOCOL.write(bytes, ip, Ip.PROTOCOL_UDP);
            Ipv6.HOP_LIMIT.write(bytes, ip, hopLimit);
            Ipv6.SOURCE.writeBytes(bytes, ip, source);
            Ipv6.DESTINATION.writeBytes(bytes, ip, destination);
        } else {
            Ipv4.VERSION.write(bytes, ip, 4);
            Ipv4.HEADER_LENGTH.write(bytes, ip, ipHeader.length / 4);
            Ipv4.TRAFFIC_CLASS.write(bytes, ip, trafficClass);
            Ipv4.TOTAL_LENGTH.write(bytes, ip, bytes.length - ip);
            Ipv4.IDENTIFICATION.write(bytes, ip, identification);
            Ipv4.HOP_LIMIT.write(bytes, ip, hopLimit);
            Ipv4.PROTOCOL.write(bytes, ip, Ip.PROTOCOL_UDP);
            Ipv4.SOURCE.writeBytes(bytes, ip, source);
            Ipv4.DESTINATION.writeBytes(bytes, ip, destination);
            Ipv4.writeChecksum(bytes, ip);
        }
    }

    private void writeTransport(byte[] bytes, int offset, Bth header, Opcode opcode) {
        for (ExtensionHeader given : required) {
            if (!opcode.carries(given)) {
                throw new IllegalStateException(opcode + " carries no " + given);
            }
        }
        header.copyTo(bytes, offset);
        Bth.PAD_COUNT.write(bytes, offset, pad.length);
        int next = offset + Bth.SIZE;
        for (ExtensionHeader carried : opcode.headers()) {
            byte[] extension = extensions.get(carried);
            if (extension == null) {
                throw new IllegalStateException(opcode + " needs its " + carried);
            }
            System.arraycopy(extension, 0, bytes, next, extension.length);
            next += extension.length;
        }
        System.arraycopy(payload, 0, bytes, next, payload.length);
        System.arraycopy(pad, 0, bytes, next + payload.length, pad.length);
    }

    private void writeUdpChecksum(byte[] bytes, int udp) {
        long pseudoHeader = Checksum.sum(source, 0, source.length)
                + Checksum.sum(destination, 0, destination.length)
                + Ip.PROTOCOL_UDP
                + (bytes.length - udp);
        int checksum = Checksum.finish(pseudoHeader + Checksum.sum(bytes, udp, bytes.length));
        // Zero means that there is no checksum, so a computed zero is sent as all ones.
        Udp.CHECKSUM.write(bytes, udp, checksum == 0 ? 0xFFFF : checksum);
    }

    private static int checked(Field field, int value) {
        field.check(value);
        return value;
    }
}
