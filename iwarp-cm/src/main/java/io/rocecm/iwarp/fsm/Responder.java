package io.rocecm.iwarp.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.MpaFrameReader;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Parsed;
import io.rocecm.iwarp.codec.ReadRequest;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The transitions of the side that listens, from AWAITING_REQUEST to ESTABLISHED or a rejection. */
final class Responder extends ConnectedSide {
    /** Soft-iWARP can lose a rejection's private data if our FIN comes with it. */
    private static final Duration LET_THE_PEER_CLOSE = Duration.ofMillis(250);

    private final MpaFrameReader requestReader = new MpaFrameReader(MpaFrame.Kind.REQUEST);
    private MpaTerms terms;
    private @Nullable MpaFrame request;

    Responder(MpaActions act) {
        super(act);
        terms = new MpaTerms(act.settings, ConnectionOptions.defaults());
    }

    void onAccepted() {
        act.host.record(MpaStep.TCP_ACCEPTED);
        act.enter(MpaState.AWAITING_REQUEST, act.settings.times().request());
    }

    @Override
    void onFrameBytes(ByteBuffer input) {
        Parsed<MpaFrame> parsed = requestReader.read(input);
        if (parsed instanceof Parsed.Malformed<MpaFrame> bad) {
            act.reset(act.endings.malformed(bad));
        } else if (parsed instanceof Parsed.Complete<MpaFrame> whole) {
            onRequest(whole.value(), input.hasRemaining());
        }
    }

    private void onRequest(MpaFrame frame, boolean bytesBehindIt) {
        act.host.record(MpaStep.RECEIVED_REQUEST);
        int highest = act.settings.revision();
        if (frame.revision() < 1 || frame.revision() > highest) {
            act.reset(act.endings.fault(
                    EndReason.WRONG_REVISION,
                    "its request has MPA revision " + frame.revision() + ", but we take "
                            + (highest == 1 ? "only 1" : "1 and 2")));
        } else if (bytesBehindIt) {
            onStrayBytes();
        } else {
            request = frame;
            act.enter(MpaState.REQUEST_RECEIVED, act.settings.times().decision());
            act.owner.requested(frame);
        }
    }

    void onStrayBytes() {
        act.reset(act.endings.fault(EndReason.PROTOCOL_VIOLATION, "it sent more before it had our reply"));
    }

    void accept(ConnectionOptions options) {
        terms = new MpaTerms(act.settings, options);
        MpaTerms.Outcome outcome = terms.answer(request());
        if (outcome instanceof MpaTerms.Agreed agreed) {
            Negotiation frames = new Negotiation(request(), terms.reply(request(), agreed, options.privateData()));
            agree(frames, Transfer.ofResponder(act, frames));
            act.enter(MpaState.ACCEPTED);
            act.owner.prepareQueuePair(agreed.depths());
        } else if (outcome instanceof MpaTerms.Mismatch mismatch) {
            reject(act.endings.fault(mismatch.reason(), mismatch.text()));
        }
    }

    /** The rejection carries the ending's private data. */
    void reject(Ending ending) {
        act.leaveWith(ending);
        act.owner.stopQueuePair();
        act.send(
                MpaStep.SENT_REJECT,
                terms.rejection(request(), ending.privateData()).toBytes());
        act.enter(MpaState.REJECT_SENT, LET_THE_PEER_CLOSE);
    }

    @Override
    void onQueuePairReady() {
        act.send(MpaStep.SENT_REPLY, agreed().reply().toBytes());
        if (agreed().peerToPeer()) {
            act.enter(MpaState.REPLY_SENT, act.settings.times().reply());
        } else {
            establish(request());
        }
    }

    @Override
    boolean consumes(Segment segment) {
        if (!transfer().isHeldBack()) {
            return false;
        }
        Optional<Negotiation.Violation> wrong = agreed().checkFirst(segment);
        if (wrong.isPresent()) {
            transfer()
                    .terminate(
                            Terminate.of(TerminateCause.MPA_NO_MATCHING_RTR),
                            act.endings.fault(
                                    EndReason.RTR_MISMATCH, wrong.get().text()));
            return true;
        }
        transfer().release();
        // Chelsio's adapters open with an empty Read even where revision 1 gives them no way to announce it.
        Optional<ReadRequest> emptyRead = ReadRequest.of(segment).filter(read -> read.size() == 0);
        if (act.state != MpaState.FIN_SENT) {
            emptyRead.ifPresent(
                    read -> transfer().send(read.response(new byte[0]), MpaStep.SENT_FPDU, MpaActions.NOTHING));
        }
        if (act.state != MpaState.REPLY_SENT) {
            return emptyRead.isPresent();
        }
        act.host.record(MpaStep.RECEIVED_RTR);
        establish(request());
        return true;
    }

    @Override
    void onTimer() {
        MpaSettings.Times times = act.settings.times();
        switch (act.state) {
            case AWAITING_REQUEST -> act.reset(act.endings.noRequest(times.request(), requestReader.pending()));
            case REQUEST_RECEIVED -> reject(act.endings.undecided("our application did not decide", times.decision()));
            case ACCEPTED -> reject(act.endings.undecided("our queue pair was not ready", times.decision()));
            case REPLY_SENT -> act.reset(act.endings.noRtr("ready-to-receive message", times.reply()));
            case REJECT_SENT -> act.linger();
            default -> throw new IllegalStateException("no responder's timer runs in " + act.state);
        }
    }

    @Override
    void onPeerGone(boolean reset) {
        String when = requestReader.pending() == 0 ? "without an MPA request" : "inside its MPA request";
        switch (act.state) {
            case AWAITING_REQUEST -> act.close(reset ? act.endings.reset(" " + when) : act.endings.closedEarly(when));
            case REJECT_SENT -> act.close(act.ending());
            default -> act.close(act.endings.abandoned());
        }
    }

    private MpaFrame request() {
        return Objects.requireNonNull(request);
    }
}
