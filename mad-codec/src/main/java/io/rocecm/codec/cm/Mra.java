package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** Message receipt acknowledgement: the message arrived, and its answer will take longer. */
public final class Mra extends CmMessage implements ConnectionMessage {
    private static final Layout.Builder FIELDS = Layout.builder("MRA", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field REMOTE_COMM_ID = FIELDS.bits("remoteCommId", 4, 0, 32, Format.HEX);
    public static final Field SUBJECT = FIELDS.bits("subject", 8, 0, 2, Format.names("REQ", "REP", "LAP"));
    public static final Field SERVICE_TIMEOUT = FIELDS.bits("serviceTimeout", 9, 0, 5, Timeouts.FORMAT);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 10, 222);
    public static final Layout LAYOUT = FIELDS.build();

    Mra(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.MRA;
    }

    @Override
    public int localCommId() {
        return getInt(LOCAL_COMM_ID);
    }

    @Override
    public int remoteCommId() {
        return getInt(REMOTE_COMM_ID);
    }

    public Subject subject() {
        return Subject.of(getInt(SUBJECT));
    }

    /** How much longer to wait, as an exponent of {@link Timeouts}. */
    public int serviceTimeout() {
        return getInt(SERVICE_TIMEOUT);
    }

    @Override
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Mra} describes. */
    public static final class Builder extends AbstractBuilder<Mra, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localCommId(int value) {
            return set(LOCAL_COMM_ID, value);
        }

        public Builder remoteCommId(int value) {
            return set(REMOTE_COMM_ID, value);
        }

        public Builder subject(Subject value) {
            return set(SUBJECT, value.code());
        }

        public Builder serviceTimeout(int value) {
            return set(SERVICE_TIMEOUT, value);
        }

        /** Up to 222 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        @Override
        public Mra build() {
            return new Mra(snapshot(), 0);
        }
    }
}
