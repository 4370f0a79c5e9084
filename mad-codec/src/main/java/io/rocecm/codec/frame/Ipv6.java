package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.internal.RecentAddresses;
import java.net.InetAddress;

/** An IPv6 header. */
public final class Ipv6 extends Ip {
    /** Bytes on the wire. */
    public static final int SIZE = 40;

    private static final Layout.Builder FIELDS = Layout.builder("IPv6", SIZE);
    public static final Field VERSION = FIELDS.bits("version", 0, 0, 4, Format.DECIMAL);
    public static final Field TRAFFIC_CLASS = FIELDS.bits("trafficClass", 0, 4, 8, Format.HEX);
    public static final Field FLOW_LABEL = FIELDS.bits("flowLabel", 1, 4, 20, Format.HEX);
    public static final Field PAYLOAD_LENGTH = FIELDS.bits("payloadLength", 4, 0, 16, Format.DECIMAL);
    public static final Field PROTOCOL = FIELDS.bits("protocol", 6, 0, 8, Format.DECIMAL);
    public static final Field HOP_LIMIT = FIELDS.bits("hopLimit", 7, 0, 8, Format.DECIMAL);
    public static final Field SOURCE = FIELDS.bits("source", 8, 0, 128, Format.ADDRESS);
    public static final Field DESTINATION = FIELDS.bits("destination", 24, 0, 128, Format.ADDRESS);
    public static final Layout LAYOUT = FIELDS.build();

    Ipv6(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as a header for UDP with a hop limit of 64. The length is not computed. */
    public static Builder builder() {
        return new Builder(new byte[SIZE])
                .version(6)
                .hopLimit(DEFAULT_HOP_LIMIT)
                .protocol(PROTOCOL_UDP);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Ipv6> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Ipv6(copy, 0));
    }

    @Override
    public int version() {
        return getInt(VERSION);
    }

    @Override
    public int trafficClass() {
        return getInt(TRAFFIC_CLASS);
    }

    public int flowLabel() {
        return getInt(FLOW_LABEL);
    }

    /** Bytes after this header, through the ICRC. */
    public int payloadLength() {
        return getInt(PAYLOAD_LENGTH);
    }

    @Override
    public int protocol() {
        return getInt(PROTOCOL);
    }

    @Override
    public int hopLimit() {
        return getInt(HOP_LIMIT);
    }

    @Override
    public InetAddress source() {
        return RecentAddresses.ipv6(getLong(SOURCE, 0), getLong(SOURCE, Long.BYTES));
    }

    @Override
    public InetAddress destination() {
        return RecentAddresses.ipv6(getLong(DESTINATION, 0), getLong(DESTINATION, Long.BYTES));
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Ipv6} describes. */
    public static final class Builder extends AbstractBuilder<Ipv6, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder version(int value) {
            return set(VERSION, value);
        }

        public Builder trafficClass(int value) {
            return set(TRAFFIC_CLASS, value);
        }

        public Builder flowLabel(int value) {
            return set(FLOW_LABEL, value);
        }

        public Builder payloadLength(int value) {
            return set(PAYLOAD_LENGTH, value);
        }

        public Builder protocol(int value) {
            return set(PROTOCOL, value);
        }

        public Builder hopLimit(int value) {
            return set(HOP_LIMIT, value);
        }

        public Builder source(InetAddress value) {
            return set(SOURCE, addressBytes(value, 6));
        }

        public Builder destination(InetAddress value) {
            return set(DESTINATION, addressBytes(value, 6));
        }

        @Override
        public Ipv6 build() {
            return new Ipv6(snapshot(), 0);
        }
    }
}
