package io.rocecm.iwarp.codec;

import io.rocecm.iwarp.codec.Parsed.Fault;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Locale;

/**
 * Reads the FPDUs of one direction from a stream that may be cut anywhere. It holds at most one. Not thread-safe.
 *
 * <p>A connection must stop at the first malformed FPDU. An analyser may read on unless {@link #isLost()}.
 */
public final class FpduReader {
    /** Soft-iWARP fills a whole TCP segment, which on loopback is a little more than the RFC allows. */
    private static final int MAX_ULPDU_IN_A_TCP_SEGMENT = 65_535 - 40 - 6;
    /** A marker's upper half is reserved, and its two lowest bits are to be ignored. */
    private static final int POINTER_MASK = 0xFFFC;

    private final Framing framing;
    private final Gatherer fpdu = new Gatherer();
    private long offset;
    private boolean lost;

    public FpduReader(Framing framing) {
        this(framing, 0);
    }

    /** Starts at an FPDU in the middle of a stream. */
    public FpduReader(Framing framing, long offset) {
        this.framing = framing;
        this.offset = Framing.checkOffset(offset);
    }

    /** Consumes bytes up to the end of one FPDU at most, so call it again while any remain. */
    public Parsed<Segment> read(ByteBuffer input) {
        int lengthAt = framing.lengthAt(offset);
        if (!fpdu.fill(input, lengthAt + Framing.LENGTH_SIZE)) {
            return new Parsed.Incomplete<>();
        }
        ByteBuffer start = fpdu.view();
        if (lengthAt > 0 && pointerAt(start, 0) != 0) {
            lost = true;
            return badMarker(start, offset, 0);
        }
        int size = Short.toUnsignedInt(start.getShort(lengthAt));
        if (size > (framing.markers() ? Framing.MAX_ULPDU : MAX_ULPDU_IN_A_TCP_SEGMENT)) {
            lost = true;
            return new Parsed.Malformed<>(
                    Fault.BAD_LENGTH,
                    "the FPDU at offset " + offset + " claims " + size + " bytes, but the limit is "
                            + Framing.MAX_ULPDU);
        }
        int wireSize = framing.wireSize(offset, size);
        if (!fpdu.fill(input, wireSize)) {
            return new Parsed.Incomplete<>();
        }
        offset += wireSize;
        return unframe(fpdu.take(), offset - wireSize, size);
    }

    /** Where in the stream the FPDU starts that is being read, or is read next. */
    public long offset() {
        return offset;
    }

    /** How many bytes of an unfinished FPDU it holds. */
    public int pending() {
        return fpdu.size();
    }

    /** Whether a fault hides where the next FPDU starts. Then {@link #read} repeats that fault and consumes nothing. */
    public boolean isLost() {
        return lost;
    }

    private Parsed<Segment> unframe(ByteBuffer wire, long start, int size) {
        int crcAt = wire.limit() - Framing.WORD;
        int found = wire.getInt(crcAt);
        int right = framing.crc() ? FpduWriter.crcField(wire.slice(0, crcAt)) : found;
        if (found != right) {
            return new Parsed.Malformed<>(
                    Fault.BAD_CRC,
                    String.format(
                            Locale.ROOT,
                            "the FPDU at offset %d ends in CRC bytes %08x, not %08x%s",
                            start,
                            found,
                            right,
                            found == 0
                                    ? ": it was not filled in"
                                    : found == Integer.reverseBytes(right) ? ": its bytes are swapped" : ""));
        }
        ByteBuffer plain = wire;
        if (framing.markers()) {
            plain = ByteBuffer.allocate(crcAt);
            for (int at = 0; at < crcAt; at += Framing.WORD) {
                if (framing.toNextMarker(start + at) != 0) {
                    plain.putInt(wire.getInt(at));
                } else if (pointerAt(wire, at) != framing.pointer(start, at)) {
                    return badMarker(wire, start, at);
                }
            }
        }
        return Segment.parse(plain.slice(Framing.LENGTH_SIZE, size));
    }

    private static int pointerAt(ByteBuffer wire, int at) {
        return wire.getInt(at) & POINTER_MASK;
    }

    private Parsed<Segment> badMarker(ByteBuffer wire, long start, int at) {
        if (wire.getShort(at) != 0) {
            String found = HexFormat.of().toHexDigits(wire.getInt(at));
            return new Parsed.Malformed<>(
                    Fault.BAD_MARKER,
                    "a marker is due at offset " + (start + at) + ", but the bytes there are " + found);
        }
        return new Parsed.Malformed<>(
                Fault.BAD_MARKER,
                "the marker at offset " + (start + at) + " holds " + pointerAt(wire, at) + ", not "
                        + framing.pointer(start, at));
    }
}
