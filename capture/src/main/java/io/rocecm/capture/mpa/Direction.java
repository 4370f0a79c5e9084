package io.rocecm.capture.mpa;

import io.rocecm.capture.mpa.Event.Gap;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.MpaFrameReader;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Parsed;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What one end of a {@link Session} sends: its request or reply, and then FPDUs. */
public final class Direction {
    /** Enough of a request or reply for all but its private data. */
    private static final int TERMS_SIZE = MpaFrame.HEADER_SIZE + EnhancedSetup.SIZE;

    private enum Stage {
        HANDSHAKE,
        FPDUS,
        /** It is not MPA, or its start was malformed. */
        UNREADABLE
    }

    private final Session session;
    private final boolean fromClient;
    private final MpaFrameReader frameReader;
    private Stage stage = Stage.HANDSHAKE;
    private @Nullable Reassembler reassembler;
    private @Nullable MpaFrame frame;
    private @Nullable Fpdus fpdus;
    /** Whether it is known where the first FPDU starts. */
    private boolean aligned = true;

    private boolean frameMissed;
    boolean heard;
    boolean closed;

    Direction(Session session, boolean fromClient) {
        this.session = session;
        this.fromClient = fromClient;
        frameReader = new MpaFrameReader(fromClient ? MpaFrame.Kind.REQUEST : MpaFrame.Kind.REPLY);
    }

    public boolean isFromClient() {
        return fromClient;
    }

    /** Whether the capture holds any segment of it. */
    public boolean isHeard() {
        return heard;
    }

    /** Its request or reply. */
    public @Nullable MpaFrame frame() {
        return frame;
    }

    /** Whether it sent a request or reply, or a part of one, that the capture lacks. */
    public boolean isFrameMissed() {
        return frameMissed;
    }

    /** The bytes so far of a request or reply that is not whole. */
    public int unfinishedFrameBytes() {
        return stage == Stage.HANDSHAKE ? frameReader.pending() : 0;
    }

    /** Whether the other end's TCP has acknowledged all that it sent of its request or reply. */
    public boolean isFrameDelivered() {
        return reassembler != null
                && reassembler.isAcknowledged(frame != null ? frame.size() : Math.max(frameReader.pending(), 1));
    }

    /** Whether segments wait for a hole before them to be filled. */
    public boolean isWaiting() {
        return reassembler != null && reassembler.heldBytes() > 0;
    }

    /** The capture starts behind its request or reply: right behind it, or anywhere. */
    void missFrame(boolean atFirstFpdu) {
        stage = Stage.FPDUS;
        frameMissed = true;
        aligned = atFirstFpdu;
    }

    /** The first call says where the stream starts. */
    Reassembler startingAt(int sequence, Moment at) {
        if (reassembler == null) {
            reassembler = new Reassembler(new Stream(), sequence, at);
        }
        return reassembler;
    }

    boolean isStarted() {
        return reassembler != null;
    }

    boolean startsAt(int sequence) {
        return reassembler != null && reassembler.offsetOf(sequence) == 0;
    }

    void acknowledge(int sequence, Moment at) {
        if (reassembler != null || aligned) {
            startingAt(sequence, at).acknowledge(sequence, at);
        }
    }

    void add(TcpSegment segment) {
        if (segment.span() == 0 || startingAt(segment.sequence(), segment.at()).add(segment)) {
            return;
        }
        if (segment.length() == 0) {
            session.emit(this, segment.at(), Event.Repeat.FIN);
        } else if (startsAt(segment.sequence()) && !frameMissed) {
            session.emit(this, segment.at(), Event.Repeat.HANDSHAKE);
        } else if (segment.length() > 1) { // A keep-alive may repeat one byte.
            session.emit(this, segment.at(), Event.Repeat.DATA);
        }
    }

    int heldBytes() {
        return (reassembler == null ? 0 : reassembler.heldBytes()) + (fpdus == null ? 0 : fpdus.pending());
    }

