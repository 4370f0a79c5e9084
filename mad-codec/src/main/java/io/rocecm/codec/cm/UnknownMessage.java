package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Layout;

/** The body of a MAD of another class, or with an attribute that is not known here. */
public final class UnknownMessage extends CmMessage {
    private static final Layout.Builder FIELDS = Layout.builder("UNKNOWN", SIZE);
    public static final Field DATA = FIELDS.bytes("data", 0, 232);
    public static final Layout LAYOUT = FIELDS.build();

    UnknownMessage(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.UNKNOWN;
    }

    public byte[] data() {
        return getBytes(DATA);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link UnknownMessage} describes. */
    public static final class Builder extends AbstractBuilder<UnknownMessage, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        /** Up to 232 bytes, filled with zeros. */
        public Builder data(byte[] value) {
            return set(DATA, value);
        }

        @Override
        public UnknownMessage build() {
            return new UnknownMessage(snapshot(), 0);
        }
    }
}
