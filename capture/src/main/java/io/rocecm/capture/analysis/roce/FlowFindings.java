package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.track.FlowMeter;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Opcode;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts what a {@link Flow} finds into words. Unless it is given a frame, a finding is about the current one. */
final class FlowFindings {
    private static final String SWAPPED =
            " That is the PSN that it advertised itself: the starting PSNs are applied the wrong way round.";

    private final Flow flow;
    private boolean holding;
    private @Nullable Runnable held;

    FlowFindings(Flow flow) {
        this.flow = flow;
    }

    /** While this is on, the first error is kept back: it rests on an answer that may turn out to be another flow's. */
    void hold(boolean on) {
        holding = on;
    }

    boolean isHolding() {
        return holding;
    }

    /** The error that was kept back. */
    @Nullable
    Runnable held() {
        return held;
    }

    void wrongStart(int psn, int agreed, boolean swapped, long inheritedFrom) {
        unexpected(
                now(),
                () -> name(true) + " starts with PSN " + psn + " where the agreed " + agreed + " is due."
                        + (swapped
                                ? SWAPPED
                                : inheritedFrom != 0
                                        ? " It has kept its old send PSN from connection " + inheritedFrom + "."
                                        : ""));
    }

    void skipped(long frame, int psn, int due, boolean swapped, String hint) {
        unexpected(
                frame,
                () -> sends(psn, due) + " It never sends that one, so its peer accepts nothing more."
                        + (swapped ? SWAPPED : hint));
    }

    void insideRead(int psn, int due, Reads.Read read, long position) {
        unexpected(
                now(),
                () -> sends(psn, due) + " " + read
                        + ", and it counted too few, so its peer takes this request for a duplicate."
                        + read.otherMtuEndingAt(position));
    }

    void reused(int psn, int due) {
        unexpected(
                now(),
                () -> sends(psn, due)
                        + " It has just used that PSN for a different request, so its peer takes this one for a duplicate.");
    }

    void beforeStart(int psn, int due, int agreed) {
        unexpected(now(), () -> sends(psn, due) + " That is before the agreed start, " + agreed + ".");
    }

    void wrongExpectation(long frame, int expected, int due) {
        unexpected(
                frame,
                () -> name(false) + " answers as if it expected PSN " + expected + " where " + due
                        + " is due, so its receive PSN is not "
                        + (flow.requester == null ? "its peer's send PSN." : "the agreed one.")
                        + (expected == flow.advertisedPsn()
                                ? " That is the PSN that its peer advertised: the starting PSNs are applied the wrong way "
                                        + "round."
                                : ""));
    }

    void expectsInsideRead(int expected, int due, Reads.Read read) {
        unexpected(
                now(),
                () -> name(false) + " expects PSN " + expected + " where " + due + " is due. " + read
                        + ", and it counted too few.");
    }

    void misplacedResponse(Opcode opcode, int psn, int due, Reads.Read read) {
        unexpected(
                now(),
                () -> name(false) + " sends " + opcode + " with PSN " + psn + " where " + due + " is due. " + read
                        + ", one for each packet of the response.");
    }

    void notExecuted(long frame, int psn) {
        raiseOrWarn(
                false,
                FindingCode.UNEXPECTED_PSN,
                ownKey(),
                () -> name(false) + " acknowledges the first SEND, PSN " + psn
                        + ", but counts no message (MSN 0), and nothing follows. It may have taken it for a "
                        + "duplicate, if its receive PSN is one too high.",
                frame);
    }

    Runnable wrongQueuePair(long frame, ConnectionEnd sender, int qpn) {
        return () -> raise(
                FindingCode.WRONG_QPN,
                Keys.of(sender.connection.number, sender.isClient() ? 1 : 0),
                () -> "The " + sender + " sends to destination QPN " + qpn + (qpn == sender.qpn() ? ", its own," : "")
                        + " where the agreed " + sender.other().qpn() + " is due.",
                frame);
    }

