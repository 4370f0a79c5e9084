package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.track.FlowMeter;
import io.rocecm.codec.frame.Aeth;
import org.jspecify.annotations.Nullable;

/** Judges the doubts that nothing cleared, once no more of a flow is to come. */
final class FlowVerdict {
    private static final int STALLED_ROUNDS = 3;
    /** Higher, since repeats that were already on their way also follow an answer. */
    private static final int IGNORED_ROUNDS = 5;
    /** How long a sender may take to act on a NAK. */
    private static final long REPAIR_NANOS = 1_000_000_000;

    /** Loss is heavy if it has this many packets resent, and one in twenty; or if timeouts take long, and half the time. */
    private static final int MANY_RESENT = 100;

    private static final long LONG_TIMEOUTS_NANOS = 200_000_000;
    private static final long LONG_PAUSES_NANOS = 10_000_000;

    private final Flow flow;
    private final @Nullable Side requester;
    private final FlowFindings findings;
    private final FlowMeter meter;

    FlowVerdict(Flow flow) {
        this.flow = flow;
        requester = flow.requester;
        findings = flow.findings;
        meter = flow.meter;
    }

    void conclude() {
        concludeRefusals();
        concludeDoubts();
        concludeStall();
        concludeSlowness();
        if (flow.started) {
            flow.ledger.report(meter);
        }
    }

    private void concludeRefusals() {
        if (flow.rnrExhaustedFrame != 0 && requester != null) {
            flow.breakOff(() -> findings.rnrRetriesUsedUp(requester));
        }
        Flow.FatalNak nak = flow.fatalNak;
        if (nak != null) {
            boolean invalid = nak.syndrome() == Aeth.NAK_INVALID_REQUEST;
            if (invalid && nak.reads() == 0 && peerCutsOtherwise()) {
                findings.differentMtus(nak.frame(), peersMtu());
            }
            findings.fatalNak(nak, invalid ? causeOfInvalidRequest(nak) : "");
        }
    }

    private int peersMtu() {
        return flow.pairing == null ? Offer.UNKNOWN : flow.pairing.peersMtu();
    }

    private boolean peerCutsOtherwise() {
        return flow.mtu != Offer.UNKNOWN && peersMtu() != Offer.UNKNOWN && peersMtu() != flow.mtu;
    }

    private String causeOfInvalidRequest(Flow.FatalNak nak) {
        int depth = flow.maxReadsOut();
        if (nak.reads() > 1 && depth != Offer.UNKNOWN) {
            return "That READ made " + nak.reads() + " outstanding, and " + depth + " were agreed"
                    + (nak.reads() > depth ? "." : ", so the responder is at fault: it serves fewer than it offered.");
        }
        return nak.reads() == 0 && peerCutsOtherwise() ? "The two hosts use different MTUs." : "";
    }

    private void concludeDoubts() {
        Doubt other = flow.otherExpectation;
        if (other != null && flow.rounds >= STALLED_ROUNDS && (other.confirmed || other.repeats >= STALLED_ROUNDS)) {
            flow.breakOff(
                    () -> findings.wrongExpectation(other.frame, (int) other.position, flow.psnAt(flow.resentFrom)));
        }
        if (flow.stray != null) {
            flow.breakOff(findings.wrongQueuePair(flow.stray.frame(), flow.stray.sender(), flow.stray.qpn()));
        }
        if (flow.gap != null) {
            concludeGap(flow.gap);
        }
        if (flow.earlyAnswer != null) {
            Doubt doubt = flow.earlyAnswer;
            boolean fault = (doubt.confirmed || doubt.repeats > 1) && !flow.isPairedInDoubt();
            flow.breakOff(
                    fault
                            ? () -> findings.wrongExpectation(
                                    doubt.frame, flow.psnAt(doubt.position + 1), flow.psnAt(flow.answered))
                            : () -> findings.missed(doubt.frame));
        }
    }

