package io.rocecm.fsm;

import io.rocecm.api.Ending;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;

/** The transitions from ESTABLISHED to TIMEWAIT, which are the same for both sides. */
final class Teardown {
    private final Actions act;

    Teardown(Actions act) {
        this.act = act;
    }

    void disconnect(CmId id, Ending ending) {
        id.ending = ending;
        // A DREQ opens a transaction of its sender's own.
        id.transactionId = Integer.toUnsignedLong(id.localCommId);
        act.stopQueuePair(id);
        act.enter(id, State.DREQ_SENT);
        if (act.pacer.admit(id, act.now)) {
            onTurn(id);
        }
    }

    void onTurn(CmId id) {
        Dreq dreq = Dreq.builder()
                .localCommId(id.localCommId)
                .remoteCommId(id.remoteCommId())
                .remoteQpn(id.queuePair().remoteQpn())
                .build();
        act.sendAndWait(id, dreq, State.DREQ_SENT);
        act.pacer.sent(id, act.now);
    }

    /** The endpoint is closing. A DREQ that still awaits its turn goes now or never. */
    void stopWaiting(CmId id) {
        if (act.pacer.isWaiting(id)) {
            onTurn(id);
        }
        act.close(id, Endings.unconfirmed(id.ending()));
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
            case REP_SENT, MRA_REP_RCVD -> confirm(id, message, dreq, Endings.PEER_DISCONNECTED_EARLY);
            case DREQ_SENT -> confirm(id, message, dreq, id.ending());
            case TIMEWAIT -> {
                act.duplicate(MessageType.DREQ);
                act.resend(id, Mad.of(message.transactionId(), drep(dreq)));
            }
            default -> act.drop(DropReason.WRONG_STATE);
        }
    }

    /** Our DREP was lost, or we have restarted. Either way the peer should stop asking. */
    void onUnknownDreq(Received message, Dreq dreq) {
        act.outbox.reply(message, drep(dreq));
    }

    void onDrep(CmId id) {
        switch (id.state) {
            case DREQ_SENT -> act.timewait(id, id.ending());
            case TIMEWAIT -> act.duplicate(MessageType.DREP);
            default -> act.drop(DropReason.WRONG_STATE);
        }
    }

    private void confirm(CmId id, Received message, Dreq dreq, Ending ending) {
        act.enter(id, State.DREQ_RCVD);
        act.stopQueuePair(id);
        act.send(id, message.transactionId(), drep(dreq));
        act.timewait(id, ending);
    }

    private static Drep drep(Dreq dreq) {
        return Drep.builder()
                .localCommId(dreq.remoteCommId())
                .remoteCommId(dreq.localCommId())
                .build();
    }
}