    void dropHeldBytes(Moment at) {
        if (reassembler != null) {
            reassembler.release(Gap.Cause.LIMIT);
        }
        if (fpdus != null && fpdus.pending() > 0) {
            session.emit(this, at, new Gap(Gap.Cause.LIMIT, fpdus.pending()));
            fpdus.skip(0);
        }
    }

    void finish() {
        if (reassembler != null) {
            reassembler.finish();
        }
    }

    private void readFrame(Moment at, ByteBuffer bytes, boolean cut) {
        if (!session.isMpa()) {
            if (!Signature.continuesPrefix(frameReader.pending(), bytes)) {
                stage = Stage.UNREADABLE;
                session.dismiss();
                return;
            }
            if (frameReader.pending() + bytes.remaining() >= Signature.PREFIX_SIZE) {
                session.recognise();
            }
        }
        Parsed<MpaFrame> parsed = frameReader.read(bytes);
        if (parsed instanceof Parsed.Complete<MpaFrame> whole) {
            frame = whole.value();
            stage = Stage.FPDUS;
            session.emit(this, at, new Event.Handshake(frame, cut));
        } else if (parsed instanceof Parsed.Malformed<MpaFrame> bad) {
            stage = Stage.UNREADABLE;
            session.emit(this, at, new Event.Malformed(true, bad.fault(), bad.text()));
        }
    }

    /** Returns how much of the gap lies behind the request or reply. */
    private long skipInFrame(Moment at, long bytes) {
        if (frameReader.pending() < TERMS_SIZE) {
            missFrame(false);
            return bytes;
        }
        ByteBuffer zeros = ByteBuffer.allocate((int) Math.min(bytes, MpaFrame.MAX_PRIVATE_DATA));
        readFrame(at, zeros, true);
        return bytes - zeros.position();
    }

    /** Without the other end's frame, a marker shows by the zeros that it opens the stream with. */
    private Fpdus fpdus(Moment at, ByteBuffer first) {
        if (fpdus == null) {
            Negotiation agreed = session.negotiation();
            MpaFrame either = frame != null ? frame : session.other(this).frame;
            Framing framing = null;
            if (aligned && agreed != null) {
                framing = fromClient ? agreed.fromInitiator() : agreed.fromResponder();
                if (!framing.markers() && first.remaining() >= Signature.WORD && first.getInt(first.position()) == 0) {
                    String text = "the first FPDU follows a marker, which its receiver did not ask for";
                    session.emit(this, at, new Event.Malformed(false, Parsed.Fault.BAD_MARKER, text));
                    framing = new Framing(framing.crc(), true);
                }
            } else if (aligned && either != null && first.remaining() >= Short.BYTES) {
                framing = new Framing(either.crc(), first.getShort(first.position()) == 0);
            }
            fpdus = new Fpdus(framing);
        }
        return fpdus;
    }

    /** Takes the bytes in order. */
    private final class Stream implements Reassembler.Sink {
        @Override
        public void bytes(Moment at, ByteBuffer bytes) {
            if (stage == Stage.HANDSHAKE) {
                readFrame(at, bytes, false);
            }
            if (stage == Stage.FPDUS && bytes.hasRemaining()) {
                fpdus(at, bytes).read(bytes, event -> session.emit(Direction.this, at, event));
            }
        }

        @Override
        public void gap(Moment at, Gap gap) {
            session.dismiss();
            long amongFpdus = stage == Stage.HANDSHAKE ? skipInFrame(at, gap.bytes()) : gap.bytes();
            if (stage == Stage.FPDUS && amongFpdus > 0) {
                fpdus(at, ByteBuffer.allocate(0)).skip(amongFpdus);
            }
            session.emit(Direction.this, at, gap);
        }

        @Override
        public void fin(Moment at) {
            int unfinished = fpdus != null && fpdus.isSure() ? fpdus.pending() : 0;
            session.emit(Direction.this, at, new Event.End(false, unfinished));
        }
    }
}
