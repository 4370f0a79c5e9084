package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** The datagram extended transport header. */
public final class Deth extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 8;

    /** The well-known Q_Key of QP 1. */
    public static final int CM_QUEUE_KEY = 0x80010000;

    private static final Layout.Builder FIELDS = Layout.builder("DETH", SIZE);
    public static final Field QUEUE_KEY = FIELDS.bits("queueKey", 0, 0, 32, Format.HEX);
    public static final Field SOURCE_QP = FIELDS.bits("sourceQp", 5, 0, 24, Format.DECIMAL);
    public static final Layout LAYOUT = FIELDS.build();

    Deth(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as the header of a CM message: from QP 1, with its Q_Key. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).queueKey(CM_QUEUE_KEY).sourceQp(Bth.CM_QP);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Deth> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Deth(copy, 0));
    }

    public int queueKey() {
        return getInt(QUEUE_KEY);
    }

    public int sourceQp() {
        return getInt(SOURCE_QP);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Deth} describes. */
    public static final class Builder extends AbstractBuilder<Deth, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder queueKey(int value) {
            return set(QUEUE_KEY, value);
        }

        public Builder sourceQp(int value) {
            return set(SOURCE_QP, value);
        }

        @Override
        public Deth build() {
            return new Deth(snapshot(), 0);
        }
    }
}
