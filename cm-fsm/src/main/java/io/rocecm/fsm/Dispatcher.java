package io.rocecm.fsm;

import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.internal.MadBuffer;
import io.rocecm.fsm.History.Step;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Finds the connection that a message is for and passes it on, or answers what needs no connection. */
final class Dispatcher {
    private final Actions act;
    private final ClientSide client;
    private final ServerSide server;
    private final Teardown teardown;
    private final Interruptions interruptions;
    private final KeepAlive keepAlive;

    Dispatcher(
            Actions act,
            ClientSide client,
            ServerSide server,
            Teardown teardown,
            Interruptions interruptions,
            KeepAlive keepAlive) {
        this.keepAlive = keepAlive;
        this.act = act;
        this.client = client;
        this.server = server;
        this.teardown = teardown;
        this.interruptions = interruptions;
    }

    void receive(Received message) {
        DropReason fault = MadFilter.check(message.mad());
        if (fault != null) {
            act.drop(fault);
            return;
        }
        CmMessage body = message.mad().message();
        if (message.mad().header().method() == MadHeader.METHOD_GET_RESPONSE) {
            if (keepAlive.onClassPortInfo(message)) {
                act.counters.count(Counters.Fate.RECEIVED, body.type());
            } else {
                act.drop(DropReason.UNSOLICITED);
            }
            return;
        }
        act.counters.count(Counters.Fate.RECEIVED, body.type());
        switch (body.type()) {
            case REQ -> server.onReq(message, (Req) body);
            case REP, RTU, MRA, REJ, DREP -> deliver(message, find(message, (ConnectionMessage) body));
            case DREQ -> {
                deliver(message, find(message, (Dreq) body));
                CmId waiter = act.stale.waitingFor(message.source(), ((Dreq) body).remoteQpn());
                if (waiter != null) {
                    interruptions.tryAgainAfterStale(waiter);
                }
            }
            default ->
                FixedAnswers.to(message.mad())
                        .map(answer -> MadBuffer.copyOf(message.destination(), message.source(), answer))
                        .ifPresentOrElse(act::transmit, () -> act.drop(DropReason.UNSOLICITED));
        }
    }

    private void deliver(Received message, @Nullable Entry entry) {
        CmMessage body = message.mad().message();
        if (body instanceof Dreq dreq && (entry == null || !entry.knowsPeer)) {
            teardown.onUnknownDreq(message, dreq);
        } else if (entry == null) {
            act.drop(DropReason.UNKNOWN_COMM_ID);
        } else if (!message.travelledOn(entry)) {
            act.drop(DropReason.WRONG_ADDRESS);
        } else if (entry instanceof CmId id) {
            act.note(id, Step.RECEIVED, body.type());
            act.pacer.heard(id, act.now);
            takeStep(id, message, body);
        } else {
            teardown.onLateMessage((Timewait) entry, message);
        }
    }

    private void takeStep(CmId id, Received message, CmMessage body) {
        switch (body.type()) {
            case REP -> client.onRep(id, message, (Rep) body);
            case RTU -> {
                if (id.state == State.ESTABLISHED) {
                    keepAlive.onAnswer(id);
                } else {
                    server.onRtu(id);
                }
            }
            case MRA -> interruptions.onMra(id, (Mra) body);
            case REJ -> interruptions.onRej(id, (Rej) body);
            case DREQ -> teardown.onDreq(id, message, (Dreq) body);
            default -> teardown.onDrep(id);
        }
    }

    private @Nullable Entry find(Received message, ConnectionMessage body) {
        if (body instanceof Rej rej && rej.remoteCommId() == 0 && rej.reason().equals(RejectReason.TIMEOUT)) {
            // A client that gives up before the REP does not know our comm id, and names its GUID instead.
            ByteBuffer guid = ByteBuffer.wrap(rej.additionalInfo());
            return guid.remaining() < Long.BYTES
                    ? null
                    : act.tables.byPeerCommId(message.source(), guid.getLong(), rej.localCommId());
        }
        Entry entry = act.tables.byLocalCommId(body.remoteCommId());
        // Until the REP has told us the peer's comm id, any will do: a REJ of a REQ carries all sorts.
        return entry != null && (!entry.knowsPeer || entry.remoteCommId == body.localCommId()) ? entry : null;
    }
}
