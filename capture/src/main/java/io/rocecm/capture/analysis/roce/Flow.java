package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.FlowMeter;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.internal.Psn;
import org.jspecify.annotations.Nullable;

/**
 * The requests to one queue pair, and their responses. A handshake, if there was one, only adds what was agreed.
 *
 * <p>A PSN that is not the next one may be a retransmission, a loss before the tap, a frame that the capture missed, or a
 * fault. So it is only a {@link Doubt} until what the peers do next clears it, and those that remain are left to
 * {@link FlowVerdict}. Positions count PSNs from the start of the flow, and do not wrap.
 */
final class Flow {
    /** A PSN further than this from where it should be is not explained by frames that the capture missed. */
    private static final int PLAUSIBLE_GAP = 1 << 16;

    private static final int UNLIMITED_RNR_RETRIES = 7;

    /** A packet with the right PSN for this flow, but for another queue pair. */
    record Stray(long frame, Side sender, int qpn, long position) {}

    /** A refusal for good, with how many READs were outstanding. */
    record FatalNak(long frame, int psn, int syndrome, int reads) {}

    final Ledger ledger;
    final Peer source;
    final Peer destination;
    final int qpn;

    /** Null without a handshake. */
    final @Nullable Side requester;

    final FlowFindings findings;
    final FlowMeter meter;
    private final MessageOrder order = new MessageOrder();

    /** The agreed one, or else the size at which the first long message was cut. */
    int mtu;

    /** Without a handshake: how {@link LooseFlows} finds its answers. */
    LooseFlows.@Nullable Pairing pairing;

    /** The largest payload of a request, and where the first of that size was. */
    int largest;

    long largestAt;
    long resentNanos;
    long firstResentFrame;

    /** RNR NAKs in a row, and the frame of the one that used up the agreed retries. */
    private int notReadyNaks;

    long rnrExhaustedFrame;
    int rnrSyndrome;

    @Nullable
    FatalNak fatalNak;

