package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import org.jspecify.annotations.Nullable;

/** Checks the ACKs, NAKs and responses that a {@link Flow} draws, and knows how far they have come. */
final class Answers {
    private final Flow flow;

    /** Every position before this one has been answered. */
    long upTo;

    long firstAckFrame;
    /** Whether an answer has counted a message as done. */
    boolean executed;
    /** When a NAK last asked for the packets of the flow's gap. */
    long gapNakNanos;

    /** An answer to a request that the capture does not show. */
    @Nullable
    Doubt early;

    /** An answer that expects a PSN far from any that was sent; its {@code position} is that PSN. */
    @Nullable
    Doubt otherExpectation;

    Answers(Flow flow) {
        this.flow = flow;
    }

    void accept(Packet packet) {
        if (flow.stray != null && !flow.stray.sender().equals(flow.requester)) {
            flow.stray = null;
        }
        // After the end, the queue pair may serve a connection that was set up without the CM.
        boolean live = !flow.isOver();
        if (live) {
            flow.checkSize(packet, false);
        }
        int syndrome = packet.getInt(Layer.AETH, Aeth.SYNDROME);
        if (!flow.started || (!live && !flow.isNear(packet.psn()))) {
            Orphans.report(packet, flow.destination, flow.source, flow.findings::raise);
            return;
        }
        long position = flow.positionOf(packet.psn());
        flow.meter.response(packet, position, flow.isOutstanding(packet.psn()));
        if (syndrome > Aeth.ACK && syndrome != Aeth.NAK_SEQUENCE_ERROR) {
            flow.refusals.accept(syndrome, position);
        } else if (flow.broken) {
            return;
        } else if (syndrome == Aeth.NAK_SEQUENCE_ERROR) {
            sequenceNak(packet.psn(), position);
        } else if (packet.has(Layer.AETH) || !packet.opcode().equals(Opcode.RC_ACKNOWLEDGE)) {
            acknowledgement(packet, position);
        }
    }

    /** A request may show that an answer was right after all. */
    void onRequest(int psn, long end) {
        if (otherExpectation != null && otherExpectation.position == psn) {
            otherExpectation = null;
        }
        if (early != null && end > early.position) {
            advanceTo(early.position + 1);
            early = null;
        }
    }

    void onGoingBack() {
        if (early != null) {
            early.repeats++;
        }
    }

    /** Forgets the answers, which have turned out to be another flow's. */
    void disown() {
        upTo = 0;
        early = null;
    }

    /** Notes an answer that shows which PSN the responder expects. It may be meant for another flow. */
    void expectsOther(int psn, boolean byNak) {
        if (otherExpectation == null || otherExpectation.position != psn) {
            otherExpectation = new Doubt(flow.ledger.frame(), psn, flow.next);
        }
        otherExpectation.repeats++;
        otherExpectation.confirmed |= byNak;
    }

    private void sequenceNak(int psn, long position) {
        Reads.Read read = flow.reads.covering(position);
        if (position < 0 && flow.agreed && upTo == 0) {
            expectsWrongStart(psn);
        } else if (position < 0 && upTo == 0) {
            expectsOther(psn, true);
        } else if (read != null && position > read.first && !flow.isPairedInDoubt()) {
            flow.breakOff(() -> flow.findings.expectsInsideRead(psn, flow.psnAt(read.end), read));
        } else if (position > flow.next) {
            doubt(position - 1, false);
        } else {
            // Linux follows an RNR NAK with a sequence NAK for the packets behind the refused one.
            if (!flow.meter.isAfterRnr()) {
                flow.findings.sequenceNak(psn);
            }
            advanceTo(position);
            if (flow.gap != null && position >= flow.gap.due) {
                flow.gap.due = position;
                flow.gap.confirmed = true;
                gapNakNanos = flow.ledger.now();
            }
        }
    }

    private void expectsWrongStart(int psn) {
        flow.breakOff(() -> flow.findings.wrongExpectation(flow.ledger.frame(), psn, flow.startPsn));
    }

    private void acknowledgement(Packet packet, long position) {
        boolean bare = packet.opcode().equals(Opcode.RC_ACKNOWLEDGE);
        executed = executed || !packet.has(Layer.AETH) || packet.get(Layer.AETH, Aeth.MSN) != 0;
        firstAckFrame = firstAckFrame == 0 ? flow.ledger.frame() : firstAckFrame;
        if (position >= flow.next && !flow.nextUnsure) {
            doubt(position, flow.beganWithSend && !executed);
            return;
        }
        // A responder never takes back what it has acknowledged.
        if (early != null && position >= upTo && position < early.position && bare) {
            if (!flow.isPairedInDoubt()) {
                flow.findings.badAck(early.frame, flow.psnAt(early.position), flow.psnAt(early.due - 1));
            }
            early = null;
        }
        if (position < -1 && flow.agreed && upTo == 0) {
            expectsWrongStart(Psn.plus(packet.psn(), 1));
            return;
        }
        if (!bare && !flow.isPairedInDoubt()) {
            flow.reads.checkResponse(packet, position);
        }
        advanceTo(position + 1);
    }

    private void doubt(long position, boolean confirmed) {
        if (early == null) {
            early = flow.doubt(position, flow.next);
            early.confirmed = upTo == 0 && flow.agreed && (confirmed || position - flow.next > Flow.PLAUSIBLE_GAP);
        }
    }

    /** Everything before the position has been answered. */
    void advanceTo(long position) {
        if (position <= upTo) {
            return;
        }
        upTo = position;
        otherExpectation = null;
        flow.resends.rounds = flow.isPairedInDoubt() ? flow.resends.rounds : 0;
        flow.refusals.onProgress();
        flow.reads.answeredUpTo(position);
        if (flow.gap != null && position >= flow.gap.position) {
            flow.findings.missed(flow.gap.frame);
            flow.gap = null;
        }
    }
}
