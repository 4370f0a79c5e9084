package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.track.FlowMeter;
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
    private final @Nullable ConnectionEnd requester;
    private final FlowFindings findings;
    private final FlowMeter meter;
    private final Resends resends;
    private final Answers answers;

    FlowVerdict(Flow flow) {
        this.flow = flow;
        requester = flow.requester;
        findings = flow.findings;
        meter = flow.meter;
        resends = flow.resends;
        answers = flow.answers;
    }

    void conclude() {
        flow.refusals.conclude();
        concludeDoubts();
        concludeStall();
        concludeSlowness();
        if (flow.started) {
            flow.ledger.report(meter);
        }
    }

    private void concludeDoubts() {
        Doubt other = answers.otherExpectation;
        if (other != null && resends.rounds >= STALLED_ROUNDS && (other.confirmed || other.repeats >= STALLED_ROUNDS)) {
            flow.breakOff(() -> findings.wrongExpectation(other.frame, (int) other.position, flow.psnAt(resends.from)));
        }
        if (flow.stray != null) {
            flow.breakOff(findings.wrongQueuePair(flow.stray.frame(), flow.stray.sender(), flow.stray.qpn()));
        }
        if (flow.gap != null) {
            concludeGap(flow.gap);
        }
        if (answers.early != null) {
            Doubt doubt = answers.early;
            boolean fault = (doubt.confirmed || doubt.repeats > 1) && !flow.isPairedInDoubt();
            if (fault) {
                flow.breakOff(() -> findings.wrongExpectation(
                        doubt.frame, flow.psnAt(doubt.position + 1), flow.psnAt(answers.upTo)));
            } else if (!flow.broken) {
                findings.missed(doubt.frame);
            }
        }
    }

    private void concludeStall() {
        boolean wasAnswered = resends.from < answers.upTo;
        Flow opposite = requester == null ? null : requester.other().flow;
        if (flow.started && answers.firstAckFrame == 0 && flow.source.speaksAnotherVersionThan(flow.destination)) {
            flow.breakOff(() -> findings.otherVersion(meter.firstFrame()));
        } else if (wasAnswered && resends.rounds >= IGNORED_ROUNDS && dropsOnlyFullResponses(opposite)) {
            flow.breakOff(() -> findings.fullResponsesDropped(resends.frame, resends.rounds));
        } else if ((wasAnswered ? resends.rounds >= IGNORED_ROUNDS : isStuck()) && !isDroppedForItsIcrcs()) {
            if (answers.upTo <= flow.sizes.largestAt && flow.differingMtuOfPeer() != Offer.UNKNOWN) {
                flow.breakOff(() -> findings.differentMtus(resends.frame));
            }
            flow.breakOff(() -> findings.stalled(
                    wasAnswered && !flow.isPairedInDoubt(),
                    flow.ledger.pauses.blame(meter.priority(), resends.earlierNanos)));
        }
        if (flow.beganWithSend
                && requester != null
                && flow.next == 1
                && answers.upTo == 1
                && !answers.executed
                && (opposite == null || !opposite.started)) {
            flow.breakOff(() -> findings.notExecuted(answers.firstAckFrame, flow.startPsn));
        }
    }

    /** With a low retry count, a sender gives up sooner. Its last try must have had time for an answer. */
    private boolean isStuck() {
        boolean hadTime = flow.isOver() || flow.ledger.now() - meter.lastNanos() > REPAIR_NANOS;
        return resends.rounds >= STALLED_ROUNDS
                || (resends.rounds > 0 && resends.rounds == flow.retryCount() && hadTime);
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
        return resends.from == 0
                && resends.length == flow.sizes.mtu
                && flow.reads.covering(resends.from) != null
                && opposite != null
                && opposite.answers.upTo > 0;
    }

    private void concludeGap(Doubt doubt) {
        boolean hadTime = (requester != null && requester.connection.closer != null)
                || flow.ledger.now() - answers.gapNakNanos > REPAIR_NANOS;
        boolean fault = doubt.confirmed
                ? doubt.repeats > 1 || hadTime
                : doubt.repeats >= STALLED_ROUNDS
                        && (requester == null ? answers.firstAckFrame != 0 : requester.other().spoke);
        if (fault && !flow.isPairedInDoubt()) {
            Reads.Read read = flow.reads.covering(doubt.due - 1);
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
