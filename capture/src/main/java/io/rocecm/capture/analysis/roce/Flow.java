package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.FlowMeter;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.internal.Psn;
import org.jspecify.annotations.Nullable;

/**
 * The requests to one queue pair. A handshake, if there was one, only adds what was agreed.
 *
 * <p>A PSN that is not the next one may be a retransmission, a loss before the tap, a frame that the capture missed, or a
 * fault. So it is only a {@link Doubt} until what the peers do next clears it, and those that remain are left to
 * {@link FlowVerdict}. Positions count PSNs from the start of the flow, and do not wrap.
 */
final class Flow {
    /** A PSN further than this from where it should be is not explained by frames that the capture missed. */
    static final int PLAUSIBLE_GAP = 1 << 16;

    /** A packet with the right PSN for this flow, but for another queue pair. */
    record Stray(long frame, ConnectionEnd sender, int qpn, long position) {}

    final Ledger ledger;
    final Peer source;
    final Peer destination;
    final int qpn;
    /** Null without a handshake. */
    final @Nullable ConnectionEnd requester;
    /** Whether a handshake gave {@link #startPsn}. */
    final boolean agreed;

    final FlowMeter meter;
    final PacketSizes sizes;
    final Answers answers = new Answers(this);
    final Reads reads = new Reads(this);
    final Refusals refusals = new Refusals(this);
    final Resends resends = new Resends();
    final FlowFindings findings = new FlowFindings(this);
    private final MessageOrder order = new MessageOrder();
    /** Without a handshake: how {@link LooseFlows} finds its answers. */
    LooseFlows.@Nullable Pairing pairing;

    /** The PSN at position 0, or unknown until the first request if the capture lacks the offer. */
    int startPsn;

    boolean started;
    boolean beganWithSend;
    /** Set by the first fault, after which the PSNs say nothing more. */
    boolean broken;
    /** The position of the next new request. */
    long next;
    /** Whether a READ of unknown size has made {@link #next} too low. */
    boolean nextUnsure;

    private long previous = -1;
    private int previousShape;

    /** A request that came when an earlier one was due. */
    @Nullable
    Doubt gap;

    @Nullable
    Stray stray;

    Flow(ConnectionEnd requester) {
        this(
                requester.connection.ledger,
                requester.peer,
                requester.other().peer,
                requester.other().qpn(),
                requester);
    }

    Flow(Ledger ledger, Peer source, Peer destination, int qpn, @Nullable ConnectionEnd requester) {
        this.ledger = ledger;
        this.source = source;
        this.destination = destination;
        this.qpn = qpn;
        this.requester = requester;
        meter = new FlowMeter(
                ledger, source.host, destination.host, qpn, requester == null ? 0 : requester.connection.number);
        sizes = new PacketSizes(requester == null ? Offer.UNKNOWN : requester.connection.mtu);
        startPsn = requester != null && requester.connection.rivalReply == null
                ? requester.other().advertisedPsn()
                : Offer.UNKNOWN;
        agreed = startPsn != Offer.UNKNOWN;
    }

    /** The PSN that the requester advertised, for its peer to start with. */
    int advertisedPsn() {
        return requester == null ? Offer.UNKNOWN : requester.advertisedPsn();
    }

    int retryCount() {
        return requester == null ? Offer.UNKNOWN : requester.connection.retryCount;
    }

    /** Whether the handshake has been followed by a DREQ or a refusal. */
    boolean isOver() {
        return requester != null && requester.connection.isOver();
    }

    /** Whether the answers may be those of another flow with the same PSNs. */
    boolean isPairedInDoubt() {
        return pairing != null && pairing.inDoubt;
    }

    /** Without a handshake: the size at which the responder cuts its own messages, if that is known to differ. */
    int differingMtuOfPeer() {
        int peers = pairing == null || sizes.mtu == Offer.UNKNOWN ? Offer.UNKNOWN : pairing.peersMtu();
        return peers == sizes.mtu ? Offer.UNKNOWN : peers;
    }

    /** Whether it has sent this PSN, and had no answer to it. */
    boolean isOutstanding(int psn) {
        long position = positionOf(psn);
        return position >= answers.upTo && position < next + (nextUnsure ? PLAUSIBLE_GAP : 0);
    }

    /** Whether it has not come as far as this PSN. */
    boolean isYetToSend(int psn) {
        return positionOf(psn) >= next && !nextUnsure;
    }

    /** The PSN of the next new request, or {@link Offer#UNKNOWN}. */
    int duePsn() {
        return startPsn == Offer.UNKNOWN ? Offer.UNKNOWN : psnAt(next);
    }

    boolean isNear(int psn) {
        return startPsn == Offer.UNKNOWN || Math.abs(Psn.ahead(psn, psnAt(next))) <= PLAUSIBLE_GAP;
    }

