package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** The header that every management datagram starts with. */
public final class MadHeader extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 24;

    public static final int MAD_BASE_VERSION = 1;
    public static final int CM_CLASS = 0x07;
    public static final int CM_CLASS_VERSION = 2;
    public static final int METHOD_GET = 0x01;
    public static final int METHOD_SET = 0x02;
    public static final int METHOD_SEND = 0x03;
    public static final int METHOD_GET_RESPONSE = 0x81;

    /** The status of a response to a method that the attribute does not support. */
    public static final int STATUS_UNSUPPORTED = 0x000C;

    private static final Layout.Builder FIELDS = Layout.builder("MAD", SIZE);
    public static final Field BASE_VERSION = FIELDS.bits("baseVersion", 0, 0, 8, Format.DECIMAL);
    public static final Field MANAGEMENT_CLASS = FIELDS.bits("managementClass", 1, 0, 8, Formats.MANAGEMENT_CLASS);
    public static final Field CLASS_VERSION = FIELDS.bits("classVersion", 2, 0, 8, Format.DECIMAL);
    public static final Field METHOD = FIELDS.bits("method", 3, 0, 8, Formats.METHOD);
    public static final Field STATUS = FIELDS.bits("status", 4, 0, 16, Format.HEX);
    public static final Field CLASS_SPECIFIC = FIELDS.bits("classSpecific", 6, 0, 16, Format.HEX);
    public static final Field TRANSACTION_ID = FIELDS.bits("transactionId", 8, 0, 64, Format.HEX);
    public static final Field ATTRIBUTE_ID = FIELDS.bits("attributeId", 16, 0, 16, Formats.ATTRIBUTE);
    public static final Field ATTRIBUTE_MODIFIER = FIELDS.bits("attributeModifier", 20, 0, 32, Format.HEX);
    public static final Layout LAYOUT = FIELDS.build();

    MadHeader(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as the header of a CM message: base version 1, class 7, class version 2, method Send. */
    public static Builder builder() {
        return new Builder(new byte[SIZE])
                .baseVersion(MAD_BASE_VERSION)
                .managementClass(CM_CLASS)
                .classVersion(CM_CLASS_VERSION)
                .method(METHOD_SEND);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<MadHeader> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new MadHeader(copy, 0));
    }

    public int baseVersion() {
        return getInt(BASE_VERSION);
    }

    public int managementClass() {
        return getInt(MANAGEMENT_CLASS);
    }

    public int classVersion() {
        return getInt(CLASS_VERSION);
    }

    /** Send for every CM message but ClassPortInfo, replies too. */
    public int method() {
        return getInt(METHOD);
    }

    public int status() {
        return getInt(STATUS);
    }

    public int classSpecific() {
        return getInt(CLASS_SPECIFIC);
    }

    public long transactionId() {
        return get(TRANSACTION_ID);
    }

    public int attributeId() {
        return getInt(ATTRIBUTE_ID);
    }

    /** Zero, or the options of {@link Ece}. */
    public int attributeModifier() {
        return getInt(ATTRIBUTE_MODIFIER);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link MadHeader} describes. */
    public static final class Builder extends AbstractBuilder<MadHeader, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder baseVersion(int value) {
            return set(BASE_VERSION, value);
        }

        public Builder managementClass(int value) {
            return set(MANAGEMENT_CLASS, value);
        }

        public Builder classVersion(int value) {
            return set(CLASS_VERSION, value);
        }

        public Builder method(int value) {
            return set(METHOD, value);
        }

        public Builder status(int value) {
            return set(STATUS, value);
        }

        public Builder classSpecific(int value) {
            return set(CLASS_SPECIFIC, value);
        }

        public Builder transactionId(long value) {
            return set(TRANSACTION_ID, value);
        }

        public Builder attributeId(int value) {
            return set(ATTRIBUTE_ID, value);
        }

        public Builder attributeModifier(int value) {
            return set(ATTRIBUTE_MODIFIER, value);
        }

        @Override
        public MadHeader build() {
            return new MadHeader(snapshot(), 0);
        }
    }
}
