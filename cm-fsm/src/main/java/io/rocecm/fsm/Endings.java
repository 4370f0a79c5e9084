package io.rocecm.fsm;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import java.util.Optional;
import java.util.OptionalInt;

/** Puts endings into words that say what to do next. */
final class Endings {
    static final Ending PEER_DISCONNECTED = Ending.of(EndReason.PEER_DISCONNECTED, "the peer disconnected");
    static final Ending PEER_DISCONNECTED_EARLY =
            Ending.of(EndReason.PEER_DISCONNECTED, "the peer disconnected before its RTU arrived");
    static final Ending STALE =
            Ending.of(EndReason.STALE, "stale: the peer reuses this connection's QPN, so it has probably restarted");
    static final Ending NO_QUEUE_PAIR =
            Ending.of(EndReason.NO_QUEUE_PAIR, "no queue pair became free: the device has them all in use");

    private Endings() {}

    static Ending rejected(CmId id, Rej rej) {
        RejectReason reason = rej.reason();
        PrivateData data = PrivateData.of(rej.privateData());
        boolean answersOurReq = id.state == State.REQ_SENT || id.state == State.MRA_REQ_RCVD;
        EndReason endReason = EndReason.REJECTED;
        String advice = id.peer + " says: " + reason.text();
        if (reason.equals(RejectReason.TIMEOUT) && id.role == CmId.Role.SERVER) {
            endReason = EndReason.ABANDONED;
            advice = id.peer + " gave up waiting";
        } else if (reason.equals(RejectReason.INVALID_SERVICE_ID) && answersOurReq) {
            endReason = EndReason.NO_LISTENER;
            advice = "nothing listens on " + id.peer;
        } else if (reason.equals(RejectReason.INVALID_PATH_MTU) && answersOurReq) {
            advice = mtuAdvice(id, rej);
        } else if (reason.equals(RejectReason.NO_QP)) {
            advice = id.peer + " has no free queue pair";
        } else if (reason.equals(RejectReason.STALE_CONNECTION)) {
            advice = id.peer + " has an old connection to our QPN; try again once it has closed that";
        } else if (reason.equals(RejectReason.CONSUMER_REJECT)) {
            boolean silent = data.withoutTrailingZeros().size() == 0;
            advice = "the application at " + id.peer + " refused" + (silent ? ", and gave no reason" : "");
        }
        return new Ending(
                endReason, "rejected (" + reason.code() + "): " + advice, OptionalInt.of(reason.code()), data);
    }

    static Ending dead(CmId id) {
        return Ending.of(
                EndReason.UNREACHABLE,
                "unreachable: " + id.peer + " answers no keep-alive probe; it is down, or has restarted");
    }

    static Ending unanswered(CmId id) {
        if (id.role == CmId.Role.SERVER && id.handshake().staleRejections > 0) {
            int code = RejectReason.STALE_CONNECTION.code();
            String text = "rejected (" + code + "): " + id.peer
                    + " had an old connection to our QPN, and did not take our reply afterwards";
            return new Ending(EndReason.REJECTED, text, OptionalInt.of(code), PrivateData.EMPTY);
        }
        String tries = id.maxRetries == 0 ? " in one try" : " in " + (id.maxRetries + 1) + " tries";
        return Ending.of(
                EndReason.UNREACHABLE,
                id.role == CmId.Role.CLIENT
                        ? "unreachable: no answer from " + id.peer + tries
                                + "; check that the host runs RoCEv2 and that UDP port 4791 gets through"
                        : "unreachable: " + id.peer + " did not confirm our reply" + tries);
    }

    /** For a client that has sent nothing, since the earlier ones to its peer hold too many queue pairs. */
    static Ending behindUnanswered(CmId id) {
        return Ending.of(
                EndReason.UNREACHABLE,
                "unreachable: no answer from " + ServiceAddress.formatHost(id.peerHost())
                        + " to the requests ahead of this one");
    }

    /** A refusal names its code. Cancelling, closing and a time limit send a REJ too, but only to withdraw. */
    static Ending afterOurRej(Ending ending, RejectReason reason) {
        return reason.equals(RejectReason.CONSUMER_REJECT) && ending.reason() != EndReason.REFUSED
                ? ending
                : new Ending(ending.reason(), ending.text(), OptionalInt.of(reason.code()), ending.privateData());
    }

    static Ending unconfirmed(Ending ending) {
        return Ending.of(ending.reason(), ending.text() + "; the peer did not confirm");
    }

    private static String mtuAdvice(CmId id, Rej rej) {
        byte[] info = rej.additionalInfo();
        Optional<Mtu> theirs = info.length == 0 ? Optional.empty() : Mtu.ofCode((info[0] & 0xFF) >> 4);
        return id.peer + " does not take our MTU of "
                + id.handshake().mtu
                + theirs.map(mtu -> "; its MTU is " + mtu.bytes()).orElse("; try a smaller one");
    }
}
