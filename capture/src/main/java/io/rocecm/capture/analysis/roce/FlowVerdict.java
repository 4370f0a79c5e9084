package io.rocecm.capture.analysis.roce;

import org.jspecify.annotations.Nullable;

/** Judges the doubts that nothing cleared, once no more of a flow is to come. */
final class FlowVerdict {
    private static final int STALLED_ROUNDS = 3;
    /** Higher, since repeats that were already on their way also follow an answer. */
    private static final int IGNORED_ROUNDS = 5;
    /** How long a sender may take to act on a NAK. */
    private static final long REPAIR_NANOS = 1_000_000_000;

    private final Flow flow;
    private final Side requester;
    private final RoceConnection connection;
    private final FlowFindings findings;

    FlowVerdict(Flow flow) {
        this.flow = flow;
        requester = flow.requester;
        connection = flow.connection;
        findings = flow.findings;
    }

    void conclude() {
        if (flow.stray != null) {
            flow.breakOff(findings.wrongQueuePair(flow.stray.frame(), flow.stray.sender(), flow.stray.qpn()));
        }
        if (flow.gap != null) {
            concludeGap(flow.gap);
        }
        if (flow.earlyAnswer != null) {
            Doubt doubt = flow.earlyAnswer;
            boolean fault = doubt.confirmed || doubt.repeats > 1;
            flow.breakOff(
                    fault
                            ? () -> findings.wrongExpectation(
                                    doubt.frame, flow.psnAt(doubt.position + 1), flow.psnAt(flow.answered))
                            : () -> findings.missed(doubt.frame));
        }
        boolean wasAnswered = flow.resentFrom < flow.answered;
        Flow opposite = requester.other().flow;
        if (wasAnswered && flow.rounds >= IGNORED_ROUNDS && dropsOnlyFullResponses(opposite)) {
            flow.breakOff(() -> findings.fullResponsesDropped(flow.resentFrame, flow.rounds));
        } else if (flow.rounds >= (wasAnswered ? IGNORED_ROUNDS : STALLED_ROUNDS)) {
            flow.breakOff(() -> findings.stalled(
                    flow.resentFrame, flow.psnAt(flow.resentFrom), flow.rounds, flow.resentLength, wasAnswered));
        }
        if (flow.beganWithSend
                && flow.next == 1
                && flow.answered == 1
                && !flow.executed
                && (opposite == null || !opposite.started)) {
            flow.breakOff(() -> findings.notExecuted(flow.firstAckFrame, flow.startPsn));
        }
    }

    /** Whether it is stuck on its very first request, a READ of whole MTUs, although it hears its peer's requests. */
    private boolean dropsOnlyFullResponses(@Nullable Flow opposite) {
        return flow.resentFrom == 0
                && flow.resentLength == connection.mtu
                && flow.reads != null
                && flow.reads.covering(flow.resentFrom) != null
                && opposite != null
                && opposite.answered > 0;
    }

    private void concludeGap(Doubt doubt) {
        boolean hadTime = connection.closer != null || connection.ledger.now() - flow.nakNanos > REPAIR_NANOS;
        boolean fault = doubt.confirmed
                ? doubt.repeats > 1 || hadTime
                : doubt.repeats >= STALLED_ROUNDS && requester.other().spoke;
        if (fault) {
            Reads.Read read = flow.reads == null ? null : flow.reads.covering(doubt.due - 1);
            String hint = read == null ? "" : " " + read + "." + read.otherMtuEndingAt(doubt.position);
            flow.breakOff(() -> findings.skipped(
                    doubt.frame,
                    flow.psnAt(doubt.position),
                    flow.psnAt(doubt.due),
                    flow.psnAt(doubt.position) == requester.advertisedPsn(),
                    hint));
        } else if (!doubt.confirmed && !flow.broken) {
            findings.missed(doubt.frame);
        }
    }
}
