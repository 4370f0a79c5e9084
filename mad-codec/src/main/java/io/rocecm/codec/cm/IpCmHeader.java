package io.rocecm.codec.cm;

import io.netty.util.NetUtil;
import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;
import io.rocecm.codec.internal.RecentAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Objects;

/**
 * The addresses with which rdma_cm starts the private data of a REQ or SIDR_REQ. The destination port is in the service
 * id.
 */
public final class IpCmHeader extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 36;

    /** An IPv4 address follows 12 zero bytes, without the two bytes of ones that a GID has. */
    private static final int IPV4_OFFSET = 12;

    private static final Layout.Builder FIELDS = Layout.builder("IP CM", SIZE);
    public static final Field MAJOR_VERSION = FIELDS.bits("majorVersion", 0, 0, 4, Format.DECIMAL);
    public static final Field MINOR_VERSION = FIELDS.bits("minorVersion", 0, 4, 4, Format.DECIMAL);
    public static final Field IP_VERSION = FIELDS.bits("ipVersion", 1, 0, 4, Format.DECIMAL);
    public static final Field SOURCE_PORT = FIELDS.bits("sourcePort", 2, 0, 16, Format.DECIMAL);
    public static final Field SOURCE = FIELDS.bits("source", 4, 0, 128, Format.ADDRESS);
    public static final Field DESTINATION = FIELDS.bits("destination", 20, 0, 128, Format.ADDRESS);
    public static final Layout LAYOUT = FIELDS.build();

    IpCmHeader(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as version 0.0 for IPv4. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).ipVersion(4);
    }

    /** The header for a connection between two addresses of one family. */
    public static IpCmHeader of(InetSocketAddress source, InetAddress destination) {
        InetAddress sender = Objects.requireNonNull(source.getAddress(), "the source address is unresolved");
        return builder()
                .addresses(sender, destination)
                .sourcePort(source.getPort())
                .build();
    }

    /**
     * Decodes the start of private data. Like Linux, it refuses a version other than 0.0 and an IP version other than 4
     * or 6.
     */
    public static Decoded<IpCmHeader> decode(byte[] privateData) {
        return LAYOUT.decode(privateData, 0, copy -> new IpCmHeader(copy, 0)).flatMap(IpCmHeader::checkVersions);
    }

    public int majorVersion() {
        return getInt(MAJOR_VERSION);
    }

    public int minorVersion() {
        return getInt(MINOR_VERSION);
    }

    public int ipVersion() {
        return getInt(IP_VERSION);
    }

    public int sourcePort() {
        return getInt(SOURCE_PORT);
    }

    public InetAddress source() {
        return address(SOURCE);
    }

    public InetAddress destination() {
        return address(DESTINATION);
    }

    @Override
    public String show(Field field) {
        return field.equals(SOURCE) || field.equals(DESTINATION) ? showAddress(field) : super.show(field);
    }

    /** Falls back on all 16 bytes when an IPv4 address has something in front of it. */
    private String showAddress(Field field) {
        byte[] bytes = getBytes(field);
        if (ipVersion() == 4 && !Arrays.equals(bytes, 0, IPV4_OFFSET, new byte[IPV4_OFFSET], 0, IPV4_OFFSET)) {
            return Format.BYTES.show(field, toBytes(), 0);
        }
        return NetUtil.toAddressString(address(field));
    }

    private InetAddress address(Field field) {
        return ipVersion() == 4 ? RecentAddresses.ipv4((int) getLong(field, Long.BYTES)) : Gid.address(getBytes(field));
    }

    private Decoded<IpCmHeader> checkVersions() {
        if (majorVersion() != 0) {
            return refuse(MAJOR_VERSION);
        }
        if (minorVersion() != 0) {
            return refuse(MINOR_VERSION);
        }
        return ipVersion() == 4 || ipVersion() == 6 ? new Decoded.Ok<>(this) : refuse(IP_VERSION);
    }

    private Decoded<IpCmHeader> refuse(Field field) {
        return new Decoded.Failure<>(DecodeError.at(DecodeError.Reason.BAD_VERSION, field, 0, get(field)));
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link IpCmHeader} describes. */
    public static final class Builder extends AbstractBuilder<IpCmHeader, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder majorVersion(int value) {
            return set(MAJOR_VERSION, value);
        }

        public Builder minorVersion(int value) {
            return set(MINOR_VERSION, value);
        }

        public Builder ipVersion(int value) {
            return set(IP_VERSION, value);
        }

        public Builder sourcePort(int value) {
            return set(SOURCE_PORT, value);
        }

        /** Sets both addresses, which must be of one family, and the IP version. */
        public Builder addresses(InetAddress source, InetAddress destination) {
            boolean ipv6 = source instanceof Inet6Address;
            if (ipv6 != destination instanceof Inet6Address) {
                throw new IllegalArgumentException(source.getHostAddress() + " and " + destination.getHostAddress()
                        + " are of different families");
            }
            return ipVersion(ipv6 ? 6 : 4)
                    .set(SOURCE, rightAligned(source))
                    .set(DESTINATION, rightAligned(destination));
        }

        private static byte[] rightAligned(InetAddress address) {
            byte[] bytes = address.getAddress();
            byte[] field = new byte[Gid.SIZE];
            System.arraycopy(bytes, 0, field, field.length - bytes.length, bytes.length);
            return field;
        }

        @Override
        public IpCmHeader build() {
            return new IpCmHeader(snapshot(), 0);
        }
    }
}
