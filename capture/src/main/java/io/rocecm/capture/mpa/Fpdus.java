package io.rocecm.capture.mpa;

import io.rocecm.iwarp.codec.FpduReader;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.Parsed;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.SegmentOrder;
import io.rocecm.iwarp.codec.TerminateCause;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the FPDUs of one direction, and finds them again after a gap. Until a find has proved itself, a fault is taken
 * for a wrong guess and is not held against the sender.
 */
final class Fpdus {
    private static final int MARKER_SPACING = 512;

    /** Null if the capture lacks what decides it. Then offsets mean nothing, and markers cannot be followed. */
    private final @Nullable Framing agreed;

    private final SegmentOrder order = new SegmentOrder();
    /** The queues whose numbering is known again, or null if it was never lost. */
    private @Nullable BitSet followedQueues;
    /** Null while searching. */
    private @Nullable FpduReader reader;

    private long offset;
    private boolean crc;
    private int doubtedFpdus;
    private long doubtedUntil;
    /** Misplaced markers shift everything behind them, and what follows from that is no fault of its own. */
    private boolean markersWrong;

    /** With a framing, it starts at the first FPDU. */
    Fpdus(@Nullable Framing agreed) {
        this.agreed = agreed;
        if (agreed == null) {
            lose();
        } else {
            reader = new FpduReader(agreed);
            crc = agreed.crc();
        }
    }

    void read(ByteBuffer bytes, Consumer<Event> events) {
        while (bytes.hasRemaining()) {
            int before = bytes.position();
            if (reader == null) {
                search(bytes);
            } else {
                readOne(reader, bytes, events);
            }
            offset += bytes.position() - before;
        }
    }

    void skip(long bytes) {
        offset += bytes;
        lose();
    }

    /** The bytes that it holds of an unfinished FPDU. */
    int pending() {
        return reader == null ? 0 : reader.pending();
    }

    boolean isSure() {
        return reader != null && doubtedFpdus == 0 && reader.offset() >= doubtedUntil;
    }

    private void lose() {
        reader = null;
        followedQueues = new BitSet();
    }

    private void readOne(FpduReader from, ByteBuffer bytes, Consumer<Event> events) {
        boolean sure = isSure();
        boolean first = sure && from.offset() == 0;
        Parsed<Segment> parsed = from.read(bytes);
        if (parsed instanceof Parsed.Complete<Segment> whole) {
            if ((sure && !markersWrong) || Signature.isPlausible(whole.value())) {
                doubtedFpdus = Math.max(doubtedFpdus - 1, 0);
                events.accept(new Event.Fpdu(whole.value(), first, crc, disorder(whole.value())));
            } else {
                lose();
            }
        } else if (parsed instanceof Parsed.Malformed<Segment> bad) {
            if (sure && (!markersWrong || bad.fault() == Parsed.Fault.BAD_MARKER)) {
                markersWrong = bad.fault() == Parsed.Fault.BAD_MARKER;
                events.accept(new Event.Malformed(false, bad.fault(), bad.text()));
            }
            followedQueues = new BitSet();
            if (!sure || from.isLost() || bad.fault() == Parsed.Fault.BAD_LENGTH) {
                lose();
            }
        }
    }

    /** A queue's first segment after a loss may have any number. */
    private Optional<TerminateCause> disorder(Segment segment) {
        Optional<TerminateCause> fault = order.check(segment);
        if (followedQueues == null || segment.tagged() || !Signature.isPlausible(segment)) {
            return fault;
        }
        boolean followed = followedQueues.get(segment.queue());
        followedQueues.set(segment.queue());
        return fault.filter(cause -> followed);
    }

    /** Consumes the bytes ahead of what may be an FPDU, and all if there is none. */
    private void search(ByteBuffer bytes) {
        if (agreed == null) {
            Signature.framingOf(bytes).ifPresentOrElse(guess -> resume(guess, 0), () -> bytes.position(bytes.limit()));
            return;
        }
        int start = bytes.position();
        // Payload can look like a header. With no CRC to tell, only the start of a TCP segment is likely enough.
        int last = agreed.crc() ? bytes.limit() : start;
        for (int at = start + Math.floorMod(-offset, Signature.WORD); at <= last; at += Signature.WORD) {
            long place = offset + at - start;
            boolean marker = agreed.markers() && place % MARKER_SPACING == 0;
            if (Signature.mayStartFpdu(bytes, marker ? at + Signature.WORD : at)) {
                bytes.position(at);
                resume(agreed, place);
                return;
            }
        }
        bytes.position(bytes.limit());
    }

    /** One right CRC proves a find. A guessed framing must also get past the place where a marker would be. */
    private void resume(Framing framing, long at) {
        reader = new FpduReader(framing, at);
        crc = framing.crc();
        doubtedFpdus = crc ? 1 : 2;
        doubtedUntil = agreed == null ? at + 2 * MARKER_SPACING : 0;
    }
}
