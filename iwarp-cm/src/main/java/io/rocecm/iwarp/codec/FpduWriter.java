package io.rocecm.iwarp.codec;

import io.rocecm.api.internal.Checks;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Frames the segments of one direction: length, padding, markers and CRC. Not thread-safe. */
public final class FpduWriter {
    private final Framing framing;
    private long offset;

    public FpduWriter(Framing framing) {
        this(framing, 0);
    }

    /** Starts at an FPDU in the middle of a stream. */
    public FpduWriter(Framing framing, long offset) {
        this.framing = framing;
        this.offset = Framing.checkOffset(offset);
    }

    /**
     * The next bytes of the stream.
     *
     * @throws IllegalArgumentException above {@link Framing#MAX_ULPDU}: {@link Segment#split} it first
     */
    public byte[] write(Segment segment) {
        int size = Checks.inRange("the ULPDU's size", segment.size(), 0, Framing.MAX_ULPDU);
        ByteBuffer plain = ByteBuffer.allocate(Framing.padded(size) + Framing.WORD)
                .putShort((short) size)
                .put(segment.bytes())
                .clear();
        ByteBuffer wire = ByteBuffer.allocate(framing.wireSize(offset, size));
        while (plain.hasRemaining()) {
            int toMarker = framing.toNextMarker(offset + wire.position());
            if (toMarker == 0) {
                wire.putInt(framing.pointer(offset, wire.position()));
            } else {
                int count = Math.min(toMarker, plain.remaining());
                wire.put(plain.slice(plain.position(), count));
                plain.position(plain.position() + count);
            }
        }
        if (framing.crc()) {
            int crcAt = wire.capacity() - Framing.WORD;
            wire.putInt(crcAt, crcField(wire.slice(0, crcAt)));
        }
        offset += wire.capacity();
        return wire.array();
    }

    /** As a big-endian read of the wire gives it: the CRC alone is sent with its least significant byte first. */
    static int crcField(ByteBuffer covered) {
        CRC32C crc = new CRC32C();
        crc.update(covered);
        return Integer.reverseBytes((int) crc.getValue());
    }
}