    void wrongSize(boolean fromRequester, Opcode opcode, int length) {
        int mtu = flow.sizes.mtu;
        boolean anMtu = Integer.bitCount(length) == 1 && !opcode.endsMessage();
        String due = mtu == Offer.UNKNOWN
                ? "one MTU: 256, 512, 1024, 2048 or 4096 bytes"
                : flow.requester == null
                        ? "the " + mtu + " bytes at which this flow's messages were cut"
                        : "the agreed MTU of " + mtu;
        raise(
                FindingCode.MTU_MISMATCH,
                Keys.of((fromRequester ? flow.source : flow.destination).key, mtu),
                () -> name(fromRequester) + " sends " + length + " bytes in " + opcode + ", which must carry "
                        + (opcode.endsMessage() ? "at most " : "exactly ") + due + "."
                        + (anMtu ? " It is using an MTU of " + length + "." : ""),
                now());
    }

    void differentMtus(long frame) {
        raise(
                FindingCode.MTU_MISMATCH,
                flow.source.key + flow.destination.key,
                () -> flow.source + " cuts its messages at " + flow.sizes.mtu + " bytes, and " + flow.destination
                        + " at " + flow.differingMtuOfPeer() + ". Neither takes the other's packets.",
                frame);
    }

    void otherVersion(long frame) {
        raise(
                FindingCode.VERSION_MISMATCH,
                flow.source.key + flow.destination.key,
                () -> versions(flow.source, flow.destination),
                frame);
    }

    static String versions(Peer one, Peer other) {
        return (one.speaksV1 ? one : other) + " speaks RoCEv1 and " + (one.speaksV1 ? other : one)
                + " RoCEv2, so each drops the other's packets. Check the GID index.";
    }

    void badSequence(boolean fromRequester, String clause) {
        raise(FindingCode.BAD_SEQUENCE, ownKey(), () -> name(fromRequester) + " " + clause + ".", now());
    }

    void badAck(long frame, int psn, int latest) {
        raise(
                FindingCode.BAD_ACK,
                ownKey(),
                () -> name(false) + " acknowledges PSN " + psn + " when nothing after " + latest
                        + " had been sent, and then goes on from where it was.",
                frame);
    }

    void heavyLoss() {
        FlowMeter meter = flow.meter;
        raise(
                FindingCode.HEAVY_LOSS,
                pathKey(),
                () -> name(true) + " sent " + meter.resentPackets() + " of " + meter.packets()
                        + " packets again (" + ValueText.percent(meter.resentPackets(), meter.packets())
                        + ") in its flow to QP " + flow.qpn + " of "
                        + flow.destination + ". " + meter.verdict(),
                Math.max(flow.resends.firstFrame, meter.firstFrame()));
    }

    void fullResponsesDropped(long frame, int rounds) {
        int mtu = flow.sizes.mtu;
        raise(
                FindingCode.MTU_MISMATCH,
                Keys.of(flow.source.key, mtu),
                () -> name(true) + " hears its peer, but drops READ responses of the agreed MTU, " + mtu
                        + " bytes, and asked again " + rounds + " times. Its queue pair or its link has another MTU.",
                frame);
    }

    void tooManyReads(long frame, boolean refused) {
        raiseOrWarn(
                refused,
                FindingCode.READ_DEPTH_EXCEEDED,
                pathKey(),
                () -> name(true) + " has more READs or atomics outstanding than the agreed "
                        + flow.reads.agreedDepth()
                        + (refused ? ", and its peer refused." : ". Its peer answered all the same."),
                frame);
    }

    void stalled(boolean answered, boolean paused) {
        int retries = flow.retryCount();
        raise(
                FindingCode.STALLED_TRANSFER,
                ownKey(),
                () -> name(true) + " repeated PSN " + flow.psnAt(flow.resends.from)
                        + (flow.requester == null ? " (to QP " + flow.qpn + " of " + flow.destination + ") " : " ")
                        + ValueText.count(flow.resends.rounds, "time")
                        + (answered
                                ? " although it was answered, so it drops the answers."
                                : " and it was never acknowledged.")
                        + (paused ? " Pause frames held its priority meanwhile." : sizeEvidence(answered))
                        + (flow.resends.rounds == retries
                                ? " That uses up the REQ's retry count of " + retries + ", so its queue pair fails."
                                : ""),
                flow.resends.frame);
    }

