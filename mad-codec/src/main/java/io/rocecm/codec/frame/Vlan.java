package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** An 802.1Q tag: the four bytes after the type that announces it. */
public final class Vlan extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 4;

    /** Announced an outer tag before 802.1ad did, and some switches still use it. */
    private static final int TYPE_OLD_STACKED = 0x9100;

    private static final Layout.Builder FIELDS = Layout.builder("VLAN", SIZE);
    public static final Field PRIORITY = FIELDS.bits("priority", 0, 0, 3, Format.DECIMAL);
    public static final Field DROP_ELIGIBLE = FIELDS.bits("dropEligible", 0, 3, 1, Format.FLAG);
    public static final Field ID = FIELDS.bits("id", 0, 4, 12, Format.DECIMAL);
    public static final Field ETHER_TYPE = FIELDS.bits("etherType", 2, 0, 16, Format.HEX);
    public static final Layout LAYOUT = FIELDS.build();

    Vlan(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Vlan> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Vlan(copy, 0));
    }

    public int priority() {
        return getInt(PRIORITY);
    }

    public boolean dropEligible() {
        return isSet(DROP_ELIGIBLE);
    }

    public int id() {
        return getInt(ID);
    }

    /** What comes after the tag. */
    public int etherType() {
        return getInt(ETHER_TYPE);
    }

    /** Whether an Ethernet type announces a VLAN tag. */
    public static boolean isTag(int etherType) {
        return etherType == Ethernet.TYPE_VLAN
                || etherType == Ethernet.TYPE_SERVICE_VLAN
                || etherType == TYPE_OLD_STACKED;
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Vlan} describes. */
    public static final class Builder extends AbstractBuilder<Vlan, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder priority(int value) {
            return set(PRIORITY, value);
        }

        public Builder dropEligible(boolean value) {
            return set(DROP_ELIGIBLE, value);
        }

        public Builder id(int value) {
            return set(ID, value);
        }

        public Builder etherType(int value) {
            return set(ETHER_TYPE, value);
        }

        @Override
        public Vlan build() {
            return new Vlan(snapshot(), 0);
        }
    }
}
