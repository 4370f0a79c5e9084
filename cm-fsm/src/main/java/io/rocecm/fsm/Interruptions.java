package io.rocecm.fsm;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Subject;
import io.rocecm.fsm.History.Step;

/** The inputs that can reach either side in any state: MRA, REJ, the timer, the device, and the wish to end. */
final class Interruptions {
    private final Actions act;
    private final ClientSide client;
    private final ServerSide server;
    private final Teardown teardown;
    private final KeepAlive keepAlive;

    Interruptions(Actions act, ClientSide client, ServerSide server, Teardown teardown, KeepAlive keepAlive) {
        this.keepAlive = keepAlive;
        this.act = act;
        this.client = client;
        this.server = server;
        this.teardown = teardown;
    }

    /** Only the first MRA counts, and it lengthens one wait only, so a peer cannot hold us for ever. */
    void onMra(CmId id, Mra mra) {
        if (id.state == State.REQ_SENT && mra.subject() == Subject.REQ) {
            act.enter(id, State.MRA_REQ_RCVD, act.timing.afterMra(mra, id.handshake().ackTimeout));
        } else if (id.state == State.REP_SENT && mra.subject() == Subject.REP) {
            act.enter(id, State.MRA_REP_RCVD, act.timing.afterMra(mra, id.handshake().ackTimeout));
        } else if (id.state == State.MRA_REQ_RCVD || id.state == State.MRA_REP_RCVD) {
            act.duplicate(MessageType.MRA);
        } else {
            act.drop(DropReason.WRONG_STATE);
        }
    }

    void onRej(CmId id, Rej rej) {
        boolean stale = rej.reason().equals(RejectReason.STALE_CONNECTION);
        switch (id.state) {
            case REQ_SENT, MRA_REQ_RCVD -> client.onReqRejected(id, rej);
            case REP_SENT, MRA_REP_RCVD -> {
                if (stale) {
                    server.onRepStale(id, rej);
                } else {
                    act.timewait(id, Endings.rejected(id, rej));
                }
            }
            case STALE_WAIT -> {
                if (stale) {
                    act.duplicate(MessageType.REJ);
                } else {
                    act.timewait(id, Endings.rejected(id, rej));
                }
            }
            case ESTABLISHED -> {
                // Unless we are probing, it is about an earlier copy of the REP that the peer has since taken.
                if (stale && rej.subject() == Subject.REP && id.lastSent == null) {
                    act.duplicate(MessageType.REJ);
                } else {
                    act.timewait(id, Endings.rejected(id, rej));
                }
            }
            case REP_RCVD, MRA_REP_SENT, REQ_RCVD, MRA_REQ_SENT -> act.timewait(id, Endings.rejected(id, rej));
            case DREQ_SENT -> act.timewait(id, id.ending());

            default -> act.drop(DropReason.WRONG_STATE);
        }
    }

    void onTimer(CmId id) {
        act.note(id, Step.TIMER);
        switch (id.state) {
            case IDLE -> client.onWaitedForQueuePair(id);
            case REQ_SENT, MRA_REQ_RCVD -> {
                if (!act.retry(id)) {
                    client.onReqUnanswered(id);
                }
            }
            case REP_SENT, MRA_REP_RCVD -> {
                if (!act.retry(id)) {
                    act.timewait(id, Endings.unanswered(id));
                }
            }
            case STALE_WAIT -> tryAgainAfterStale(id);
            case ESTABLISHED -> keepAlive.onTimer(id);
            case REQ_RCVD -> server.askForTime(id);
            case REP_RCVD -> act.sendMra(id, Subject.REP, State.MRA_REP_SENT);
            case MRA_REQ_SENT, MRA_REP_SENT -> {
                if (!server.onWaitedTooLong(id)) {
                    refuseAsTooSlow(id);
                }
            }
            case DREQ_SENT -> {
                if (!act.retry(id)) {
                    teardown.onDreqUnanswered(id);
                }
            }
            case DREQ_RCVD, TIMEWAIT, CLOSED -> throw new IllegalStateException("no timer runs in " + id.state);
        }
    }

    private void refuseAsTooSlow(CmId id) {
        // Not reason 4: Linux cannot match that to a REQ of its own.
        String why = id.reserved == null ? "our application did not decide" : "our queue pair was not ready";
        act.refuse(id, Refusal.of(RejectReason.NO_RESOURCES, why + " in time"), EndReason.TIMED_OUT);
    }

    void tryAgainAfterStale(CmId id) {
        if (id.role == CmId.Role.CLIENT) {
            client.askAgain(id);
        } else {
            server.sendRep(id);
        }
    }

    void onQueuePairReady(CmId id) {
        act.note(id, Step.QUEUE_PAIR_READY);
        switch (id.state) {
            case REP_RCVD, MRA_REP_SENT -> client.onQueuePairReady(id);
            case REQ_RCVD, MRA_REQ_SENT -> server.sendRep(id);
            default -> {} // It ended while the device was at work.
        }
    }

    /** Ends the connection from our side, in whichever way its state calls for. */
    void end(CmId id, RejectReason reason, Ending ending) {
        switch (id.state) {
            case IDLE -> client.stopWaiting(id, ending);
            case REQ_SENT, MRA_REQ_RCVD -> client.withdrawReq(id, ending);
            case REP_RCVD, MRA_REP_SENT, REQ_RCVD, MRA_REQ_SENT, REP_SENT, MRA_REP_RCVD -> reject(id, reason, ending);
            case STALE_WAIT -> {
                if (id.role == CmId.Role.CLIENT) {
                    act.timewait(id, ending);
                } else {
                    reject(id, reason, ending);
                }
            }
            case ESTABLISHED -> teardown.disconnect(id, ending);
            case DREQ_SENT, DREQ_RCVD, TIMEWAIT, CLOSED -> {} // It is already on its way out.
        }
    }

    private void reject(CmId id, RejectReason reason, Ending ending) {
        act.sendRej(id, Refusal.of(reason, ending.text()));
        act.timewait(id, Endings.afterOurRej(ending, reason));
    }
}
