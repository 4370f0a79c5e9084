package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** The reply to a SIDR_REQ. */
public final class SidrRep extends CmMessage {
    private static final Layout.Builder FIELDS = Layout.builder("SIDR_REP", SIZE);
    public static final Field REQUEST_ID = FIELDS.bits("requestId", 0, 0, 32, Format.HEX);
    public static final Field STATUS =
            FIELDS.bits("status", 4, 0, 8, Format.DECIMAL.explained(code -> new SidrStatus(code).text()));
    public static final Field ADDITIONAL_INFO_LENGTH = FIELDS.bits("additionalInfoLength", 5, 0, 8, Format.DECIMAL);
    public static final Field VENDOR_ID_HIGH = FIELDS.bits("vendorIdHigh", 6, 0, 16, Format.HEX);
    public static final Field QPN = FIELDS.bits("qpn", 8, 0, 24, Format.DECIMAL);
    public static final Field VENDOR_ID_LOW = FIELDS.bits("vendorIdLow", 11, 0, 8, Format.HEX);
    public static final Field SERVICE_ID = FIELDS.bits("serviceId", 12, 0, 64, ServiceId.FORMAT);
    public static final Field QUEUE_KEY = FIELDS.bits("queueKey", 20, 0, 32, Format.HEX);
    public static final Field ADDITIONAL_INFO = FIELDS.bytes("additionalInfo", 24, 72);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 96, 136);
    public static final Layout LAYOUT = FIELDS.build();

    SidrRep(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    @Override
    public MessageType type() {
        return MessageType.SIDR_REP;
    }

    public int requestId() {
        return getInt(REQUEST_ID);
    }

    public SidrStatus status() {
        return new SidrStatus(getInt(STATUS));
    }

    public int qpn() {
        return getInt(QPN);
    }

    public long serviceId() {
        return get(SERVICE_ID);
    }

    public int queueKey() {
        return getInt(QUEUE_KEY);
    }

    /** For a redirect, a ClassPortInfo. As many bytes as the message states, and at most 72. */
    public byte[] additionalInfo() {
        return getCounted(ADDITIONAL_INFO, ADDITIONAL_INFO_LENGTH);
    }

    /** The whole field: private data has no length on the wire. */
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    /** The vendor of {@link Ece}, or 0, gathered from its two parts. */
    public int vendorId() {
        return (getInt(VENDOR_ID_HIGH) << 8) | getInt(VENDOR_ID_LOW);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link SidrRep} describes. */
    public static final class Builder extends AbstractBuilder<SidrRep, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder requestId(int value) {
            return set(REQUEST_ID, value);
        }

        public Builder status(SidrStatus value) {
            return set(STATUS, value.code());
        }

        public Builder qpn(int value) {
            return set(QPN, value);
        }

        public Builder serviceId(long value) {
            return set(SERVICE_ID, value);
        }

        public Builder queueKey(int value) {
            return set(QUEUE_KEY, value);
        }

        /** Up to 72 bytes. Sets their length too. */
        public Builder additionalInfo(byte[] value) {
            return set(ADDITIONAL_INFO, value).set(ADDITIONAL_INFO_LENGTH, value.length);
        }

        /** Up to 136 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        public Builder vendorId(int value) {
            Ece.checkVendorId(value);
            return set(VENDOR_ID_HIGH, value >> 8).set(VENDOR_ID_LOW, value & 0xFF);
        }

        @Override
        public SidrRep build() {
            return new SidrRep(snapshot(), 0);
        }
    }
}
