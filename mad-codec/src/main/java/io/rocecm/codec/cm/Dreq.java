package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** A request to disconnect. */
public final class Dreq extends CmMessage implements ConnectionMessage {
    private static final Layout.Builder FIELDS = Layout.builder("DREQ", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field REMOTE_COMM_ID = FIELDS.bits("remoteCommId", 4, 0, 32, Format.HEX);
    public static final Field REMOTE_QPN = FIELDS.bits("remoteQpn", 8, 0, 24, Format.DECIMAL);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 12, 220);
    public static final Layout LAYOUT = FIELDS.build();

    Dreq(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.DREQ;
    }

    @Override
    public int localCommId() {
        return getInt(LOCAL_COMM_ID);
    }

    @Override
    public int remoteCommId() {
        return getInt(REMOTE_COMM_ID);
    }

    /** The QPN of the side that receives the DREQ. */
    public int remoteQpn() {
        return getInt(REMOTE_QPN);
    }

    @Override
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Dreq} describes. */
    public static final class Builder extends AbstractBuilder<Dreq, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localCommId(int value) {
            return set(LOCAL_COMM_ID, value);
        }

        public Builder remoteCommId(int value) {
            return set(REMOTE_COMM_ID, value);
        }

        public Builder remoteQpn(int value) {
            return set(REMOTE_QPN, value);
        }

        /** Up to 220 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        @Override
        public Dreq build() {
            return new Dreq(snapshot(), 0);
        }
    }
}
