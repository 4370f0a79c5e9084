package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.internal.Psn;
import org.jspecify.annotations.Nullable;

/**
 * The requests that one side sends, and their responses, held against the handshake.
 *
 * <p>A PSN that is not the next one may be a retransmission, a loss before the tap, a frame that the capture missed, or a
 * fault. So it is only a {@link Doubt} until what the peers do next clears it, and those that remain are left to
 * {@link FlowVerdict}. Positions count PSNs from the start of the flow, and do not wrap.
 */
final class Flow {
    /** A PSN further than this from where it should be is not explained by frames that the capture missed. */
    private static final int PLAUSIBLE_GAP = 1 << 16;

    /** A packet with the right PSN for this flow, but for another queue pair. */
    record Stray(long frame, Side sender, int qpn, long position) {}

    final Side requester;
    final RoceConnection connection;
    final FlowFindings findings;
    /** The PSN at position 0, or unknown until the first request if the capture lacks the offer. */
    int startPsn;

    private boolean agreed;
    boolean started;
    /** Set by the first fault, after which the PSNs say nothing more. */
    boolean broken;
    /** Whether a READ of unknown size has made {@link #next} too low. */
    private boolean nextUnsure;

    long next;
    long answered;
    private long previous = -1;
    private int previousShape;
    long resentFrom = -1;
    long resentFrame;
    int resentLength;
    int rounds;
    long nakNanos;
    boolean beganWithSend;
    boolean executed;
    long firstAckFrame;

    @Nullable
    Reads reads;

    @Nullable
    Doubt gap;

    @Nullable
    Doubt earlyAnswer;

    private @Nullable Doubt excessRead;

    @Nullable
    Stray stray;

    Flow(Side requester) {
        this.requester = requester;
        connection = requester.connection;
        findings = new FlowFindings(requester);
        startPsn = connection.rivalReply == null ? requester.other().advertisedPsn() : Offer.UNKNOWN;
        agreed = startPsn != Offer.UNKNOWN;
    }

    /** The PSN of the next new request, or {@link Offer#UNKNOWN}. */
    int duePsn() {
        return startPsn == Offer.UNKNOWN ? Offer.UNKNOWN : psnAt(next);
    }

    boolean isNear(int psn) {
        return startPsn == Offer.UNKNOWN || Math.abs(Psn.ahead(psn, duePsn())) <= PLAUSIBLE_GAP;
    }

    boolean awaitsResponse(int psn) {
        if (startPsn == Offer.UNKNOWN) {
            return false;
        }
        long position = positionOf(psn);
        return (position >= answered && position < next)
                || (stray != null && position >= stray.position() && position < stray.position() + 128);
    }

    int psnAt(long position) {
        return Psn.plus(startPsn, position);
    }

    private long positionOf(int psn) {
        return next + Psn.ahead(psn, duePsn());
    }

    private long frame() {
        return connection.ledger.frame();
    }

    /** Takes a packet that would fit here if it were not addressed to another queue pair. */
    void misdirected(Packet packet, Side sender) {
        if (stray == null) {
            stray = new Stray(frame(), sender, packet.destinationQp(), positionOf(packet.psn()));
            connection.markNotable();
        } else if (!stray.sender().equals(sender)
                && stray.qpn() != stray.sender().qpn()) {
            // It is answered, so that is a working connection with the same PSNs, whose handshake the capture lacks.
            stray = null;
        }
    }

    /** Takes a request. {@code before} is the flow on which some host last sent one. */
    void request(Packet packet, @Nullable Flow before) {
        if (startPsn == Offer.UNKNOWN) {
            startPsn = packet.psn();
        }
        checkSize(packet, requester);
        long position = positionOf(packet.psn());
        if (stray != null && stray.sender().equals(requester) && position >= stray.position()) {
            stray = null;
        }
        if (!started) {
            started = true;
            beganWithSend = position == 0 && packet.opcode().equals(Opcode.RC_SEND_ONLY);
            checkStart(packet.psn(), position, before);
        }
        long end = position + span(packet);
        if (earlyAnswer != null && end > earlyAnswer.position) {
            answeredUpTo(earlyAnswer.position + 1);
            earlyAnswer = null;
        }
        if (position >= next) {
            advance(packet, position, end);
        } else {
            repeat(packet, position, end);
        }
        previous = position;
        previousShape = shape(packet);
    }