    boolean awaitsResponse(int psn) {
        if (startPsn == Offer.UNKNOWN) {
            return false;
        }
        long position = positionOf(psn);
        return (position >= answers.upTo && position < next)
                || (stray != null && position >= stray.position() && position < stray.position() + 128);
    }

    int psnAt(long position) {
        return Psn.plus(startPsn, position);
    }

    long positionOf(int psn) {
        return next + Psn.ahead(psn, psnAt(next));
    }

    /** A doubt about the current packet, which the reports will show. */
    Doubt doubt(long position, long due) {
        markNotable();
        return new Doubt(ledger.frame(), position, due);
    }

    private void markNotable() {
        meter.markFault();
        if (requester != null) {
            requester.connection.markNotable();
        }
    }

    /** Takes a packet that would fit here if it were not addressed to another queue pair. */
    void misdirected(Packet packet, ConnectionEnd sender) {
        if (stray == null) {
            stray = new Stray(ledger.frame(), sender, packet.destinationQp(), positionOf(packet.psn()));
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
            meter.request(packet, position, position + sizes.span(packet));
        }
    }

    /** Takes a request. {@code before} is the flow on which some host last sent one. */
    void request(Packet packet, @Nullable Flow before) {
        checkSize(packet, true);
        if (!started) {
            start(packet, before);
        }
        long position = positionOf(packet.psn());
        long end = position + sizes.span(packet);
        if (stray != null && stray.sender().equals(requester) && position >= stray.position()) {
            stray = null;
        }
        boolean resent = meter.request(packet, position, end);
        refusals.onRequest(position);
        answers.onRequest(packet.psn(), end);
        if (position >= next) {
            advance(packet, position, end);
        } else {
            repeat(packet, position, end, resent);
        }
        previous = position;
        previousShape = shape(packet);
    }

    void checkSize(Packet packet, boolean fromRequester) {
        boolean certain = fromRequester || !isPairedInDoubt();
        if (!sizes.fits(packet, certain) && certain) {
            breakOff(() -> findings.wrongSize(fromRequester, packet.opcode(), packet.payloadLength()));
        }
    }

    private void start(Packet packet, @Nullable Flow before) {
        int psn = packet.psn();
        started = true;
        startPsn = agreed ? startPsn : psn;
        long position = positionOf(psn);
        beganWithSend = position == 0 && packet.opcode().equals(Opcode.RC_SEND_ONLY);
        if (position == 0 || requester == null) {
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

    private void advance(Packet packet, long position, long end) {
        if (position > next && !nextUnsure && !broken) {
            if (answers.upTo >= position) {
                findings.missed(ledger.frame());
            } else if (gap == null) {
                gap = doubt(position, Math.max(next, answers.upTo));
            }
        }
        String disorder = order.accept(packet, position == next);
        if (disorder != null && !broken) {
            findings.badSequence(true, disorder);
        }
        sizes.noteNewRequest(packet, position);
        if (resends.rounds > 0) {
            resends.onNewRequest(this);
        }
        next = end;
        nextUnsure = !sizes.knowsSpan(packet);
        if (!nextUnsure) {
            reads.onNewRequest(packet, position, end);
        }
    }

    private void repeat(Packet packet, long position, long end, boolean resent) {
        Reads.Read read = reads.covering(position);
        if (read != null && !reads.asksAgainFor(read, packet, position, end)) {
            breakOff(() -> findings.insideRead(packet.psn(), duePsn(), read, position));
        } else if (position == previous && previousShape != 0 && shape(packet) != 0 && shape(packet) != previousShape) {
            breakOff(() -> findings.reused(packet.psn(), duePsn()));
        } else if (position < 0 && agreed && next < PLAUSIBLE_GAP) {
            breakOff(() -> findings.beforeStart(packet.psn(), duePsn(), startPsn));
        } else if (resent && !broken && !meter.isAfterRnr()) {
            findings.resent(packet.psn());
        }
        reads.onRepeat(read);
        if (position <= previous) {
            resends.goBack(
                    ledger,
                    position,
                    read == null ? packet.payloadLength() : (int) Math.min(read.length, Math.max(sizes.mtu, 0)));
            answers.onGoingBack();
        }
        if (gap != null && position <= gap.due && end > gap.due) {
            gap = null;
        } else if (gap != null && position == gap.position) {
            gap.repeats++;
        }
        next = Math.max(next, end);
    }

    /** What a retransmission of a one-packet message cannot change; 0 for any other packet. */
    private static int shape(Packet packet) {
        Opcode opcode = packet.opcode();
        return opcode.startsMessage() && opcode.endsMessage() ? packet.payloadLength() << 8 | opcode.code() : 0;
    }

    /** Raises the finding, unless there has been a fault already. */
    void breakOff(Runnable finding) {
        if (!broken) {
            broken = !findings.isHolding();
            finding.run();
        }
    }

    void conclude() {
        new FlowVerdict(this).conclude();
    }
}
