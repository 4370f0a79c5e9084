package io.rocecm.iwarp.codec;

/**
 * How the FPDUs of one direction are framed. Offsets count from the first byte behind that direction's request or reply.
 *
 * @param crc whether the CRC field is filled in and checked; it is there either way
 * @param markers whether a marker stands at every 512th byte
 */
public record Framing(boolean crc, boolean markers) {
    /** The longest ULPDU that RFC 5044 allows. */
    public static final int MAX_ULPDU = 64_768;

    static final int LENGTH_SIZE = 2;
    /** The size of a marker and of the CRC, and what an FPDU is padded to. */
    static final int WORD = 4;

    private static final int MARKER_SPACING = 512;

    /** The size on the wire of an FPDU that starts at this offset, with its markers. */
    public int wireSize(long offset, int ulpduSize) {
        int plain = padded(ulpduSize) + WORD;
        int beforeMarker = toNextMarker(offset);
        return plain <= beforeMarker
                ? plain
                : plain + WORD * (1 + (plain - beforeMarker - 1) / (MARKER_SPACING - WORD));
    }

    /** The length field, the ULPDU and the padding. */
    static int padded(int ulpduSize) {
        return (LENGTH_SIZE + ulpduSize + WORD - 1) & -WORD;
    }

    int toNextMarker(long offset) {
        return markers ? Math.floorMod(-offset, MARKER_SPACING) : Integer.MAX_VALUE;
    }

    /** Where the length field stands in an FPDU: behind the marker, if one opens it. */
    int lengthAt(long offset) {
        return toNextMarker(offset) == 0 ? WORD : 0;
    }

    /** What the marker at this place in an FPDU holds: its distance from the length field. */
    int pointer(long offset, int markerAt) {
        return Math.max(0, markerAt - lengthAt(offset));
    }

    static long checkOffset(long offset) {
        if (offset < 0 || offset % WORD != 0) {
            throw new IllegalArgumentException("an FPDU starts at a multiple of 4, not at offset " + offset);
        }
        return offset;
    }
}
