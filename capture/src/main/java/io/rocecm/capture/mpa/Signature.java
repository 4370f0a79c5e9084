package io.rocecm.capture.mpa;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.iwarp.codec.FpduReader;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Parsed;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Segment;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Tells MPA from other TCP traffic by its bytes. Nothing here consumes any. */
public final class Signature {
    /** {@code "MPA ID "}: a stream that opens so is meant as MPA, even if the rest of its key is wrong. */
    static final int PREFIX_SIZE = 7;
    /** An FPDU's length and its two control bytes. */
    static final int WORD = 4;
    /** As much of a key as tells a request from a reply. */
    private static final int TELLING_SIZE = 10;

    private static final Framing CHECKED = new Framing(true, false);
    private static final Framing UNCHECKED = new Framing(false, false);

    private Signature() {}

    /** Whether a TCP segment starts with a request, a reply or a whole FPDU. Most others cost four bytes' reading. */
    public static boolean isMpa(Packet packet) {
        if (packet.capturedPayloadLength() < TELLING_SIZE) {
            return false;
        }
        byte[] bytes = packet.bytes();
        int at = packet.offset(Layer.PAYLOAD);
        if (areControlBytes(bytes[at + 2], bytes[at + 3])) {
            return framingOf(TcpSegment.payload(packet)).isPresent();
        }
        return bytes[at] == 'M' && keyOf(TcpSegment.payload(packet)).isPresent();
    }

    static Optional<MpaFrame.Kind> keyOf(ByteBuffer bytes) {
        for (MpaFrame.Kind kind : MpaFrame.Kind.values()) {
            if (bytes.remaining() >= TELLING_SIZE && kind.mayOpen(bytes.slice(bytes.position(), TELLING_SIZE))) {
                return Optional.of(kind);
            }
        }
        return Optional.empty();
    }

    /** Whether bytes that stand at this offset of a stream agree with the prefix. */
    static boolean continuesPrefix(long offset, ByteBuffer bytes) {
        for (int i = 0; offset + i < PREFIX_SIZE && i < bytes.remaining(); i++) {
            if (bytes.get(bytes.position() + i) != MpaFrame.Kind.REQUEST.key().charAt((int) offset + i)) {
                return false;
            }
        }
        return true;
    }

    static boolean mayStartFpdu(ByteBuffer bytes, int at) {
        return at + WORD <= bytes.limit() && areControlBytes(bytes.get(at + 2), bytes.get(at + 3));
    }

    /** Version 1 of DDP and of RDMAP, no reserved bit, and one of the eight opcodes. */
    private static boolean areControlBytes(byte ddp, byte rdmap) {
        return (ddp & 0x3F) == 0x01 && (rdmap & 0xF8) == 0x40;
    }

    /** The framing of the FPDU that the bytes start with: its CRC is right, or is zero and ends where it should. */
    static Optional<Framing> framingOf(ByteBuffer bytes) {
        if (!mayStartFpdu(bytes, bytes.position())) {
            return Optional.empty();
        }
        int end = bytes.position() + UNCHECKED.wireSize(0, Short.toUnsignedInt(bytes.getShort(bytes.position())));
        if (end > bytes.limit()) {
            return Optional.empty();
        }
        boolean unchecked = bytes.getInt(end - WORD) == 0 && (end == bytes.limit() || mayStartFpdu(bytes, end));
        Framing framing = unchecked ? UNCHECKED : CHECKED;
        return new FpduReader(framing).read(bytes.duplicate()) instanceof Parsed.Complete<Segment> whole
                        && isPlausible(whole.value())
                ? Optional.of(framing)
                : Optional.empty();
    }

    static boolean isPlausible(Segment segment) {
        RdmapOpcode opcode = segment.opcode().filter(segment::is).orElse(null);
        return opcode != null
                && segment.ddpVersion() == Segment.VERSION
                && segment.rdmapVersion() == Segment.VERSION
                && (segment.tagged() || segment.queue() == opcode.queue().orElseThrow());
    }
}
