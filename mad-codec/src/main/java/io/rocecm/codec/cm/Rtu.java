package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** Ready to use: the answer to a REP, which completes the handshake. */
public final class Rtu extends CmMessage implements ConnectionMessage {
    private static final Layout.Builder FIELDS = Layout.builder("RTU", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field REMOTE_COMM_ID = FIELDS.bits("remoteCommId", 4, 0, 32, Format.HEX);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 8, 224);
    public static final Layout LAYOUT = FIELDS.build();

    Rtu(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.RTU;
    }

    @Override
    public int localCommId() {
        return getInt(LOCAL_COMM_ID);
    }

    @Override
    public int remoteCommId() {
        return getInt(REMOTE_COMM_ID);
    }

    @Override
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Rtu} describes. */
    public static final class Builder extends AbstractBuilder<Rtu, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localCommId(int value) {
            return set(LOCAL_COMM_ID, value);
        }

        public Builder remoteCommId(int value) {
            return set(REMOTE_COMM_ID, value);
        }

        /** Up to 224 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        @Override
        public Rtu build() {
            return new Rtu(snapshot(), 0);
        }
    }
}
