package io.rocecm.codec.nvme;

import io.rocecm.codec.AbstractBuilder;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.View;
import java.nio.ByteOrder;

/** The private data of an NVMe over Fabrics target's REJ, whose reason is 28. */
public final class NvmeReject extends View {
    /** Bytes on the wire. */
    public static final int SIZE = 4;

    private static final Layout.Builder FIELDS = Layout.builder("NVMe-oF reject", SIZE, ByteOrder.LITTLE_ENDIAN);
    public static final Field FORMAT = FIELDS.bits("format", 0, 0, 16, Format.DECIMAL);
    public static final Field STATUS =
            FIELDS.bits("status", 2, 0, 16, Format.DECIMAL.explained(code -> new NvmeStatus(code).text()));
    public static final Layout LAYOUT = FIELDS.build();

    NvmeReject(byte[] bytes, int offset) {
        super(LAYOUT, bytes, offset);
    }

    public static Builder builder() {
        return new Builder(new byte[SIZE]);
    }

    /** Decodes the start of a REJ's private data. The format is not examined. */
    public static Decoded<NvmeReject> decode(byte[] privateData) {
        return LAYOUT.decode(privateData, 0, copy -> new NvmeReject(copy, 0));
    }

    /** The record format; only 0 is defined. */
    public int format() {
        return getInt(FORMAT);
    }

    public NvmeStatus status() {
        return new NvmeStatus(getInt(STATUS));
    }

    @Override
    public Builder toBuilder() {
        return new Builder(toBytes());
    }

    /** Sets the fields that {@link NvmeReject} describes. */
    public static final class Builder extends AbstractBuilder<NvmeReject, Builder> {
        private Builder(byte[] bytes) {
            super(LAYOUT, bytes);
        }

        public Builder format(int value) {
            return set(FORMAT, value);
        }

        public Builder status(NvmeStatus value) {
            return set(STATUS, value.code());
        }

        @Override
        public NvmeReject build() {
            return new NvmeReject(snapshot(), 0);
        }
    }
}
