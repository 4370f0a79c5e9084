package io.rocecm.iwarp.codec;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The body of a Terminate, the last message of a stream that has failed. Immutable, and it keeps the bytes as they came.
 *
 * <p>Soft-iWARP on a little-endian host swaps layer and type, and mirrors the flags. That form is read too, wherever
 * the bytes tell it from the RFC's; see {@link #isMirrored()}.
 */
public final class Terminate {
    private static final int CONTROL_SIZE = 4;
    private static final int HEADERS_AT = CONTROL_SIZE + Short.BYTES;
    private static final int HAS_LENGTH = 0x80;
    private static final int HAS_DDP_HEADER = 0x40;
    private static final int HAS_READ_REQUEST = 0x20;
    private static final int MIRRORED_FLAGS = 0x07;

    private final byte[] body;

    private Terminate(byte[] body) {
        this.body = body;
    }

    /** With nothing attached. */
    public static Terminate of(TerminateCause cause) {
        return new Terminate(control(cause, 0, CONTROL_SIZE).array());
    }

    /** With the length and the headers of the segment at fault, if the cause is one that takes them. */
    public static Terminate of(TerminateCause cause, Segment faulty) {
        if (!cause.concernsASegment()) {
            return of(cause);
        }
        boolean read = ReadRequest.of(faulty).isPresent();
        int attached = read ? faulty.size() : faulty.headerSize();
        return new Terminate(
                control(cause, HAS_LENGTH | HAS_DDP_HEADER | (read ? HAS_READ_REQUEST : 0), HEADERS_AT + attached)
                        .putShort((short) faulty.size())
                        .put(faulty.bytes(), 0, attached)
                        .array());
    }

    /** Empty unless the segment is a Terminate with at least its control word. */
    public static Optional<Terminate> of(Segment segment) {
        return segment.is(RdmapOpcode.TERMINATE) && segment.payloadSize() >= CONTROL_SIZE
                ? Optional.of(new Terminate(segment.payload()))
                : Optional.empty();
    }

    private static ByteBuffer control(TerminateCause cause, int flags, int size) {
        return ByteBuffer.allocate(size)
                .put((byte) (cause.layer() << 4 | cause.type()))
                .put((byte) cause.code())
                .put((byte) flags)
                .put((byte) 0);
    }

    public Segment toSegment() {
        return Segment.message(RdmapOpcode.TERMINATE, 0, 0, body);
    }

    /** True if it has mirrored flags, or names a known error only with layer and type swapped. */
    public boolean isMirrored() {
        if (body[2] != 0) {
            return (body[2] & ~MIRRORED_FLAGS) == 0;
        }
        return TerminateCause.of(highNibble(), lowNibble(), code()).isEmpty()
                && TerminateCause.of(lowNibble(), highNibble(), code()).isPresent();
    }

    public int layer() {
        return isMirrored() ? lowNibble() : highNibble();
    }

    public int type() {
        return isMirrored() ? highNibble() : lowNibble();
    }

    public int code() {
        return Byte.toUnsignedInt(body[1]);
    }

    /** Empty for numbers that no RFC defines. */
    public Optional<TerminateCause> cause() {
        return TerminateCause.of(layer(), type(), code());
    }

    /** The length of the segment at fault. */
    public OptionalInt segmentLength() {
        return has(HAS_LENGTH) && body.length >= HEADERS_AT
                ? OptionalInt.of(Short.toUnsignedInt(ByteBuffer.wrap(body).getShort(CONTROL_SIZE)))
                : OptionalInt.empty();
    }

    /** The segment at fault as far as it is attached: its DDP header, and the body of a Read Request. */
    public Optional<Segment> faultySegment() {
        if (has(HAS_DDP_HEADER)
                && body.length > HEADERS_AT
                && Segment.parse(ByteBuffer.wrap(body).position(HEADERS_AT))
                        instanceof Parsed.Complete<Segment> found) {
            return Optional.of(found.value());
        }
        return Optional.empty();
    }

    private boolean has(int flag) {
        return (body[2] & (isMirrored() ? Integer.reverse(flag) >>> 24 : flag)) != 0;
    }

    private int highNibble() {
        return (body[0] >> 4) & 0xF;
    }

    private int lowNibble() {
        return body[0] & 0xF;
    }

    List<FieldValue> fields() {
        List<FieldValue> fields = new ArrayList<>(List.of(
                FieldValue.number("layer", layer()),
                FieldValue.number("errorType", type()),
                FieldValue.hex("errorCode", code()),
                FieldValue.words("cause", toString()),
                FieldValue.flag("mirrored", isMirrored())));
        segmentLength().ifPresent(length -> fields.add(FieldValue.number("segmentLength", length)));
        faultySegment()
                .ifPresent(faulty -> fields.add(
                        FieldValue.words("faultyHeaders", HexFormat.of().formatHex(faulty.bytes()))));
        return fields;
    }

    /** The cause in words. */
    @Override
    public String toString() {
        return cause().map(TerminateCause::text)
                .orElseGet(() -> String.format(Locale.ROOT, "layer %d, type %d, code 0x%02x", layer(), type(), code()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Terminate that && Arrays.equals(body, that.body);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(body);
    }
}