    private String sizeEvidence(boolean answered) {
        int length = flow.resends.length;
        if (length <= Mtu.MTU_256.bytes() || (flow.isPairedInDoubt() && flow.answers.upTo > flow.resends.from)) {
            return "";
        }
        if (answered) {
            return " They carry " + length + " bytes: its MTU may not be the agreed one.";
        }
        if (flow.answers.upTo > flow.sizes.largestAt && length <= flow.sizes.largest) {
            return " Packets of this size had been acknowledged before, so the path or the peer has failed since.";
        }
        return flow.answers.upTo > 0
                ? " Smaller packets were answered, but none of " + length
                        + " bytes: the link's MTU is probably too small for them."
                : " That takes packets of " + length + " bytes: the link's or the receiver's MTU may be too small.";
    }

    void resent(int psn) {
        raise(
                FindingCode.PACKET_LOSS,
                pathKey(),
                () -> flow.source + " sent data to " + flow.destination + " again, first PSN " + psn + ".",
                now());
    }

    void sequenceNak(int psn) {
        raise(
                FindingCode.PACKET_LOSS,
                ~pathKey(),
                () -> flow.destination + " sent a sequence NAK: PSN " + psn + " from " + flow.source
                        + " had not arrived when a later one did.",
                now());
    }

    void missed(long frame) {
        raise(
                FindingCode.MISSED_FRAMES,
                ~pathKey(),
                () -> "The capture lacks data packets from " + flow.source + " to " + flow.destination
                        + ", and nothing shows that they were lost.",
                frame);
    }

    private String sends(int psn, int due) {
        return name(true) + " sends PSN " + psn + " where " + due + " is due.";
    }

    private void unexpected(long frame, Supplier<String> message) {
        raise(FindingCode.UNEXPECTED_PSN, ownKey(), message, frame);
    }

    private long now() {
        return flow.ledger.frame();
    }

    private long ownKey() {
        return flow.requester == null
                ? Keys.of(pathKey(), flow.qpn)
                : Keys.of(flow.requester.connection.number, flow.requester.isClient() ? 2 : 3);
    }

    /** {@code The client 192.0.2.1}, or without a handshake {@code The requester 192.0.2.1}. */
    private String name(boolean ofRequester) {
        if (flow.requester == null) {
            return ofRequester ? "The requester " + flow.source : "The responder " + flow.destination;
        }
        return "The " + (ofRequester ? flow.requester : flow.requester.other());
    }

    void raise(FindingCode code, long sameAs, Supplier<String> message, long frame) {
        raise(code, code.severity(), sameAs, message, frame);
    }

    private void raiseOrWarn(boolean certain, FindingCode code, long sameAs, Supplier<String> message, long frame) {
        raise(code, certain ? code.severity() : Severity.WARNING, sameAs, message, frame);
    }

    void raise(FindingCode code, Severity severity, long sameAs, Supplier<String> message, long frame) {
        boolean holds = holding && severity == Severity.ERROR;
        if (holds && held != null) {
            return;
        }
        if (severity == Severity.ERROR && frame == now()) {
            flow.meter.markFault();
        }
        if (holds) {
            String text = message.get();
            held = () -> raise(code, sameAs, () -> text, frame);
            return;
        }
        flow.meter.noteFinding(severity);
        if (flow.requester == null) {
            flow.ledger.raise(code, severity, sameAs, message, frame);
        } else {
            flow.requester.connection.raise(code, severity, sameAs, message, frame);
        }
    }

    long pathKey() {
        return Keys.of(flow.source.key, flow.destination.key);
    }
}
