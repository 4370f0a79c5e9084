package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.Mac;
import io.rocecm.codec.View;

/** An Ethernet II header. */
public final class Ethernet extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 14;

    public static final int TYPE_IPV4 = 0x0800;
    public static final int TYPE_IPV6 = 0x86DD;
    public static final int TYPE_VLAN = 0x8100;
    public static final int TYPE_SERVICE_VLAN = 0x88A8;
    public static final int TYPE_ROCE_V1 = 0x8915;

    private static final Layout.Builder FIELDS = Layout.builder("Ethernet", SIZE);
    public static final Field DESTINATION = FIELDS.bits("destination", 0, 0, 48, Format.MAC);
    public static final Field SOURCE = FIELDS.bits("source", 6, 0, 48, Format.MAC);
    public static final Field ETHER_TYPE = FIELDS.bits("etherType", 12, 0, 16, Format.HEX);
    public static final Layout LAYOUT = FIELDS.build();

    Ethernet(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Ethernet> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Ethernet(copy, 0));
    }

    public Mac destination() {
        return Mac.of(get(DESTINATION));
    }

    public Mac source() {
        return Mac.of(get(SOURCE));
    }

    /** What comes next, which in a tagged frame is the first VLAN tag. */
    public int etherType() {
        return getInt(ETHER_TYPE);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Ethernet} describes. */
    public static final class Builder extends AbstractBuilder<Ethernet, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder destination(Mac value) {
            return set(DESTINATION, value.toLong());
        }

        public Builder source(Mac value) {
            return set(SOURCE, value.toLong());
        }

        public Builder etherType(int value) {
            return set(ETHER_TYPE, value);
        }

        @Override
        public Ethernet build() {
            return new Ethernet(snapshot(), 0);
        }
    }
}
