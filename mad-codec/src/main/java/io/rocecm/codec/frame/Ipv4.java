package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.internal.Checksum;
import io.rocecm.codec.internal.RecentAddresses;
import java.net.InetAddress;

/** An IPv4 header without its options. Fields that IPv6 also has go by their IPv6 names. */
public final class Ipv4 extends Ip {
    /** Bytes on the wire. */
    public static final int SIZE = 20;

    private static final Layout.Builder FIELDS = Layout.builder("IPv4", SIZE);
    public static final Field VERSION = FIELDS.bits("version", 0, 0, 4, Format.DECIMAL);
    public static final Field HEADER_LENGTH =
            FIELDS.bits("headerLength", 0, 4, 4, Format.DECIMAL.explained(words -> words * 4 + " bytes"));
    public static final Field TRAFFIC_CLASS = FIELDS.bits("trafficClass", 1, 0, 8, Format.HEX);
    public static final Field TOTAL_LENGTH = FIELDS.bits("totalLength", 2, 0, 16, Format.DECIMAL);
    public static final Field IDENTIFICATION = FIELDS.bits("identification", 4, 0, 16, Format.HEX);
    public static final Field DONT_FRAGMENT = FIELDS.bits("dontFragment", 6, 1, 1, Format.FLAG);
    public static final Field MORE_FRAGMENTS = FIELDS.bits("moreFragments", 6, 2, 1, Format.FLAG);
    public static final Field FRAGMENT_OFFSET = FIELDS.bits("fragmentOffset", 6, 3, 13, Format.DECIMAL);
    public static final Field HOP_LIMIT = FIELDS.bits("hopLimit", 8, 0, 8, Format.DECIMAL);
    public static final Field PROTOCOL = FIELDS.bits("protocol", 9, 0, 8, Format.DECIMAL);
    public static final Field CHECKSUM = FIELDS.bits("checksum", 10, 0, 16, Format.HEX);
    public static final Field SOURCE = FIELDS.bits("source", 12, 0, 32, Format.ADDRESS);
    public static final Field DESTINATION = FIELDS.bits("destination", 16, 0, 32, Format.ADDRESS);
    public static final Layout LAYOUT = FIELDS.build();

    Ipv4(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /**
     * Starts as a header for UDP, with "don't fragment" and a hop limit of 64. The length and checksum are not
     * computed.
     */
    public static Builder builder() {
        return new Builder(new byte[SIZE])
                .version(4)
                .headerLength(SIZE / 4)
                .dontFragment(true)
                .hopLimit(DEFAULT_HOP_LIMIT)
                .protocol(PROTOCOL_UDP);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Ipv4> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Ipv4(copy, 0));
    }

    @Override
    public int version() {
        return getInt(VERSION);
    }

    /** In four-byte words, options included. */
    public int headerLength() {
        return getInt(HEADER_LENGTH);
    }

    @Override
    public int trafficClass() {
        return getInt(TRAFFIC_CLASS);
    }

    /** Bytes from this header through the ICRC. */
    public int totalLength() {
        return getInt(TOTAL_LENGTH);
    }

    public int identification() {
        return getInt(IDENTIFICATION);
    }

    public boolean dontFragment() {
        return isSet(DONT_FRAGMENT);
    }

    public boolean moreFragments() {
        return isSet(MORE_FRAGMENTS);
    }

    /** In units of eight bytes. */
    public int fragmentOffset() {
        return getInt(FRAGMENT_OFFSET);
    }

    @Override
    public int hopLimit() {
        return getInt(HOP_LIMIT);
    }

    @Override
    public int protocol() {
        return getInt(PROTOCOL);
    }

    public int checksum() {
        return getInt(CHECKSUM);
    }

    @Override
    public InetAddress source() {
        return RecentAddresses.ipv4(getInt(SOURCE));
    }

    @Override
    public InetAddress destination() {
        return RecentAddresses.ipv4(getInt(DESTINATION));
    }

    static int headerSize(byte[] bytes, int offset) {
        return HEADER_LENGTH.readInt(bytes, offset) * 4;
    }

    static void writeChecksum(byte[] bytes, int offset) {
        CHECKSUM.write(bytes, offset, 0);
        CHECKSUM.write(bytes, offset, Checksum.finish(Checksum.sum(bytes, offset, offset + headerSize(bytes, offset))));
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Ipv4} describes. */
    public static final class Builder extends AbstractBuilder<Ipv4, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder version(int value) {
            return set(VERSION, value);
        }

        public Builder headerLength(int value) {
            return set(HEADER_LENGTH, value);
        }

        public Builder trafficClass(int value) {
            return set(TRAFFIC_CLASS, value);
        }

        public Builder totalLength(int value) {
            return set(TOTAL_LENGTH, value);
        }

        public Builder identification(int value) {
            return set(IDENTIFICATION, value);
        }

        public Builder dontFragment(boolean value) {
            return set(DONT_FRAGMENT, value);
        }

        public Builder moreFragments(boolean value) {
            return set(MORE_FRAGMENTS, value);
        }

        public Builder fragmentOffset(int value) {
            return set(FRAGMENT_OFFSET, value);
        }

        public Builder hopLimit(int value) {
            return set(HOP_LIMIT, value);
        }

        public Builder protocol(int value) {
            return set(PROTOCOL, value);
        }

        public Builder checksum(int value) {
            return set(CHECKSUM, value);
        }

        public Builder source(InetAddress value) {
            return set(SOURCE, addressBytes(value, 4));
        }

        public Builder destination(InetAddress value) {
            return set(DESTINATION, addressBytes(value, 4));
        }

        @Override
        public Ipv4 build() {
            return new Ipv4(snapshot(), 0);
        }
    }
}
