package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** The reply to a LAP. */
public final class Apr extends CmMessage implements ConnectionMessage {
    private static final Layout.Builder FIELDS = Layout.builder("APR", SIZE);
    public static final Field LOCAL_COMM_ID = FIELDS.bits("localCommId", 0, 0, 32, Format.HEX);
    public static final Field REMOTE_COMM_ID = FIELDS.bits("remoteCommId", 4, 0, 32, Format.HEX);
    public static final Field ADDITIONAL_INFO_LENGTH = FIELDS.bits("additionalInfoLength", 8, 0, 8, Format.DECIMAL);
    public static final Field STATUS =
            FIELDS.bits("status", 9, 0, 8, Format.DECIMAL.explained(code -> new AprStatus(code).text()));
    public static final Field ADDITIONAL_INFO = FIELDS.bytes("additionalInfo", 12, 72);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 84, 148);
    public static final Layout LAYOUT = FIELDS.build();

    Apr(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.APR;
    }

    @Override
    public int localCommId() {
        return getInt(LOCAL_COMM_ID);
    }

    @Override
    public int remoteCommId() {
        return getInt(REMOTE_COMM_ID);
    }

    public AprStatus status() {
        return new AprStatus(getInt(STATUS));
    }

    /** A value that would be accepted. As many bytes as the message states, and at most 72. */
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

    /** Sets the fields that {@link Apr} describes. */
    public static final class Builder extends AbstractBuilder<Apr, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder localCommId(int value) {
            return set(LOCAL_COMM_ID, value);
        }

        public Builder remoteCommId(int value) {
            return set(REMOTE_COMM_ID, value);
        }

        public Builder status(AprStatus value) {
            return set(STATUS, value.code());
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
        public Apr build() {
            return new Apr(snapshot(), 0);
        }
    }
}
