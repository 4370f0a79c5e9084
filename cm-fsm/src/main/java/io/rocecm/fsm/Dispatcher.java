package io.rocecm.fsm;

import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Frame;
import io.rocecm.fsm.History.Step;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the connection that a frame is for and passes its message on, or answers what needs no connection. */
final class Dispatcher {
    private final Actions act;
    private final ClientSide client;
    private final ServerSide server;
    private final Teardown teardown;
    private final Interruptions interruptions;

    Dispatcher(Actions act, ClientSide client, ServerSide server, Teardown teardown, Interruptions interruptions) {
        this.act = act;
        this.client = client;
        this.server = server;
        this.teardown = teardown;
        this.interruptions = interruptions;
    }

    void receive(Frame frame) {
        DropReason fault = FrameFilter.check(frame);
        if (fault != null) {
            act.drop(fault);
        } else if (frame.mad() instanceof Decoded.Ok<Mad> mad) {
            receive(new Received(frame.ip().source(), frame.ip().destination(), mad.value()));
        } else {
            act.drop(DropReason.BAD_MAD_LENGTH);
        }
    }

    private void receive(Received message) {
        DropReason fault = FrameFilter.check(message.mad());
        if (fault != null) {
            act.drop(fault);
            return;
        }
        CmMessage body = message.mad().message();
        act.counters.count(Counters.Event.RECEIVED, body.type());
        if (body instanceof Req req) {
            server.onReq(message, req);
        } else if (body instanceof Rep rep) {
            deliver(message, find(rep.remoteCommId(), rep.localCommId()), id -> client.onRep(id, message, rep));
        } else if (body instanceof Rtu rtu) {
            deliver(message, find(rtu.remoteCommId(), rtu.localCommId()), server::onRtu);
        } else if (body instanceof Mra mra) {
            deliver(message, find(mra.remoteCommId(), mra.localCommId()), id -> interruptions.onMra(id, mra));
        } else if (body instanceof Rej rej) {
            deliver(message, findRejected(message, rej), id -> interruptions.onRej(id, rej));
        } else if (body instanceof Dreq dreq) {
            onDreq(message, dreq);
        } else if (body instanceof Drep drep) {
            deliver(message, find(drep.remoteCommId(), drep.localCommId()), teardown::onDrep);
        } else {
            FixedAnswers.to(message.mad())
                    .ifPresentOrElse(
                            answer -> act.outbox.reply(message, answer), () -> act.drop(DropReason.UNSOLICITED));
        }
    }

    private void onDreq(Received message, Dreq dreq) {
        CmId id = find(dreq.remoteCommId(), dreq.localCommId());
        if (id == null || id.peerCommId == null) {
            teardown.onUnknownDreq(message, dreq);
        } else {
            deliver(message, id, known -> teardown.onDreq(known, message, dreq));
        }
    }

    private void deliver(Received message, @Nullable CmId id, Consumer<CmId> transition) {
        if (id == null) {
            act.drop(DropReason.UNKNOWN_COMM_ID);
        } else if (!message.travelledOn(id)) {
            act.drop(DropReason.WRONG_ADDRESS);
        } else {
            act.note(id, Step.RECEIVED, message.mad().message().type());
            act.pacer.heard(id, act.now);
            transition.accept(id);
        }
    }

    /** Until the REP has told us the peer's comm id, any will do: a REJ of a REQ carries all sorts. */
    private @Nullable CmId find(int ours, int theirs) {
        CmId id = act.tables.byLocalCommId(ours);
        return id != null && (id.peerCommId == null || id.remoteCommId() == theirs) ? id : null;
    }

    /** A client that gives up before the REP does not know our comm id, and names its GUID instead. */
    private @Nullable CmId findRejected(Received message, Rej rej) {
        byte[] info = rej.additionalInfo();
        if (rej.remoteCommId() == 0 && rej.reason().equals(RejectReason.TIMEOUT) && info.length >= Long.BYTES) {
            return act.tables.byPeerCommId(message.key(ByteBuffer.wrap(info).getLong(), rej.localCommId()));
        }
        return find(rej.remoteCommId(), rej.localCommId());
    }
}
