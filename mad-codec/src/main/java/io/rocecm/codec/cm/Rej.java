package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** A refusal of a REQ or a REP, or the end of an attempt to connect. */
public final class Rej extends CmMessage implements ConnectionMessage {
    private static final Layout.Builder FIELDS = Layout.builder("REJ", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field REMOTE_COMM_ID = FIELDS.bits("remoteCommId", 4, 0, 32, Format.HEX);
    public static final Field SUBJECT = FIELDS.bits("subject", 8, 0, 2, Format.names("REQ", "REP", "other"));
    public static final Field ADDITIONAL_INFO_LENGTH = FIELDS.bits("additionalInfoLength", 9, 0, 7, Format.DECIMAL);
    public static final Field REASON =
            FIELDS.bits("reason", 10, 0, 16, Format.DECIMAL.explained(code -> new RejectReason(code).text()));
    public static final Field ADDITIONAL_INFO = FIELDS.bytes("additionalInfo", 12, 72);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 84, 148);
    public static final Layout LAYOUT = FIELDS.build();

    Rej(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.REJ;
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

    public RejectReason reason() {
        return new RejectReason(getInt(REASON));
    }

    /**
     * Often a value that would be accepted; for a timeout, the sender's CA GUID. As many bytes as the message states,
     * and at most 72.
     */
    public byte[] additionalInfo() {
        return getCounted(ADDITIONAL_INFO, ADDITIONAL_INFO_LENGTH);
    }

    @Override
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Rej} describes. */
    public static final class Builder extends AbstractBuilder<Rej, Builder> {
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

        public Builder reason(RejectReason value) {
            return set(REASON, value.code());
        }

        /** Up to 72 bytes. Sets their length too. */
        public Builder additionalInfo(byte[] value) {
            return set(ADDITIONAL_INFO, value).set(ADDITIONAL_INFO_LENGTH, value.length);
        }

        /** Up to 148 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        @Override
        public Rej build() {
            return new Rej(snapshot(), 0);
        }
    }
}
