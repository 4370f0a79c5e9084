package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;
import io.rocecm.codec.cm.Gid;

/** The global route header of RoCEv1 and of routed InfiniBand. */
public final class Grh extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 40;

    /** The next header when a BTH follows. */
    public static final int NEXT_BTH = 0x1B;

    private static final Layout.Builder FIELDS = Layout.builder("GRH", SIZE);
    public static final Field VERSION = FIELDS.bits("version", 0, 0, 4, Format.DECIMAL);
    public static final Field TRAFFIC_CLASS = FIELDS.bits("trafficClass", 0, 4, 8, Format.HEX);
    public static final Field FLOW_LABEL = FIELDS.bits("flowLabel", 1, 4, 20, Format.HEX);
    public static final Field PAYLOAD_LENGTH = FIELDS.bits("payloadLength", 4, 0, 16, Format.DECIMAL);
    public static final Field NEXT_HEADER = FIELDS.bits("nextHeader", 6, 0, 8, Format.HEX);
    public static final Field HOP_LIMIT = FIELDS.bits("hopLimit", 7, 0, 8, Format.DECIMAL);
    public static final Field SOURCE_GID = FIELDS.bits("sourceGid", 8, 0, 128, Format.ADDRESS);
    public static final Field DESTINATION_GID = FIELDS.bits("destinationGid", 24, 0, 128, Format.ADDRESS);
    public static final Layout LAYOUT = FIELDS.build();

    Grh(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as a header of version 6 that a BTH follows. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).version(6).nextHeader(NEXT_BTH);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Grh> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Grh(copy, 0));
    }

    public int version() {
        return getInt(VERSION);
    }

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

    public int nextHeader() {
        return getInt(NEXT_HEADER);
    }

    public int hopLimit() {
        return getInt(HOP_LIMIT);
    }

    public Gid sourceGid() {
        return Gid.of(getBytes(SOURCE_GID));
    }

    public Gid destinationGid() {
        return Gid.of(getBytes(DESTINATION_GID));
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Grh} describes. */
    public static final class Builder extends AbstractBuilder<Grh, Builder> {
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

        public Builder nextHeader(int value) {
            return set(NEXT_HEADER, value);
        }

        public Builder hopLimit(int value) {
            return set(HOP_LIMIT, value);
        }

        public Builder sourceGid(Gid value) {
            return set(SOURCE_GID, value.toBytes());
        }

        public Builder destinationGid(Gid value) {
            return set(DESTINATION_GID, value.toBytes());
        }

        @Override
        public Grh build() {
            return new Grh(snapshot(), 0);
        }
    }
}