    private void checkStart(int psn, long position, @Nullable Flow before) {
        if (position == 0 || !agreed) {
            return;
        }
        boolean inherited = before != null
                && before.requester.peer.key == requester.peer.key
                && before.connection.number < connection.number
                && (psn == before.duePsn() || psn == before.startPsn);
        boolean swapped = psn == requester.advertisedPsn();
        // Where PSNs start alike and close together, either match may be chance after a few missed frames.
        boolean close = position > 0 && position <= 8;
        if (position < 0 || position > PLAUSIBLE_GAP || (!close && (swapped || inherited))) {
            breakOff(() -> findings.wrongStart(
                    psn, startPsn, swapped, before != null && inherited ? before.connection.number : 0));
        }
    }

    private long span(Packet packet) {
        if (packet.opcode().operation() != Opcode.Operation.READ_REQUEST || !isMeasurable(packet)) {
            return 1;
        }
        return Math.max((packet.get(Layer.RETH, Reth.LENGTH) + connection.mtu - 1) / connection.mtu, 1);
    }

    private boolean isMeasurable(Packet read) {
        return connection.mtu != Offer.UNKNOWN && read.has(Layer.RETH);
    }

    private void advance(Packet packet, long position, long end) {
        if (position > next && !nextUnsure && !broken) {
            if (answered >= position) {
                findings.missed(frame());
            } else if (gap == null) {
                gap = new Doubt(frame(), position, Math.max(next, answered));
                connection.markNotable();
            }
        }
        next = end;
        rounds = 0;
        Opcode.Operation operation = packet.opcode().operation();
        nextUnsure = operation == Opcode.Operation.READ_REQUEST && !isMeasurable(packet);
        if (!nextUnsure
                && (operation == Opcode.Operation.READ_REQUEST
                        || operation == Opcode.Operation.COMPARE_SWAP
                        || operation == Opcode.Operation.FETCH_ADD)) {
            addRead(new Reads.Read(
                    frame(),
                    position,
                    end,
                    packet.get(Layer.RETH, Reth.VIRTUAL_ADDRESS),
                    packet.get(Layer.RETH, Reth.LENGTH)));
        }
    }

    private void addRead(Reads.Read read) {
        if (reads == null) {
            reads = new Reads();
        }
        int outstanding = reads.add(read);
        if (requester.maxReadsOut() != Offer.UNKNOWN && outstanding > requester.maxReadsOut() && excessRead == null) {
            excessRead = new Doubt(frame(), read.first, reads.oldestOutstanding().first);
            connection.markNotable();
        }
    }

    private void repeat(Packet packet, long position, long end) {
        Reads.Read read = reads == null ? null : reads.covering(position);
        if (read != null && !asksAgainFor(read, packet, position, end)) {
            breakOff(() -> findings.insideRead(packet.psn(), duePsn(), read, position));
        } else if (position == previous && previousShape != 0 && shape(packet) != 0 && shape(packet) != previousShape) {
            breakOff(() -> findings.reused(packet.psn(), duePsn()));
        } else if (position < 0 && agreed && next < PLAUSIBLE_GAP) {
            breakOff(() -> findings.beforeStart(packet.psn(), duePsn(), startPsn));
        } else if (!broken) {
            findings.resent(packet.psn());
        }
        if (read != null) {
            read.repeated = true;
        }
        if (position <= previous) {
            rounds = position == resentFrom ? rounds + 1 : 1;
            resentFrame = rounds == 1 ? frame() : resentFrame;
            resentFrom = position;
            resentLength =
                    read == null ? packet.payloadLength() : (int) Math.min(read.length, Math.max(connection.mtu, 0));
            if (earlyAnswer != null) {
                earlyAnswer.repeats++;
            }
        }
        if (gap != null && position <= gap.due && end > gap.due) {
            gap = null;
        } else if (gap != null && position == gap.position) {
            gap.repeats++;
        }
        excessRead = null;
        next = Math.max(next, end);
    }

    /** A repeated READ may ask for only a part. */
    private boolean asksAgainFor(Reads.Read read, Packet packet, long position, long end) {
        if (packet.opcode().operation() != Opcode.Operation.READ_REQUEST) {
            return read.length == 0;
        }
        long address = read.address + (position - read.first) * connection.mtu;
        return !packet.has(Layer.RETH) || end == read.end || packet.get(Layer.RETH, Reth.VIRTUAL_ADDRESS) == address;
    }

    /** What a retransmission of a one-packet message cannot change; 0 for any other packet. */
    private static int shape(Packet packet) {
        Opcode opcode = packet.opcode();
        return opcode.startsMessage() && opcode.endsMessage() ? packet.payloadLength() << 8 | opcode.code() : 0;
    }

