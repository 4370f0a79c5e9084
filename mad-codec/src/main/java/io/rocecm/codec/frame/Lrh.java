package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** The local route header that starts a native InfiniBand packet. */
public final class Lrh extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 8;

    public static final int NEXT_BTH = 2;
    public static final int NEXT_GRH = 3;

    private static final Layout.Builder FIELDS = Layout.builder("LRH", SIZE);
    public static final Field VIRTUAL_LANE = FIELDS.bits("virtualLane", 0, 0, 4, Format.DECIMAL);
    public static final Field VERSION = FIELDS.bits("version", 0, 4, 4, Format.DECIMAL);
    public static final Field SERVICE_LEVEL = FIELDS.bits("serviceLevel", 1, 0, 4, Format.DECIMAL);
    public static final Field NEXT_HEADER =
            FIELDS.bits("nextHeader", 1, 6, 2, Format.names("raw", "IPv6", "BTH", "GRH"));
    public static final Field DESTINATION_LID = FIELDS.bits("destinationLid", 2, 0, 16, Format.DECIMAL);
    public static final Field PACKET_LENGTH =
            FIELDS.bits("packetLength", 4, 5, 11, Format.DECIMAL.explained(words -> words * 4 + " bytes"));
    public static final Field SOURCE_LID = FIELDS.bits("sourceLid", 6, 0, 16, Format.DECIMAL);
    public static final Layout LAYOUT = FIELDS.build();

    Lrh(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as a header that a BTH follows. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).nextHeader(NEXT_BTH);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Lrh> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Lrh(copy, 0));
    }

    public int virtualLane() {
        return getInt(VIRTUAL_LANE);
    }

    public int version() {
        return getInt(VERSION);
    }

    public int serviceLevel() {
        return getInt(SERVICE_LEVEL);
    }

    public int nextHeader() {
        return getInt(NEXT_HEADER);
    }

    public int destinationLid() {
        return getInt(DESTINATION_LID);
    }

    /** In four-byte words, from this header through the ICRC. */
    public int packetLength() {
        return getInt(PACKET_LENGTH);
    }

    public int sourceLid() {
        return getInt(SOURCE_LID);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Lrh} describes. */
    public static final class Builder extends AbstractBuilder<Lrh, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder virtualLane(int value) {
            return set(VIRTUAL_LANE, value);
        }

        public Builder version(int value) {
            return set(VERSION, value);
        }

        public Builder serviceLevel(int value) {
            return set(SERVICE_LEVEL, value);
        }

        public Builder nextHeader(int value) {
            return set(NEXT_HEADER, value);
        }

        public Builder destinationLid(int value) {
            return set(DESTINATION_LID, value);
        }

        public Builder packetLength(int value) {
            return set(PACKET_LENGTH, value);
        }

        public Builder sourceLid(int value) {
            return set(SOURCE_LID, value);
        }

        @Override
        public Lrh build() {
            return new Lrh(snapshot(), 0);
        }
    }
}
