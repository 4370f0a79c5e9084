package io.rocecm.fsm;

import io.rocecm.api.Ending;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.internal.MadBuffer;
import java.util.Objects;

/** The transitions from ESTABLISHED to the end of TIMEWAIT, which are the same for both sides. */
final class Teardown {
    /** With the default window, 32,000 DREQs a second. */
    private static final long HURRIED_WAIT_NANOS = 2_000_000;

    private final Actions act;

    Teardown(Actions act) {
        this.act = act;
    }

    void disconnect(CmId id, Ending ending) {
        id.ending = ending;
        act.stopQueuePair(id);
        act.timers.stop(id);
        act.enter(id, State.DREQ_SENT);
        if (act.pacer.admit(id, act.now)) {
            onTurn(id);
        }
    }

    void onTurn(CmId id) {
        act.sendAndWait(id, dreq(id), State.DREQ_SENT);
        act.pacer.sent(id, act.now);
    }

    /** One DREQ, in case only its answers were lost. Waiting for the DREP would hold the queue pair for another minute. */
    void leaveDeadPeer(CmId id) {
        act.stopQueuePair(id);
        act.send(id, dreq(id));
        act.timewait(id, Endings.dead(id));
    }

    private static MadBuffer dreq(CmId id) {
        // A DREQ opens a transaction of its sender's own.
        return id.draft(MessageType.DREQ, Integer.toUnsignedLong(id.localCommId))
                .set(Dreq.LOCAL_COMM_ID, id.localCommId)
                .set(Dreq.REMOTE_COMM_ID, id.remoteCommId)
                .set(Dreq.REMOTE_QPN, id.peerQpn);
    }

    void onDreqUnanswered(CmId id) {
        act.counters.unconfirmed();
        act.timewait(id, Endings.unconfirmed(id.ending()));
    }

    /** The endpoint is closing. A DREQ that still awaits its turn is sent once, and holds its place only briefly. */
    void stopWaiting(CmId id) {
        if (id.state == State.ESTABLISHED) {
            return;
        }
        id.maxRetries = 0;
        id.waitNanos = HURRIED_WAIT_NANOS;
        if (!act.pacer.isWaiting(id)) {
            onDreqUnanswered(id);
        }
    }

    /** The endpoint's last moment. A DREQ that still awaits its turn goes now or never. */
    void giveUp(CmId id) {
        if (id.state == State.ESTABLISHED) {
            act.abandon(id);
            return;
        }
        if (act.pacer.isWaiting(id)) {
            onTurn(id);
        }
        onDreqUnanswered(id);
    }

    /** A connection that is still being made is left to its own timer. */
    void onStale(CmId old) {
        if (old.state == State.ESTABLISHED) {
            disconnect(old, Endings.STALE);
        }
    }

    void onDreq(CmId id, Received message, Dreq dreq) {
        if (id.queuePair != null && id.queuePair.localQpn() != dreq.remoteQpn()) {
            act.drop(DropReason.WRONG_QPN);
            return;
        }
        switch (id.state) {
            case ESTABLISHED -> confirm(id, message, dreq, Endings.PEER_DISCONNECTED);
            case REP_SENT, MRA_REP_RCVD, STALE_WAIT -> confirm(id, message, dreq, Endings.PEER_DISCONNECTED_EARLY);
            case DREQ_SENT -> confirm(id, message, dreq, id.ending());
            default -> act.drop(DropReason.WRONG_STATE);
        }
    }

    /** Our DREP was lost, or we have restarted. Either way the peer should stop asking. */
    void onUnknownDreq(Received message, Dreq dreq) {
        act.transmit(drep(message.draftAnswer(MessageType.DREP), dreq));
    }

    void onDrep(CmId id) {
        if (id.state == State.DREQ_SENT) {
            act.timewait(id, id.ending());
        } else {
            act.drop(DropReason.WRONG_STATE);
        }
    }

    private void confirm(CmId id, Received message, Dreq dreq, Ending ending) {
        act.enter(id, State.DREQ_RCVD);
        act.stopQueuePair(id);
        act.send(id, drep(id.draft(MessageType.DREP, message.transactionId()), dreq));
        act.timewait(id, ending);
    }

    /** Answers what comes after the end, which is mostly a copy of something. */
    void onLateMessage(Timewait over, Received message) {
        CmMessage body = message.mad().message();
        if (body instanceof Mra || (body instanceof Rep && over.role == CmId.Role.SERVER)) {
            act.drop(DropReason.WRONG_STATE);
        } else if (body instanceof Dreq dreq) {
            onLateDreq(over, message, dreq);
        } else {
            act.duplicate(body.type());
            if (body instanceof Rep) {
                act.repeatMraOrRej(over);
            }
        }
    }

    private void onLateDreq(Timewait over, Received message, Dreq dreq) {
        if (over.agreed && Objects.requireNonNull(over.reserved).qpn() != dreq.remoteQpn()) {
            act.drop(DropReason.WRONG_QPN);
        } else {
            act.duplicate(MessageType.DREQ);
            act.resend(over, drep(over.draft(MessageType.DREP, message.transactionId()), dreq));
        }
    }

    private static MadBuffer drep(MadBuffer empty, Dreq dreq) {
        return empty.set(Drep.LOCAL_COMM_ID, dreq.remoteCommId()).set(Drep.REMOTE_COMM_ID, dreq.localCommId());
    }
}