    void response(Packet packet) {
        if (stray != null && !stray.sender().equals(requester)) {
            stray = null;
        }
        // After the end, the queue pair may serve a connection that was set up without the CM.
        boolean live = !connection.isOver();
        if (live) {
            checkSize(packet, requester.other());
        }
        if (!started || broken || (!live && !isNear(packet.psn()))) {
            return;
        }
        long position = positionOf(packet.psn());
        int syndrome = packet.getInt(Layer.AETH, Aeth.SYNDROME);
        if (syndrome == Aeth.NAK_SEQUENCE_ERROR) {
            sequenceNak(packet, position);
        } else if (syndrome > Aeth.ACK) {
            refusal(syndrome, position);
        } else if (packet.has(Layer.AETH) || !packet.opcode().equals(Opcode.RC_ACKNOWLEDGE)) {
            acknowledgement(packet, position);
        }
    }

    private void sequenceNak(Packet packet, long position) {
        Reads.Read read = reads == null ? null : reads.covering(position);
        if (position < 0 && agreed && answered == 0) {
            breakOff(() -> findings.wrongExpectation(frame(), packet.psn(), startPsn));
        } else if (read != null && position > read.first) {
            breakOff(() -> findings.expectsInsideRead(packet.psn(), psnAt(read.end), read));
        } else if (position > next) {
            doubtAnswer(position - 1, false);
        } else {
            findings.sequenceNak(packet.psn());
            answeredUpTo(position);
            if (gap != null && position >= gap.due) {
                gap.due = position;
                gap.confirmed = true;
                nakNanos = connection.ledger.now();
            }
        }
    }

    private void refusal(int syndrome, long position) {
        boolean fatal = syndrome > Aeth.NAK_SEQUENCE_ERROR;
        if (fatal && excessRead != null && position == excessRead.position) {
            findings.tooManyReads(excessRead.frame, true);
        }
        if (position < next) {
            answeredUpTo(position);
        }
        rounds = 0;
        broken = fatal;
    }

    private void acknowledgement(Packet packet, long position) {
        boolean counted = !packet.has(Layer.AETH) || packet.get(Layer.AETH, Aeth.MSN) != 0;
        executed |= counted;
        firstAckFrame = firstAckFrame == 0 ? frame() : firstAckFrame;
        if (position >= next && !nextUnsure) {
            doubtAnswer(position, beganWithSend && !executed);
            return;
        }
        if (position < -1 && agreed && answered == 0) {
            breakOff(() -> findings.wrongExpectation(frame(), Psn.plus(packet.psn(), 1), startPsn));
            return;
        }
        Reads.Read read = reads == null ? null : reads.covering(position);
        if (read != null && !packet.opcode().equals(Opcode.RC_ACKNOWLEDGE)) {
            checkReadResponse(packet, position, read);
        }
        answeredUpTo(position + 1);
    }

    private void checkReadResponse(Packet packet, long position, Reads.Read read) {
        Opcode opcode = packet.opcode();
        if (excessRead != null && position == excessRead.due) {
            findings.tooManyReads(excessRead.frame, false);
            excessRead = null;
        }
        boolean placed = opcode.startsMessage() == (position == read.first)
                && opcode.endsMessage() == (position == read.end - 1);
        // A repeat that the capture missed may have asked for only the tail, whose response starts in the middle.
        boolean tail = opcode.startsMessage() && opcode.endsMessage() == (position == read.end - 1);
        if (!placed && !tail && !read.repeated) {
            long due = opcode.endsMessage() ? read.end - 1 : Math.max(answered, read.first);
            breakOff(() -> findings.misplacedResponse(opcode, packet.psn(), psnAt(due), read));
        }
    }

    /** The responder has answered a request that the capture does not show. */
    private void doubtAnswer(long position, boolean confirmed) {
        if (earlyAnswer == null) {
            earlyAnswer = new Doubt(frame(), position, next);
            earlyAnswer.confirmed = answered == 0 && agreed && (confirmed || position - next > PLAUSIBLE_GAP);
            connection.markNotable();
        }
    }

    private void answeredUpTo(long position) {
        if (position <= answered) {
            return;
        }
        answered = position;
        rounds = 0;
        if (reads != null) {
            reads.answeredUpTo(position);
        }
        if (gap != null && position >= gap.position) {
            findings.missed(gap.frame);
            gap = null;
        }
        if (excessRead != null && position > excessRead.due) {
            excessRead = null;
        }
    }

    private void checkSize(Packet packet, Side sender) {
        int length = packet.payloadLength();
        if (connection.mtu != Offer.UNKNOWN
                && (length > connection.mtu
                        || (length < connection.mtu && !packet.opcode().endsMessage()))) {
            breakOff(() -> findings.wrongSize(sender, packet.opcode(), length));
        }
    }

    void breakOff(Runnable finding) {
        if (!broken) {
            broken = true;
            finding.run();
        }
    }

    void conclude() {
        new FlowVerdict(this).conclude();
    }
}
