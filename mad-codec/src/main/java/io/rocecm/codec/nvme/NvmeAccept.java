package io.rocecm.codec.nvme;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;
import java.nio.ByteOrder;

/** The private data of an NVMe over Fabrics target's REP. */
public final class NvmeAccept extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 32;

    private static final Layout.Builder FIELDS = Layout.builder("NVMe-oF accept", SIZE, ByteOrder.LITTLE_ENDIAN);
    public static final Field FORMAT = FIELDS.bits("format", 0, 0, 16, Format.DECIMAL);
    public static final Field CONTROLLER_RECEIVE_QUEUE_SIZE =
            FIELDS.bits("controllerReceiveQueueSize", 2, 0, 16, Format.DECIMAL);
    public static final Layout LAYOUT = FIELDS.build();

    NvmeAccept(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    /** Decodes the start of a REP's private data. The format is not examined. */
    public static Decoded<NvmeAccept> decode(byte[] privateData) {
        return LAYOUT.decode(privateData, 0, copy -> new NvmeAccept(copy, 0));
    }

    /** The record format; only 0 is defined. */
    public int format() {
        return getInt(FORMAT);
    }

    public int controllerReceiveQueueSize() {
        return getInt(CONTROLLER_RECEIVE_QUEUE_SIZE);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link NvmeAccept} describes. */
    public static final class Builder extends AbstractBuilder<NvmeAccept, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder format(int value) {
            return set(FORMAT, value);
        }

        public Builder controllerReceiveQueueSize(int value) {
            return set(CONTROLLER_RECEIVE_QUEUE_SIZE, value);
        }

        @Override
        public NvmeAccept build() {
            return new NvmeAccept(snapshot(), 0);
        }
    }
}
