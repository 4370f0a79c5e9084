package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** A UDP header. */
public final class Udp extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 8;

    /** The destination port of RoCEv2, in both directions. */
    public static final int ROCE_PORT = 4791;

    /** The lowest source port that RoCE devices choose. */
    public static final int FIRST_SOURCE_PORT = 0xC000;

    private static final Layout.Builder FIELDS = Layout.builder("UDP", SIZE);
    public static final Field SOURCE_PORT = FIELDS.bits("sourcePort", 0, 0, 16, Format.DECIMAL);
    public static final Field DESTINATION_PORT = FIELDS.bits("destinationPort", 2, 0, 16, Format.DECIMAL);
    public static final Field LENGTH = FIELDS.bits("length", 4, 0, 16, Format.DECIMAL);
    public static final Field CHECKSUM = FIELDS.bits("checksum", 6, 0, 16, Format.HEX);
    public static final Layout LAYOUT = FIELDS.build();

    Udp(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as a header from port 49152 to port 4791. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).sourcePort(FIRST_SOURCE_PORT).destinationPort(ROCE_PORT);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Udp> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Udp(copy, 0));
    }

    /** Only a hash of the flow: replies never go to it. */
    public int sourcePort() {
        return getInt(SOURCE_PORT);
    }

    public int destinationPort() {
        return getInt(DESTINATION_PORT);
    }

    /** Bytes from this header through the ICRC. */
    public int length() {
        return getInt(LENGTH);
    }

    /** Zero when there is none, which is usual. */
    public int checksum() {
        return getInt(CHECKSUM);
    }

    static void write(byte[] bytes, int offset, int sourcePort, int length) {
        SOURCE_PORT.write(bytes, offset, sourcePort);
        DESTINATION_PORT.write(bytes, offset, ROCE_PORT);
        LENGTH.write(bytes, offset, length);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Udp} describes. */
    public static final class Builder extends AbstractBuilder<Udp, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder sourcePort(int value) {
            return set(SOURCE_PORT, value);
        }

        public Builder destinationPort(int value) {
            return set(DESTINATION_PORT, value);
        }

        public Builder length(int value) {
            return set(LENGTH, value);
        }

        public Builder checksum(int value) {
            return set(CHECKSUM, value);
        }

        @Override
        public Udp build() {
            return new Udp(snapshot(), 0);
        }
    }
}