    private void concludeStall() {
        boolean wasAnswered = flow.resentFrom < flow.answered;
        Flow opposite = requester == null ? null : requester.other().flow;
        if (flow.started && flow.firstAckFrame == 0 && flow.source.speaksAnotherVersionThan(flow.destination)) {
            flow.breakOff(() -> findings.otherVersion(meter.firstFrame()));
        } else if (wasAnswered && flow.rounds >= IGNORED_ROUNDS && dropsOnlyFullResponses(opposite)) {
            flow.breakOff(() -> findings.fullResponsesDropped(flow.resentFrame, flow.rounds));
        } else if (flow.rounds >= (wasAnswered ? IGNORED_ROUNDS : STALLED_ROUNDS) && !isDroppedForItsIcrcs()) {
            if (flow.answered <= flow.largestAt && peerCutsOtherwise()) {
                flow.breakOff(() -> findings.differentMtus(flow.resentFrame, peersMtu()));
            }
            flow.breakOff(
                    () -> findings.stalled(wasAnswered, flow.ledger.pauses.blame(meter.priority(), flow.resentNanos)));
        }
        if (flow.beganWithSend
                && requester != null
                && flow.next == 1
                && flow.answered == 1
                && !flow.executed
                && (opposite == null || !opposite.started)) {
            flow.breakOff(() -> findings.notExecuted(flow.firstAckFrame, flow.startPsn));
        }
    }

    private boolean isDroppedForItsIcrcs() {
        return flow.source.badIcrcFinding != 0 && !flow.source.sentSoundIcrc && !flow.source.badIcrcsTolerated;
    }

    private void concludeSlowness() {
        long whole = meter.duration().toNanos();
        long paused = meter.lostToPauses().toNanos();
        if (paused > LONG_PAUSES_NANOS && paused > whole / 2) {
            flow.ledger.pauses.blame(meter.priority(), meter.lastNanos() - whole);
            meter.noteFinding(Severity.WARNING);
        }
        long timeouts = meter.lostToTimeouts().toNanos();
        boolean manyResent = meter.resentAfterLoss() >= MANY_RESENT && 20 * meter.resentAfterLoss() >= meter.packets();
        boolean slowed = meter.timeouts() > 1 && timeouts >= LONG_TIMEOUTS_NANOS && timeouts > whole / 2;
        if (!flow.broken && (manyResent || slowed) && !isDroppedForItsIcrcs()) {
            findings.heavyLoss();
        }
    }

    /** Whether it is stuck on its very first request, a READ of whole MTUs, although it hears its peer's requests. */
    private boolean dropsOnlyFullResponses(@Nullable Flow opposite) {
        return flow.resentFrom == 0
                && flow.resentLength == flow.mtu
                && flow.reads != null
                && flow.reads.covering(flow.resentFrom) != null
                && opposite != null
                && opposite.answered > 0;
    }

    private void concludeGap(Doubt doubt) {
        boolean hadTime = (requester != null && requester.connection.closer != null)
                || flow.ledger.now() - flow.nakNanos > REPAIR_NANOS;
        boolean fault = doubt.confirmed
                ? doubt.repeats > 1 || hadTime
                : doubt.repeats >= STALLED_ROUNDS
                        && (requester == null ? flow.firstAckFrame != 0 : requester.other().spoke);
        if (fault && !flow.isPairedInDoubt()) {
            Reads.Read read = flow.reads == null ? null : flow.reads.covering(doubt.due - 1);
            String hint = read == null ? "" : " " + read + "." + read.otherMtuEndingAt(doubt.position);
            flow.breakOff(() -> findings.skipped(
                    doubt.frame,
                    flow.psnAt(doubt.position),
                    flow.psnAt(doubt.due),
                    flow.psnAt(doubt.position) == flow.advertisedPsn(),
                    hint));
        } else if (!doubt.confirmed && !flow.broken) {
            findings.missed(doubt.frame);
        }
    }
}
