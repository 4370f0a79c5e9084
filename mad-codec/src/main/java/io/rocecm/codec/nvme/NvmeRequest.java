package io.rocecm.codec.nvme;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;
import java.nio.ByteOrder;

/** The private data with which an NVMe over Fabrics host asks for a queue. In a REQ it follows the IP CM header. */
public final class NvmeRequest extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 32;

    /** The usual port of a target, in the TCP port space. */
    public static final int PORT = 4420;

    private static final Layout.Builder FIELDS = Layout.builder("NVMe-oF request", SIZE, ByteOrder.LITTLE_ENDIAN);
    public static final Field FORMAT = FIELDS.bits("format", 0, 0, 16, Format.DECIMAL);
    public static final Field QUEUE_ID = FIELDS.bits("queueId", 2, 0, 16, Format.DECIMAL);
    public static final Field HOST_RECEIVE_QUEUE_SIZE = FIELDS.bits("hostReceiveQueueSize", 4, 0, 16, Format.DECIMAL);
    public static final Field HOST_SEND_QUEUE_SIZE = FIELDS.bits("hostSendQueueSize", 6, 0, 16, Format.DECIMAL);
    public static final Field CONTROLLER_ID = FIELDS.bits("controllerId", 8, 0, 16, Format.DECIMAL);
    public static final Layout LAYOUT = FIELDS.build();

    NvmeRequest(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    /**
     * Decodes the start of the application's private data, which is what follows the IP CM header. The format is not
     * examined.
     */
    public static Decoded<NvmeRequest> decode(byte[] privateData) {
        return LAYOUT.decode(privateData, 0, copy -> new NvmeRequest(copy, 0));
    }

    /** The record format; only 0 is defined. */
    public int format() {
        return getInt(FORMAT);
    }

    /** 0 for the admin queue. */
    public int queueId() {
        return getInt(QUEUE_ID);
    }

    public int hostReceiveQueueSize() {
        return getInt(HOST_RECEIVE_QUEUE_SIZE);
    }

    /** One less than the number of entries. */
    public int hostSendQueueSize() {
        return getInt(HOST_SEND_QUEUE_SIZE);
    }

    /** Set for I/O queues by recent hosts, and otherwise 0. */
    public int controllerId() {
        return getInt(CONTROLLER_ID);
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link NvmeRequest} describes. */
    public static final class Builder extends AbstractBuilder<NvmeRequest, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder format(int value) {
            return set(FORMAT, value);
        }

        public Builder queueId(int value) {
            return set(QUEUE_ID, value);
        }

        public Builder hostReceiveQueueSize(int value) {
            return set(HOST_RECEIVE_QUEUE_SIZE, value);
        }

        public Builder hostSendQueueSize(int value) {
            return set(HOST_SEND_QUEUE_SIZE, value);
        }

        public Builder controllerId(int value) {
            return set(CONTROLLER_ID, value);
        }

        @Override
        public NvmeRequest build() {
            return new NvmeRequest(snapshot(), 0);
        }
    }
}
