package io.rocecm.iwarp.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.MpaFrameReader;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Parsed;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/** The transitions of the side that connects, from IDLE to ESTABLISHED. */
final class Initiator extends ConnectedSide {
    private static final int ADDRESS_RETRIES = 2;
    /** Soft-iWARP overlooks an FPDU that follows its reply too closely, until more bytes come. */
    private static final Duration NUDGE_AFTER = Duration.ofMillis(250);

    private final MpaTerms terms;
    private final MpaFrameReader replyReader = new MpaFrameReader(MpaFrame.Kind.REPLY);
    private MpaFrame request;
    private int addressRetries;
    private Optional<Rtr> rtr = Optional.empty();
    private boolean responseDue;
    private boolean nudged;
    /** What came behind the reply, while the queue pair was not ready for it. */
    private ByteBuffer early = ByteBuffer.allocate(0);

    Initiator(MpaActions act, ConnectionOptions options) {
        super(act);
        terms = new MpaTerms(act.settings, options);
        request = terms.request(act.settings.revision(), options.privateData());
    }

    void connect() {
        act.host.record(MpaStep.TCP_CONNECT);
        act.host.connect();
        act.enter(MpaState.CONNECTING, act.settings.times().reply());
    }

    void onConnected() {
        act.send(MpaStep.SENT_REQUEST, request.toBytes());
        act.enter(MpaState.REQUEST_SENT, act.settings.times().reply());
    }

    /** The kernel picks another port each time, so a clash of addresses may pass. */
    void onConnectFailed(Ending ending) {
        if (ending.reason() == EndReason.ADDRESS_UNAVAILABLE && addressRetries++ < ADDRESS_RETRIES) {
            reconnect(MpaStep.RETRIED_ADDRESS);
        } else {
            act.close(ending);
        }
    }

    private void reconnect(MpaStep why) {
        act.host.close();
        act.host.record(why);
        connect();
    }

    @Override
    void onFrameBytes(ByteBuffer input) {
        Parsed<MpaFrame> parsed = replyReader.read(input);
        if (parsed instanceof Parsed.Malformed<MpaFrame> bad) {
            act.reset(act.endings.malformed(bad));
        } else if (parsed instanceof Parsed.Complete<MpaFrame> whole) {
            onReply(whole.value());
        }
    }

    private void onReply(MpaFrame reply) {
        act.host.record(reply.rejected() ? MpaStep.RECEIVED_REJECT : MpaStep.RECEIVED_REPLY);
        if (reply.rejected()) {
            act.close(act.endings.rejected(reply));
            return;
        }
        Negotiation frames = new Negotiation(request, reply);
        agree(frames, Transfer.ofInitiator(act, frames));
        MpaTerms.Outcome outcome = terms.conclude(frames);
        if (outcome instanceof MpaTerms.Agreed agreed) {
            rtr = agreed.rtr();
            act.host.setReading(false);
            act.enter(MpaState.REPLY_RECEIVED, act.settings.times().decision());
            act.owner.prepareQueuePair(agreed.depths());
        } else if (outcome instanceof MpaTerms.Mismatch mismatch) {
            onMismatch(act.endings.fault(mismatch.reason(), mismatch.text()));
        }
    }

    private void onMismatch(Ending ending) {
        switch (ending.reason()) {
            case DEPTH_MISMATCH -> transfer().terminate(Terminate.of(TerminateCause.MPA_IRD_TOO_SMALL), ending);
            case RTR_MISMATCH -> transfer().terminate(Terminate.of(TerminateCause.MPA_NO_MATCHING_RTR), ending);
            default -> act.reset(ending); // With no revision in common, an FPDU would mean nothing.
        }
    }

    void keepForLater(ByteBuffer input) {
        early = ByteBuffer.allocate(early.remaining() + input.remaining())
                .put(early)
                .put(input)
                .flip();
    }

    ByteBuffer takeEarlyBytes() {
        ByteBuffer taken = early;
        early = ByteBuffer.allocate(0);
        return taken;
    }

    @Override
    void onQueuePairReady() {
        Duration delay = act.settings.times().firstFpduDelay();
        if (delay.isZero()) {
            start();
        } else {
            act.enter(MpaState.PAUSING, delay);
        }
    }

    private void start() {
        rtr.ifPresent(kind -> transfer().send(kind.segment(), MpaStep.SENT_RTR, MpaActions.NOTHING));
        responseDue = rtr.equals(Optional.of(Rtr.READ));
        if (responseDue) {
            act.enter(MpaState.RTR_SENT, NUDGE_AFTER);
        } else {
            establish(agreed().reply());
        }
        act.host.setReading(true);
    }

    /** Any FPDU shows that the responder has seen our Read, though it may send its own messages ahead of the response. */
    @Override
    boolean consumes(Segment segment) {
        if (act.state == MpaState.RTR_SENT) {
            establish(agreed().reply());
        }
        if (!responseDue || !segment.is(RdmapOpcode.READ_RESPONSE)) {
            return false;
        }
        responseDue = false;
        if (segment.payloadSize() > 0) {
            transfer()
                    .terminate(
                            Terminate.of(TerminateCause.DDP_OUT_OF_BOUNDS, segment),
                            act.endings.fault(EndReason.PROTOCOL_VIOLATION, "it answered an empty Read with data"));
        }
        return true;
    }

    @Override
    void onTimer() {
        MpaSettings.Times times = act.settings.times();
        switch (act.state) {
            case CONNECTING -> act.close(act.endings.unreachable(times.reply()));
            case REQUEST_SENT -> act.reset(act.endings.noReply(times.reply(), replyReader.pending()));
            case REPLY_RECEIVED -> giveUp(act.endings.undecided("our queue pair was not ready", times.decision()));
            case PAUSING -> start();
            case RTR_SENT -> {
                if (nudged) {
                    act.reset(act.endings.noRtr("response to our ready-to-receive Read", times.reply()));
                } else {
                    nudged = true;
                    transfer().send(Rtr.WRITE.segment(), MpaStep.SENT_FPDU, MpaActions.NOTHING);
                    act.host.startTimer(times.reply());
                }
            }
            default -> throw new IllegalStateException("no initiator's timer runs in " + act.state);
        }
    }

    /** The responder has accepted, but our side cannot go on. */
    void giveUp(Ending ending) {
        transfer().terminate(Terminate.of(TerminateCause.MPA_LOCAL_CATASTROPHIC), ending);
    }

    /** A listener that knows only revision 1 closes on an enhanced request, without a word. */
    @Override
    void onPeerGone(boolean reset) {
        boolean unanswered = act.state == MpaState.REQUEST_SENT && replyReader.pending() == 0;
        if (unanswered && request.enhanced().isPresent() && act.settings.fallback()) {
            request = terms.request(1, request.privateData());
            reconnect(MpaStep.RETRIED_REVISION);
            return;
        }
        String when = act.state != MpaState.REQUEST_SENT
                ? "right behind its reply"
                : unanswered
                        ? "without a reply to our MPA revision " + request.revision() + " request"
                        : "inside its MPA reply";
        act.close(reset ? act.endings.reset(" " + when) : act.endings.closedEarly(when));
    }
}
