package io.rocecm.iwarp.fsm;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.iwarp.codec.FpduReader;
import io.rocecm.iwarp.codec.FpduWriter;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Parsed;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.SegmentOrder;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stream behind the reply: it frames what goes out, checks what comes in, and Terminates on a fault. */
final class Transfer {
    private final MpaActions act;
    private final FpduWriter writer;
    private final FpduReader reader;
    private final SegmentOrder sent = new SegmentOrder();
    private final SegmentOrder received = new SegmentOrder();
    /** Set while a responder may not speak, which is until the initiator's first FPDU. */
    private @Nullable List<Runnable> heldBack;

    private Transfer(MpaActions act, Framing outbound, Framing inbound) {
        this.act = act;
        writer = new FpduWriter(outbound);
        reader = new FpduReader(inbound);
    }

    static Transfer ofInitiator(MpaActions act, Negotiation agreed) {
        return new Transfer(act, agreed.fromInitiator(), agreed.fromResponder());
    }

    static Transfer ofResponder(MpaActions act, Negotiation agreed) {
        Transfer transfer = new Transfer(act, agreed.fromResponder(), agreed.fromInitiator());
        transfer.heldBack = new ArrayList<>();
        return transfer;
    }

    void send(Segment message, MpaStep step, Runnable onWritten) {
        if (heldBack != null) {
            heldBack.add(() -> send(message, step, onWritten));
            return;
        }
        act.host.write(new Fpdus(message, step), onWritten);
    }

    /** Frames a message only as TCP takes it, so that one that waits is not held twice. */
    private final class Fpdus implements Iterator<byte[]> {
        private final Segment message;
        private final MpaStep step;
        private @Nullable Iterator<Segment> parts;

        Fpdus(Segment message, MpaStep step) {
            this.message = message;
            this.step = step;
        }

        @Override
        public boolean hasNext() {
            return parts == null || parts.hasNext();
        }

        @Override
        public byte[] next() {
            if (parts == null) {
                parts = message.split(act.settings.maxSegment()).iterator();
            }
            Segment part = sent.numbered(parts.next());
            sent.check(part);
            act.host.record(step);
            return writer.write(part);
        }
    }

    /** The next good segment. A bad one, or a Terminate, ends the connection. */
    Optional<Segment> read(ByteBuffer input) {
        Parsed<Segment> parsed = reader.read(input);
        if (parsed instanceof Parsed.Malformed<Segment> bad) {
            terminate(Terminate.of(cause(bad.fault())), act.endings.malformed(bad));
        }
        return parsed instanceof Parsed.Complete<Segment> whole && passes(whole.value())
                ? Optional.of(whole.value())
                : Optional.empty();
    }

    private boolean passes(Segment segment) {
        act.host.record(segment.is(RdmapOpcode.TERMINATE) ? MpaStep.RECEIVED_TERMINATE : MpaStep.RECEIVED_FPDU);
        if (segment.is(RdmapOpcode.TERMINATE)) {
            // However faulty it is, a Terminate is never answered with another.
            Optional<Terminate> terminate = Terminate.of(segment);
            terminate.ifPresent(act.owner::terminatedBy);
            act.close(terminate
                    .map(act.endings::terminated)
                    .orElseGet(() -> act.endings.fault(EndReason.BAD_LENGTH, "its Terminate names no cause")));
            return false;
        }
        Optional<TerminateCause> fault = received.check(segment);
        fault.ifPresent(cause -> terminate(
                Terminate.of(cause, segment),
                act.endings.fault(EndReason.PROTOCOL_VIOLATION, cause.text() + ", in " + segment)));
        return fault.isEmpty();
    }

    boolean isHeldBack() {
        return heldBack != null;
    }

    /** The initiator's first FPDU has been validated. */
    void release() {
        List<Runnable> waiting = Objects.requireNonNull(heldBack);
        heldBack = null;
        if (act.state != MpaState.FIN_SENT) {
            waiting.forEach(Runnable::run);
        }
    }

    boolean isInsideAnFpdu() {
        return reader.pending() > 0;
    }

    /** It does not wait for a responder's turn to speak: the stream is lost either way, and the peer learns why. */
    void terminate(Terminate terminate, Ending ending) {
        if (act.state == MpaState.FIN_SENT) {
            act.reset(ending);
            return;
        }
        act.leaveWith(ending);
        act.owner.stopQueuePair();
        act.host.record(MpaStep.SENT_TERMINATE);
        // Its markers depend on all that is framed before it.
        act.host.write(Stream.of(terminate.toSegment()).map(writer::write).iterator(), MpaActions.NOTHING);
        act.linger();
    }

    private static TerminateCause cause(Parsed.Fault fault) {
        return switch (fault) {
            case BAD_CRC -> TerminateCause.MPA_BAD_CRC;
            case BAD_MARKER -> TerminateCause.MPA_BAD_MARKER;
            case BAD_LENGTH, WRONG_KEY -> TerminateCause.RDMAP_STREAM_FAILED;
        };
    }
}