    /** An answer that expects a PSN far from any that was sent; its {@code position} is that PSN. */
    @Nullable
    Doubt otherExpectation;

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
        this(
                requester.connection.ledger,
                requester.peer,
                requester.other().peer,
                requester.other().qpn(),
                requester);
    }

    Flow(Ledger ledger, Peer source, Peer destination, int qpn, @Nullable Side requester) {
        this.ledger = ledger;
        this.source = source;
        this.destination = destination;
        this.qpn = qpn;
        this.requester = requester;
        meter = new FlowMeter(
                ledger, source.host, destination.host, qpn, requester == null ? 0 : requester.connection.number);
        mtu = requester == null ? Offer.UNKNOWN : requester.connection.mtu;
        startPsn = requester != null && requester.connection.rivalReply == null
                ? requester.other().advertisedPsn()
                : Offer.UNKNOWN;
        agreed = startPsn != Offer.UNKNOWN;
        findings = new FlowFindings(this);
    }

    int maxReadsOut() {
        return requester == null ? Offer.UNKNOWN : requester.maxReadsOut();
    }

    /** The PSN that the requester advertised, for its peer to start with. */
    int advertisedPsn() {
        return requester == null ? Offer.UNKNOWN : requester.advertisedPsn();
    }

    /** Whether the handshake has been followed by a DREQ or a refusal. */
    boolean isOver() {
        return requester != null && requester.connection.isOver();
    }

    /** Whether the answers may be those of another flow with the same PSNs. */
    boolean isPairedInDoubt() {
        return pairing != null && pairing.inDoubt;
    }

    void markNotable() {
        meter.markFault();
        if (requester != null) {
            requester.connection.markNotable();
        }
    }

    /** Whether it has sent this PSN, and had no answer to it. */
    boolean isOutstanding(int psn) {
        long position = positionOf(psn);
        return position >= answered && (position < next || (nextUnsure && position < next + PLAUSIBLE_GAP));
    }

    /** Whether it has not come as far as this PSN. */
    boolean isYetToSend(int psn) {
        return positionOf(psn) >= next && !nextUnsure;
    }

    /** Forgets the answers, which have turned out to be another flow's. */
    void disown() {
        answered = 0;
        earlyAnswer = null;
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
        return ledger.frame();
    }

    /** Takes a packet that would fit here if it were not addressed to another queue pair. */
    void misdirected(Packet packet, Side sender) {
        if (stray == null) {
            stray = new Stray(frame(), sender, packet.destinationQp(), positionOf(packet.psn()));
            markNotable();
        } else if (!stray.sender().equals(sender)
                && stray.qpn() != stray.sender().qpn()) {
            // It is answered, so that is a working connection with the same PSNs, whose handshake the capture lacks.
            stray = null;
        }
    }

    /** Takes a request that was already on its way when the connection ended. */
    void lateRequest(Packet packet) {
        if (started) {
            long position = positionOf(packet.psn());
            meter.request(packet, position, position + span(packet));
        }
    }

    /** Takes a request. {@code before} is the flow on which some host last sent one. */
    void request(Packet packet, @Nullable Flow before) {
        if (startPsn == Offer.UNKNOWN) {
            startPsn = packet.psn();
        }
        checkSize(packet, true);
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
        meter.request(packet, position, end);
        if (rnrExhaustedFrame != 0 && position <= answered) {
            findings.notReady(rnrExhaustedFrame, psnAt(answered), rnrSyndrome);
            rnrExhaustedFrame = 0;
        }
        if (otherExpectation != null && otherExpectation.position == packet.psn()) {
            otherExpectation = null;
        }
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
        if (position == 0 || !agreed || requester == null) {
            return;
        }
        long earlier = before != null
                        && before.requester != null
                        && before.source.key == source.key
                        && (psn == before.duePsn() || psn == before.startPsn)
                ? before.requester.connection.number
                : 0;
        boolean inherited = earlier != 0 && earlier < requester.connection.number;
        boolean swapped = psn == advertisedPsn();
        // Where PSNs start alike and close together, either match may be chance after a few missed frames.
        boolean close = position > 0 && position <= 8;
        if (position < 0 || position > PLAUSIBLE_GAP || (!close && (swapped || inherited))) {
            breakOff(() -> findings.wrongStart(psn, startPsn, swapped, inherited ? earlier : 0));
        }
    }

    private long span(Packet packet) {
        if (packet.opcode().operation() != Opcode.Operation.READ_REQUEST || !isMeasurable(packet)) {
            return 1;
        }
        return mtu == Offer.UNKNOWN ? 1 : Math.max((packet.get(Layer.RETH, Reth.LENGTH) + mtu - 1) / mtu, 1);
    }

    private boolean isMeasurable(Packet read) {
        return read.has(Layer.RETH)
                && (mtu != Offer.UNKNOWN || read.get(Layer.RETH, Reth.LENGTH) <= Mtu.MTU_256.bytes());
    }

    private void advance(Packet packet, long position, long end) {
        if (position > next && !nextUnsure && !broken) {
            if (answered >= position) {
                findings.missed(frame());
            } else if (gap == null) {
                gap = new Doubt(frame(), position, Math.max(next, answered));
                markNotable();
            }
        }
        String disorder = order.accept(packet, position == next);
        if (disorder != null && !broken) {
            findings.badSequence(true, disorder);
        }
        if (packet.payloadLength() > largest) {
            largest = packet.payloadLength();
            largestAt = position;
        }
        next = end;
        rounds = 0;
        Opcode.Operation operation = packet.opcode().operation();
        nextUnsure = operation == Opcode.Operation.READ_REQUEST && !isMeasurable(packet);
        if (!nextUnsure
                && (operation == Opcode.Operation.READ_REQUEST
                        || operation == Opcode.Operation.COMPARE_SWAP
                        || operation == Opcode.Operation.FETCH_ADD
                        || operation == Opcode.Operation.FLUSH
                        || operation == Opcode.Operation.ATOMIC_WRITE)) {
            addRead(new Reads.Read(
                    frame(),
                    position,
                    end,
                    packet.get(Layer.RETH, Reth.VIRTUAL_ADDRESS),
                    operation == Opcode.Operation.READ_REQUEST ? packet.get(Layer.RETH, Reth.LENGTH) : 0));
        }
    }

    private void addRead(Reads.Read read) {
        if (reads == null) {
            reads = new Reads();
        }
        int outstanding = reads.add(read);
        if (maxReadsOut() != Offer.UNKNOWN && outstanding > maxReadsOut() && excessRead == null) {
            excessRead = new Doubt(frame(), read.first, reads.oldestOutstanding().first);
            markNotable();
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
        } else if (!broken && !meter.isAfterRnr()) {
            findings.resent(packet.psn());
        }
        if (read != null) {
            read.repeated = true;
        }
        if (position <= previous) {
            rounds = position == resentFrom ? rounds + 1 : 1;
            resentFrame = rounds == 1 ? frame() : resentFrame;
            resentNanos = rounds == 1 ? ledger.now() : resentNanos;
            resentFrom = position;
            firstResentFrame = firstResentFrame == 0 ? frame() : firstResentFrame;
            resentLength = read == null ? packet.payloadLength() : (int) Math.min(read.length, Math.max(mtu, 0));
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
        long address = read.address + (position - read.first) * mtu;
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
        boolean live = !isOver();
        if (live) {
            checkSize(packet, false);
        }
        int syndrome = packet.getInt(Layer.AETH, Aeth.SYNDROME);
        if (!started || (!live && !isNear(packet.psn()))) {
            findings.unpairedNak(packet.psn(), syndrome);
            return;
        }
        long position = positionOf(packet.psn());
        meter.response(packet, position, isOutstanding(packet.psn()));
        if (syndrome > Aeth.NAK_SEQUENCE_ERROR && fatalNak == null) {
            fatalNak =
                    new FatalNak(frame(), packet.psn(), syndrome, reads == null ? 0 : reads.outstandingUpTo(position));
        }
        if (broken) {
            return;
        }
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
        } else if (position < 0 && answered == 0) {
            expectsOther(packet.psn(), true);
        } else if (read != null && position > read.first && !isPairedInDoubt()) {
            breakOff(() -> findings.expectsInsideRead(packet.psn(), psnAt(read.end), read));
        } else if (position > next) {
            doubtAnswer(position - 1, false);
        } else {
            // Linux follows an RNR NAK with a sequence NAK for the packets behind the refused one.
            if (!meter.isAfterRnr()) {
                findings.sequenceNak(packet.psn());
            }
            answeredUpTo(position);
            if (gap != null && position >= gap.due) {
                gap.due = position;
                gap.confirmed = true;
                nakNanos = ledger.now();
            }
        }
    }

    /** Notes an answer that shows which PSN the responder expects. It may be meant for another flow. */
    void expectsOther(int psn, boolean byNak) {
        if (otherExpectation == null || otherExpectation.position != psn) {
            otherExpectation = new Doubt(frame(), psn, next);
        }
        otherExpectation.repeats++;
        otherExpectation.confirmed |= byNak;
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
        if (!fatal) {
            notReady(syndrome, position);
        }
    }

    private void notReady(int syndrome, long position) {
        int allowed = requester == null ? Offer.UNKNOWN : requester.other().rnrRetries;
        if (allowed != Offer.UNKNOWN && allowed != UNLIMITED_RNR_RETRIES && ++notReadyNaks > allowed) {
            rnrExhaustedFrame = frame();
            rnrSyndrome = syndrome;
        } else {
            findings.notReady(frame(), psnAt(position), syndrome);
        }
    }

    private void acknowledgement(Packet packet, long position) {
        boolean counted = !packet.has(Layer.AETH) || packet.get(Layer.AETH, Aeth.MSN) != 0;
        executed |= counted;
        firstAckFrame = firstAckFrame == 0 ? frame() : firstAckFrame;
        if (position >= next && !nextUnsure) {
            doubtAnswer(position, beganWithSend && !executed);
            return;
        }
        // A responder never takes back what it has acknowledged.
        if (earlyAnswer != null
                && position >= answered
                && position < earlyAnswer.position
                && packet.opcode().equals(Opcode.RC_ACKNOWLEDGE)) {
            if (!isPairedInDoubt()) {
                findings.badAck(earlyAnswer.frame, psnAt(earlyAnswer.position), psnAt(earlyAnswer.due - 1));
            }
            earlyAnswer = null;
        }
        if (position < -1 && agreed && answered == 0) {
            breakOff(() -> findings.wrongExpectation(frame(), Psn.plus(packet.psn(), 1), startPsn));
            return;
        }
        Reads.Read read = reads == null ? null : reads.covering(position);
        if (read != null && !packet.opcode().equals(Opcode.RC_ACKNOWLEDGE) && !isPairedInDoubt()) {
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
        } else if (placed && opcode.endsMessage() && read.length > 0 && !read.repeated) {
            long length = (position - read.first) * mtu + packet.payloadLength();
            if (length != read.length) {
                findings.badSequence(
                        false,
                        "ends a READ response after " + length + " bytes, where the RETH asked for " + read.length);
            }
        }
    }

    /** The responder has answered a request that the capture does not show. */
    private void doubtAnswer(long position, boolean confirmed) {
        if (earlyAnswer == null) {
            earlyAnswer = new Doubt(frame(), position, next);
            earlyAnswer.confirmed = answered == 0 && agreed && (confirmed || position - next > PLAUSIBLE_GAP);
            markNotable();
        }
    }

    private void answeredUpTo(long position) {
        if (position <= answered) {
            return;
        }
        answered = position;
        rounds = 0;
        notReadyNaks = 0;
        rnrExhaustedFrame = 0;
        otherExpectation = null;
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

    private void checkSize(Packet packet, boolean fromRequester) {
        int length = packet.payloadLength();
        boolean full = !packet.opcode().endsMessage();
        if (mtu == Offer.UNKNOWN && full) {
            if (length >= Mtu.MTU_256.bytes() && length <= Mtu.MTU_4096.bytes() && Integer.bitCount(length) == 1) {
                mtu = length;
            } else {
                breakOff(() -> findings.wrongSize(fromRequester, packet.opcode(), length));
            }
        } else if (mtu != Offer.UNKNOWN
                && (length > mtu || (length < mtu && full))
                && (fromRequester || !isPairedInDoubt())) {
            breakOff(() -> findings.wrongSize(fromRequester, packet.opcode(), length));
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
