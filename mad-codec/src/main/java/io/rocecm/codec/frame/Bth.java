package io.rocecm.codec.frame;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;

/** The base transport header, which every packet has. */
public final class Bth extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 12;

    /** The queue pair that sends and receives CM messages. */
    public static final int CM_QP = 1;

    /** Full membership of the default partition, the only one that RoCE has. */
    public static final int DEFAULT_PARTITION_KEY = 0xFFFF;

    private static final Layout.Builder FIELDS = Layout.builder("BTH", SIZE);
    public static final Field OPCODE = FIELDS.bits(
            "opcode", 0, 0, 8, Format.HEX.explained(code -> Opcode.of(code).toString()));
    public static final Field SOLICITED = FIELDS.bits("solicited", 1, 0, 1, Format.FLAG);
    public static final Field MIGRATION_REQUEST = FIELDS.bits("migrationRequest", 1, 1, 1, Format.FLAG);
    public static final Field PAD_COUNT = FIELDS.bits("padCount", 1, 2, 2, Format.DECIMAL);
    public static final Field VERSION = FIELDS.bits("version", 1, 4, 4, Format.DECIMAL);
    public static final Field PARTITION_KEY = FIELDS.bits("partitionKey", 2, 0, 16, Format.HEX);
    public static final Field FECN = FIELDS.bits("fecn", 4, 0, 1, Format.FLAG);
    public static final Field BECN = FIELDS.bits("becn", 4, 1, 1, Format.FLAG);
    public static final Field DESTINATION_QP = FIELDS.bits("destinationQp", 5, 0, 24, Format.DECIMAL);
    public static final Field ACK_REQUEST = FIELDS.bits("ackRequest", 8, 0, 1, Format.FLAG);
    public static final Field PSN = FIELDS.bits("psn", 9, 0, 24, Format.DECIMAL);
    public static final Layout LAYOUT = FIELDS.build();

    Bth(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    /** Starts as the header of a CM message: a UD send to QP 1 in the default partition. */
    public static Builder builder() {
        return new Builder(new byte[SIZE])
                .opcode(Opcode.UD_SEND_ONLY)
                .partitionKey(DEFAULT_PARTITION_KEY)
                .destinationQp(CM_QP);
    }

    /** Decodes a copy of the bytes that start at {@code offset}. It fails only if there are too few. */
    public static Decoded<Bth> decode(byte[] bytes, int offset) {
        return LAYOUT.decode(bytes, offset, copy -> new Bth(copy, 0));
    }

    /** The code; {@link Opcode#of} gives its meaning. */
    public int opcode() {
        return getInt(OPCODE);
    }

    public boolean solicited() {
        return isSet(SOLICITED);
    }

    /** MigReq, which devices without an alternate path send either way. */
    public boolean migrationRequest() {
        return isSet(MIGRATION_REQUEST);
    }

    /** Bytes added after the payload to reach a multiple of four. */
    public int padCount() {
        return getInt(PAD_COUNT);
    }

    public int version() {
        return getInt(VERSION);
    }

    public int partitionKey() {
        return getInt(PARTITION_KEY);
    }

    /** Forward congestion notification. */
    public boolean fecn() {
        return isSet(FECN);
    }

    /** Backward congestion notification. */
    public boolean becn() {
        return isSet(BECN);
    }

    public int destinationQp() {
        return getInt(DESTINATION_QP);
    }

    public boolean ackRequest() {
        return isSet(ACK_REQUEST);
    }

    /** The packet sequence number. */
    public int psn() {
        return getInt(PSN);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link Bth} describes. */
    public static final class Builder extends AbstractBuilder<Bth, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder opcode(int value) {
            return set(OPCODE, value);
        }

        public Builder solicited(boolean value) {
            return set(SOLICITED, value);
        }

        public Builder migrationRequest(boolean value) {
            return set(MIGRATION_REQUEST, value);
        }

        public Builder padCount(int value) {
            return set(PAD_COUNT, value);
        }

        public Builder version(int value) {
            return set(VERSION, value);
        }

        public Builder partitionKey(int value) {
            return set(PARTITION_KEY, value);
        }

        public Builder fecn(boolean value) {
            return set(FECN, value);
        }

        public Builder becn(boolean value) {
            return set(BECN, value);
        }

        public Builder destinationQp(int value) {
            return set(DESTINATION_QP, value);
        }

        public Builder ackRequest(boolean value) {
            return set(ACK_REQUEST, value);
        }

        public Builder psn(int value) {
            return set(PSN, value);
        }

        public Builder opcode(Opcode value) {
            return opcode(value.code());
        }

        @Override
        public Bth build() {
            return new Bth(snapshot(), 0);
        }
    }
}
