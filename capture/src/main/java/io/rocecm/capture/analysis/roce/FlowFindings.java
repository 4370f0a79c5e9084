package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Opcode;
import java.util.function.Supplier;

/** Puts what a {@link Flow} finds into words. Unless it is given a frame, a finding is about the current one. */
final class FlowFindings {
    private static final String SWAPPED =
            " That is the PSN that it advertised itself: the starting PSNs are applied the wrong way round.";

    private final Side requester;

    FlowFindings(Side requester) {
        this.requester = requester;
    }

    void wrongStart(int psn, int agreed, boolean swapped, long inheritedFrom) {
        unexpected(
                now(),
                () -> "The " + requester + " starts with PSN " + psn + " where the agreed " + agreed + " is due."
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
        Side responder = requester.other();
        unexpected(
                frame,
                () -> "The " + responder + " answers as if it expected PSN " + expected + " where " + due
                        + " is due, so its receive PSN is not the agreed one."
                        + (expected == requester.advertisedPsn()
                                ? " That is the PSN that its peer advertised: the starting PSNs are applied the wrong way "
                                        + "round."
                                : ""));
    }

    void expectsInsideRead(int expected, int due, Reads.Read read) {
        unexpected(
                now(),
                () -> "The " + requester.other() + " expects PSN " + expected + " where " + due + " is due. " + read
                        + ", and it counted too few.");
    }

    void misplacedResponse(Opcode opcode, int psn, int due, Reads.Read read) {
        unexpected(
                now(),
                () -> "The " + requester.other() + " sends " + opcode + " with PSN " + psn + " where " + due
                        + " is due. " + read + ", one for each packet of the response.");
    }

    void notExecuted(long frame, int psn) {
        requester.connection.raiseOrWarn(
                false,
                FindingCode.UNEXPECTED_PSN,
                ownKey(),
                () -> "The " + requester.other() + " acknowledges the first SEND, PSN " + psn
                        + ", but counts no message (MSN 0), and nothing follows. It may have taken it for a "
                        + "duplicate, if its receive PSN is one too high.",
                frame);
    }

    Runnable wrongQueuePair(long frame, Side sender, int qpn) {
        return () -> requester.connection.raise(
                FindingCode.WRONG_QPN,
                Keys.of(requester.connection.number, sender.isClient() ? 1 : 0),
                () -> "The " + sender + " sends to destination QPN " + qpn + (qpn == sender.qpn() ? ", its own," : "")
                        + " where the agreed " + sender.other().qpn() + " is due.",
                frame);
    }

    void wrongSize(Side sender, Opcode opcode, int length) {
        int mtu = requester.connection.mtu;
        boolean anMtu = Integer.bitCount(length) == 1 && !opcode.endsMessage();
        requester.connection.raise(
                FindingCode.MTU_MISMATCH,
                Keys.of(sender.peer.key, mtu),
                () -> "The " + sender + " sends " + length + " bytes in " + opcode + ", which must carry "
                        + (opcode.endsMessage() ? "at most" : "exactly") + " the agreed MTU of " + mtu + "."
                        + (anMtu ? " It is using an MTU of " + length + "." : ""),
                now());
    }

    void fullResponsesDropped(long frame, int rounds) {
        int mtu = requester.connection.mtu;
        requester.connection.raise(
                FindingCode.MTU_MISMATCH,
                Keys.of(requester.peer.key, mtu),
                () -> "The " + requester + " hears its peer, but drops READ responses of the agreed MTU, " + mtu
                        + " bytes, and asked again " + rounds + " times. Its queue pair or its link has another MTU.",
                frame);
    }

    void tooManyReads(long frame, boolean refused) {
        requester.connection.raiseOrWarn(
                refused,
                FindingCode.READ_DEPTH_EXCEEDED,
                pathKey(),
                () -> "The " + requester + " has more READs or atomics outstanding than the agreed "
                        + requester.maxReadsOut()
                        + (refused ? ", and its peer refused." : ". Its peer answered all the same."),
                frame);
    }

    void stalled(long frame, int psn, int rounds, int length, boolean answered) {
        boolean large = length > Mtu.MTU_256.bytes();
        String hint = answered
                ? " although it was answered, so it drops the answers."
                        + (large ? " They carry " + length + " bytes: its MTU may not be the agreed one." : "")
                : " and it was never acknowledged."
                        + (large
                                ? " That takes packets of " + length
                                        + " bytes: the link's or the receiver's MTU may be too small."
                                : "");
        requester.connection.raise(
                FindingCode.STALLED_TRANSFER,
                ownKey(),
                () -> "The " + requester + " repeated PSN " + psn + " " + rounds + " times" + hint,
                frame);
    }

    void resent(int psn) {
        requester.connection.raise(
                FindingCode.PACKET_LOSS,
                pathKey(),
                () -> requester.peer + " sent data to " + requester.other().peer + " again, first PSN " + psn + ".",
                now());
    }

    void sequenceNak(int psn) {
        requester.connection.raise(
                FindingCode.PACKET_LOSS,
                ~pathKey(),
                () -> requester.other().peer + " sent a sequence NAK: PSN " + psn + " from " + requester.peer
                        + " had not arrived when a later one did.",
                now());
    }

    void missed(long frame) {
        requester.connection.raise(
                FindingCode.MISSED_FRAMES,
                ~pathKey(),
                () -> "The capture lacks data packets from " + requester.peer + " to " + requester.other().peer
                        + ", and nothing shows that they were lost.",
                frame);
    }

    private String sends(int psn, int due) {
        return "The " + requester + " sends PSN " + psn + " where " + due + " is due.";
    }

    private void unexpected(long frame, Supplier<String> message) {
        requester.connection.raise(FindingCode.UNEXPECTED_PSN, ownKey(), message, frame);
    }

    private long now() {
        return requester.connection.ledger.frame();
    }

    private long ownKey() {
        return Keys.of(requester.connection.number, requester.isClient() ? 2 : 3);
    }

    private long pathKey() {
        return Keys.of(requester.peer.key, requester.other().peer.key);
    }
}
