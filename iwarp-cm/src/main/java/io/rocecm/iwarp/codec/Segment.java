package io.rocecm.iwarp.codec;

import io.rocecm.api.internal.Checks;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One DDP segment with its RDMAP header, which is what an FPDU carries. Immutable. 32-bit and 64-bit fields are
 * unsigned. Asking a tagged segment for an untagged one's field, or the reverse, is an {@link IllegalStateException}.
 */
public final class Segment {
    public static final int TAGGED_HEADER_SIZE = 14;
    public static final int UNTAGGED_HEADER_SIZE = 18;
    /** Of both DDP and RDMAP. */
    public static final int VERSION = 1;

    private static final int TAGGED = 0x80;
    private static final int LAST = 0x40;
    private static final int RDMAP_VERSION_SHIFT = 6;
    private static final int STAG_AT = 2;
    private static final int TAGGED_OFFSET_AT = 6;
    private static final int QUEUE_AT = 6;
    private static final int MSN_AT = 10;
    private static final int MESSAGE_OFFSET_AT = 14;

    private final ByteBuffer bytes;

    private Segment(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Copies all remaining bytes, and consumes none. Only the length is checked: {@link SegmentOrder} does the rest. */
    public static Parsed<Segment> parse(ByteBuffer ulpdu) {
        byte[] copy = new byte[ulpdu.remaining()];
        ulpdu.get(ulpdu.position(), copy);
        return copy.length == 0 || copy.length < headerSize(copy[0])
                ? new Parsed.Malformed<>(
                        Parsed.Fault.BAD_LENGTH, "a ULPDU of " + copy.length + " bytes is too short for its DDP header")
                : new Parsed.Complete<>(new Segment(ByteBuffer.wrap(copy)));
    }

    public static Segment send(byte[] payload) {
        return message(RdmapOpcode.SEND, 0, 0, payload);
    }

    public static Segment write(int stag, long taggedOffset, byte[] payload) {
        return message(RdmapOpcode.WRITE, stag, taggedOffset, payload);
    }

    /**
     * A whole message in one segment, of any size. An untagged one has MSN 1.
     *
     * @param stag where a tagged message goes, or what a Send invalidates; otherwise 0
     * @param taggedOffset ignored unless the opcode is tagged
     */
    public static Segment message(RdmapOpcode opcode, int stag, long taggedOffset, byte[] payload) {
        int control = LAST | VERSION | (opcode.queue().isEmpty() ? TAGGED : 0);
        ByteBuffer out = ByteBuffer.allocate(headerSize(control) + payload.length)
                .put((byte) control)
                .put((byte) (VERSION << RDMAP_VERSION_SHIFT | opcode.code()))
                .putInt(stag);
        opcode.queue().ifPresentOrElse(queue -> out.putInt(queue).putInt(1).putInt(0), () -> out.putLong(taggedOffset));
        return new Segment(out.put(payload));
    }

    static int headerSize(int control) {
        return (control & TAGGED) != 0 ? TAGGED_HEADER_SIZE : UNTAGGED_HEADER_SIZE;
    }

    public boolean tagged() {
        return (bytes.get(0) & TAGGED) != 0;
    }

    /** Whether it ends its message. */
    public boolean last() {
        return (bytes.get(0) & LAST) != 0;
    }

    public int ddpVersion() {
        return bytes.get(0) & 3;
    }

    public int rdmapVersion() {
        return Byte.toUnsignedInt(bytes.get(1)) >> RDMAP_VERSION_SHIFT;
    }

    public int opcodeNumber() {
        return bytes.get(1) & 0xF;
    }

    /** Empty for a number that neither RFC 5040 nor RFC 7306 defines. */
    public Optional<RdmapOpcode> opcode() {
        return RdmapOpcode.of(opcodeNumber());
    }

    /** Whether it has this opcode, and is tagged exactly if that should be. */
    public boolean is(RdmapOpcode opcode) {
        return opcodeNumber() == opcode.code() && tagged() == opcode.queue().isEmpty();
    }

    /** The buffer that a tagged segment goes to, or the STag that an untagged one invalidates. */
    public int stag() {
        return bytes.getInt(STAG_AT);
    }

    public long taggedOffset() {
        return header(true).getLong(TAGGED_OFFSET_AT);
    }

    public int queue() {
        return header(false).getInt(QUEUE_AT);
    }

    /** The message's number on its queue, from 1. */
    public int msn() {
        return header(false).getInt(MSN_AT);
    }

    public int messageOffset() {
        return header(false).getInt(MESSAGE_OFFSET_AT);
    }

    private ByteBuffer header(boolean ofTagged) {
        if (tagged() != ofTagged) {
            throw new IllegalStateException((ofTagged ? "an untagged" : "a tagged") + " segment has no such field");
        }
        return bytes;
    }

    public int headerSize() {
        return headerSize(bytes.get(0));
    }

    public int payloadSize() {
        return size() - headerSize();
    }

    /** Header and payload: the length of the ULPDU. */
    public int size() {
        return bytes.capacity();
    }

    /** A copy of the bytes behind the DDP header. */
    public byte[] payload() {
        return Arrays.copyOfRange(bytes(), headerSize(), size());
    }

    public byte[] toBytes() {
        return bytes().clone();
    }

    @SuppressWarnings("ByteBufferBackingArray") // Every buffer here wraps a whole array of its own.
    byte[] bytes() {
        return bytes.array();
    }

    public Segment withMsn(int msn) {
        return msn == msn() ? this : new Segment(ByteBuffer.wrap(toBytes()).putInt(MSN_AT, msn));
    }

    /** Cuts it into segments of at most {@code maxSize} bytes, headers included, with their offsets and last flags. */
    public List<Segment> split(int maxSize) {
        int header = headerSize();
        int room = Checks.inRange("the segment size", maxSize, header + 1, Integer.MAX_VALUE) - header;
        if (size() <= maxSize) {
            return List.of(this);
        }
        List<Segment> parts = new ArrayList<>();
        for (int done = 0; done < payloadSize(); ) {
            int count = Math.min(room, payloadSize() - done);
            ByteBuffer part =
                    ByteBuffer.allocate(header + count).put(bytes(), 0, header).put(bytes(), header + done, count);
            if (tagged()) {
                part.putLong(TAGGED_OFFSET_AT, taggedOffset() + done);
            } else {
                part.putInt(MESSAGE_OFFSET_AT, messageOffset() + done);
            }
            done += count;
            if (done < payloadSize()) {
                part.put(0, (byte) (part.get(0) & ~LAST));
            }
            parts.add(new Segment(part));
        }
        return List.copyOf(parts);
    }

    /** The opcode in words, such as {@code Read Request}. */
    public String title() {
        return opcode().map(RdmapOpcode::toString).orElseGet(() -> "opcode " + opcodeNumber());
    }

    /** The headers' fields, and those of a Read Request or a Terminate. Other payload is only counted. */
    public List<FieldValue> fields() {
        List<FieldValue> fields = new ArrayList<>(List.of(
                FieldValue.flag("tagged", tagged()),
                FieldValue.flag("last", last()),
                FieldValue.number("ddpVersion", ddpVersion()),
                FieldValue.number("rdmapVersion", rdmapVersion()),
                FieldValue.number("opcode", opcodeNumber()),
                FieldValue.hex(tagged() ? "stag" : "invalidateStag", stag())));
        if (tagged()) {
            fields.add(FieldValue.address("taggedOffset", taggedOffset()));
        } else {
            fields.add(FieldValue.number("queue", queue()));
            fields.add(FieldValue.number("msn", msn()));
            fields.add(FieldValue.number("messageOffset", messageOffset()));
        }
        fields.add(FieldValue.number("payloadSize", payloadSize()));
        ReadRequest.of(this).ifPresent(read -> fields.addAll(read.fields()));
        Terminate.of(this).ifPresent(terminate -> fields.addAll(terminate.fields()));
        return List.copyOf(fields);
    }

    @Override
    public String toString() {
        return FieldValue.line(title(), fields());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Segment that && Arrays.equals(bytes(), that.bytes());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes());
    }
}
