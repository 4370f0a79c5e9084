package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** The RDMA extended transport header: the remote memory that a READ or WRITE uses. */
public final class Reth extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 16;

    private static final Layout.Builder FIELDS = Layout.builder("RETH", SIZE);
    public static final Field VIRTUAL_ADDRESS = FIELDS.bits("virtualAddress", 0, 0, 64, Format.HEX);
    public static final Field REMOTE_KEY = FIELDS.bits("remoteKey", 8, 0, 32, Format.HEX);
    public static final Field LENGTH = FIELDS.bits("length", 12, 0, 32, Format.DECIMAL);
    public static final Layout LAYOUT = FIELDS.build();

    Reth(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Reth> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Reth(copy, 0));
    }

    public long virtualAddress() {
        return get(VIRTUAL_ADDRESS);
    }

    public int remoteKey() {
        return getInt(REMOTE_KEY);
    }

    /** Bytes in the whole transfer, unsigned. */
    public int length() {
        return getInt(LENGTH);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Reth} describes. */
    public static final class Builder extends AbstractBuilder<Reth, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder virtualAddress(long value) {
            return set(VIRTUAL_ADDRESS, value);
        }

        public Builder remoteKey(int value) {
            return set(REMOTE_KEY, value);
        }

        public Builder length(int value) {
            return set(LENGTH, value);
        }

        @Override
        public Reth build() {
            return new Reth(snapshot(), 0);
        }
    }
}
