package io.rocecm.codec.cm;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** A request for the queue pair behind a datagram service. */
public final class SidrReq extends CmMessage {
    private static final Layout.Builder FIELDS = Layout.builder("SIDR_REQ", SIZE);
    public static final Field REQUEST_ID = FIELDS.bits("requestId", 0, 0, 32, Format.HEX);
    public static final Field PARTITION_KEY = FIELDS.bits("partitionKey", 4, 0, 16, Format.HEX);
    public static final Field SERVICE_ID = FIELDS.bits("serviceId", 8, 0, 64, ServiceId.FORMAT);
    public static final Field PRIVATE_DATA = FIELDS.bytes("privateData", 16, 216);
    public static final Layout LAYOUT = FIELDS.build();

    SidrReq(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts with the default partition. */
    public static Builder builder() {
        return new Builder(new byte[SIZE]).partitionKey(0xFFFF);
    }

    @Override
    public MessageType type() {
        return MessageType.SIDR_REQ;
    }

    public int requestId() {
        return getInt(REQUEST_ID);
    }

    public int partitionKey() {
        return getInt(PARTITION_KEY);
    }

    public long serviceId() {
        return get(SERVICE_ID);
    }

    /** The whole field: private data has no length on the wire. */
    public byte[] privateData() {
        return getBytes(PRIVATE_DATA);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link SidrReq} describes. */
    public static final class Builder extends AbstractBuilder<SidrReq, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder requestId(int value) {
            return set(REQUEST_ID, value);
        }

        public Builder partitionKey(int value) {
            return set(PARTITION_KEY, value);
        }

        public Builder serviceId(long value) {
            return set(SERVICE_ID, value);
        }

        /** Up to 216 bytes, filled with zeros. */
        public Builder privateData(byte[] value) {
            return set(PRIVATE_DATA, value);
        }

        @Override
        public SidrReq build() {
            return new SidrReq(snapshot(), 0);
        }
    }
}
