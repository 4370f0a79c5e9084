package io.rocecm.iwarp.codec;

import io.rocecm.api.PrivateData;
import io.rocecm.api.internal.Checks;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * An MPA request or reply (RFC 5044 and RFC 6581): the first bytes in each direction of the TCP stream.
 *
 * @param markers the sender wants markers in what it <em>receives</em>
 * @param crc the sender wants CRCs, which are then used both ways
 * @param rejected has a meaning in a reply only
 * @param reserved the flag bits that have no meaning in this revision, kept as they came
 * @param privateData the application's bytes, without the enhanced ones
 */
public record MpaFrame(
        Kind kind,
        boolean markers,
        boolean crc,
        boolean rejected,
        int reserved,
        int revision,
        Optional<EnhancedSetup> enhanced,
        PrivateData privateData) {
    public static final int KEY_SIZE = 16;
    public static final int HEADER_SIZE = 20;
    /** The limit on the length field, which counts the enhanced bytes too. */
    public static final int MAX_PRIVATE_DATA = 512;
    /** The first revision that can be enhanced. */
    public static final int ENHANCED_REVISION = 2;

    private static final int FLAGS_AT = 16;
    private static final int REVISION_AT = 17;
    private static final int LENGTH_AT = 18;
    private static final int MARKERS = 0x80;
    private static final int CRC = 0x40;
    private static final int REJECTED = 0x20;
    private static final int ENHANCED = 0x10;

    /** Which of the two frames. */
    public enum Kind {
        REQUEST("MPA ID Req Frame"),
        REPLY("MPA ID Rep Frame");

        private final String key;

        Kind(String key) {
            this.key = key;
        }

        /** The 16 ASCII characters that open the frame. */
        public String key() {
            return key;
        }

        /** Whether the remaining bytes are this key, or as much of it as there are bytes. It consumes nothing. */
        public boolean mayOpen(ByteBuffer bytes) {
            for (int i = 0; i < Math.min(bytes.remaining(), KEY_SIZE); i++) {
                if (bytes.get(bytes.position() + i) != key.charAt(i)) {
                    return false;
                }
            }
            return true;
        }
    }

    public MpaFrame {
        Checks.inRange("revision", revision, enhanced.isPresent() ? ENHANCED_REVISION : 0, 0xFF);
        Checks.inRange("the reserved flags", reserved, 0, reservedMask(revision));
        Checks.fits(privateData, MAX_PRIVATE_DATA - (enhanced.isPresent() ? EnhancedSetup.SIZE : 0), "this MPA frame");
    }

    /** Revision 2 if it is enhanced, and otherwise 1. */
    public static MpaFrame request(boolean markers, boolean crc, Optional<EnhancedSetup> enhanced, PrivateData data) {
        return new MpaFrame(
                Kind.REQUEST, markers, crc, false, 0, enhanced.isPresent() ? ENHANCED_REVISION : 1, enhanced, data);
    }

    /** A reply that accepts this request, in its revision. */
    public MpaFrame reply(boolean wantMarkers, boolean wantCrc, Optional<EnhancedSetup> answer, PrivateData data) {
        return new MpaFrame(Kind.REPLY, wantMarkers, wantCrc, false, 0, revision, answer, data);
    }

    /** The same frame with the reject flag set. */
    public MpaFrame rejecting() {
        return new MpaFrame(kind, markers, crc, true, reserved, revision, enhanced, privateData);
    }

    /** The size on the wire. */
    public int size() {
        return HEADER_SIZE + (enhanced.isPresent() ? EnhancedSetup.SIZE : 0) + privateData.size();
    }

    public byte[] toBytes() {
        int flags = (markers ? MARKERS : 0)
                | (crc ? CRC : 0)
                | (rejected ? REJECTED : 0)
                | (enhanced.isPresent() ? ENHANCED : 0)
                | reserved;
        ByteBuffer out = ByteBuffer.allocate(size())
                .put(kind.key.getBytes(StandardCharsets.US_ASCII))
                .put((byte) flags)
                .put((byte) revision)
                .putShort((short) (size() - HEADER_SIZE));
        enhanced.ifPresent(words -> out.putInt(words.word()));
        return out.put(privateData.toBytes()).array();
    }

    static int length(ByteBuffer header) {
        return Short.toUnsignedInt(header.getShort(LENGTH_AT));
    }

    static boolean isEnhanced(ByteBuffer header) {
        return (header.get(FLAGS_AT) & ENHANCED & ~reservedMask(revision(header))) != 0;
    }

    /** The lengths have been checked. */
    static MpaFrame of(Kind kind, ByteBuffer frame) {
        int flags = frame.get(FLAGS_AT);
        int revision = revision(frame);
        frame.position(HEADER_SIZE);
        Optional<EnhancedSetup> enhanced =
                isEnhanced(frame) ? Optional.of(EnhancedSetup.of(frame.getInt())) : Optional.empty();
        byte[] data = new byte[frame.remaining()];
        frame.get(data);
        return new MpaFrame(
                kind,
                (flags & MARKERS) != 0,
                (flags & CRC) != 0,
                (flags & REJECTED) != 0,
                flags & reservedMask(revision),
                revision,
                enhanced,
                PrivateData.of(data));
    }

    private static int revision(ByteBuffer header) {
        return Byte.toUnsignedInt(header.get(REVISION_AT));
    }

    private static int reservedMask(int revision) {
        return revision < ENHANCED_REVISION ? 0x1F : 0x0F;
    }

    public List<FieldValue> fields() {
        List<FieldValue> fields = new ArrayList<>(List.of(
                FieldValue.flag("markers", markers),
                FieldValue.flag("crc", crc),
                FieldValue.flag("rejected", rejected),
                FieldValue.flag("enhanced", enhanced.isPresent()),
                FieldValue.hex("reserved", reserved),
                FieldValue.number("revision", revision)));
        enhanced.ifPresent(words -> fields.addAll(words.fields()));
        fields.add(FieldValue.words("privateData", privateData.toString()));
        return List.copyOf(fields);
    }

    @Override
    public String toString() {
        return FieldValue.line(kind == Kind.REQUEST ? "MPA request" : "MPA reply", fields());
    }
}
