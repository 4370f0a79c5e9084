package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.cm.Timeouts;
import io.rocecm.codec.internal.MadBuffer;
import io.rocecm.fsm.History.Step;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** The transitions of the side that sends the REQ, from {@code connect} to ESTABLISHED. */
final class ClientSide {
    private static final int FIRST_DYNAMIC_PORT = 49152;

    private final Actions act;
    private final Teardown teardown;
    private final KeepAlive keepAlive;
    private final byte[] scratch = new byte[CmMessage.SIZE];

    ClientSide(Actions act, Teardown teardown, KeepAlive keepAlive) {
        this.keepAlive = keepAlive;
        this.act = act;
        this.teardown = teardown;
    }

    CmId create(InetAddress from, ServiceAddress peer, ConnectionOptions options) {
        int port = act.random.nextInt(FIRST_DYNAMIC_PORT, 1 << 16);
        CmId id = new CmId(CmId.Role.CLIENT, ServiceAddress.of(from, port), peer, act.now);

        id.handshake = new Handshake();
        id.handshake.options = options;
        id.handshake.ackTimeout = Timeouts.exponentAtLeast(options.ackTimeout().toNanos());
        id.handshake.responseTimeout =
                Timeouts.exponentAtLeast(options.responseTimeout().toNanos());
        id.trafficClass = (short) options.trafficClass();
        id.flowLabel = Negotiation.flowLabelOf(port, peer);
        // A ConnectX server makes the service level the priority of its data.
        id.vlanPriority = (byte) act.surroundings.vlanPriority(from, id.trafficClass);
        id.serviceLevel = id.vlanPriority;
        id.maxRetries = (byte) options.cmRetries();
        id.waitNanos = Timing.clientWait(id.handshake);
        id.timewaitNanos = act.timing.timewait(id.handshake.ackTimeout);
        act.note(id, Step.CONNECT);
        return id;
    }

    void begin(CmId id) {
        act.enter(id, State.IDLE);
        if (act.pacer.admit(id, act.now)) {
            onTurn(id);
        }
    }

    void onTurn(CmId id) {
        if (!sendReq(id)) {
            act.waitingForQueuePair.add(id, act.now);
            act.startTimer(id, act.settings.maxWait().toNanos());
            if (act.quotas.mayAskAgain(id.peerHost())) {
                keepAlive.hurry();
            }
        }
    }

    /** False if it can have no queue pair yet. */
    private boolean sendReq(CmId id) {
        if (!act.quotas.mayAskAgain(id.peerHost()) || !act.reserveQueuePair(id)) {
            return false;
        }
        sendReqWithQueuePair(id);
        return true;
    }

    private void sendReqWithQueuePair(CmId id) {
        Handshake offer = id.handshake();
        offer.mtu =
                offer.options.mtu().orElse(act.surroundings.mtu(id.localHost()).bytes());
        offer.startingPsn = act.randomPsn();
        id.transactionId = Integer.toUnsignedLong(id.localCommId);
        act.sendAndWait(id, Negotiation.request(id, act.caGuid(id), act.settings.maxReads()), State.REQ_SENT);
        act.pacer.sent(id, act.now);
        act.quotas.chargeUnanswered(id);
    }

    /** The peer has had its chance to close the old connection to our QPN. */
    void askAgain(CmId id) {
        act.renewCommId(id);
        sendReqWithQueuePair(id);
    }

    /** False if nobody takes it. */
    boolean onQueuePairFreed() {
        return act.waitingForQueuePair.serveOne(act.quotas::mayAskAgain, this::sendReq, act.now);
    }

    void onPeerRelieved(InetAddress peer) {
        act.waitingForQueuePair.serveOne(peer, this::sendReq, act.now);
    }

    /** A long queue is no failure for as long as it moves, or waits for its own peer. */
    void onWaitedForQueuePair(CmId id) {
        long maxWait = act.settings.maxWait().toNanos();
        long patienceLeft = act.quotas.mayAskAgain(id.peerHost())
                ? act.waitingForQueuePair.lastMoved() + maxWait - act.now
                : maxWait;
        if (sendReq(id)) {
            act.waitingForQueuePair.remove(id);
        } else if (patienceLeft > 0) {
            act.startTimer(id, patienceLeft);
        } else {
            stopWaiting(id, Endings.NO_QUEUE_PAIR);
        }
    }

    void stopWaiting(CmId id, Ending ending) {
        act.waitingForQueuePair.remove(id);
        act.close(id, ending);
    }

    /** Those that wait behind a silent peer's REQs would otherwise each take a whole retry budget in turn. */
    void onReqUnanswered(CmId id) {
        if (id.state == State.REQ_SENT && !act.quotas.mayAskAgain(id.peerHost())) {
            for (CmId waiter : act.waitingForQueuePair.of(id.peerHost())) {
                stopWaiting(waiter, Endings.behindUnanswered(waiter));
            }
        }
        act.timewait(id, Endings.unanswered(id));
    }

    void onRep(CmId id, Received message, Rep rep) {
        if (id.role == CmId.Role.SERVER && id.state == State.ESTABLISHED) {
            // Only a client that probes sends one.
            act.resend(id, rtu(id));
        } else if (id.role != CmId.Role.CLIENT || id.state == State.IDLE || id.state == State.STALE_WAIT) {
            act.drop(DropReason.WRONG_STATE);
        } else if (id.state == State.REQ_SENT || id.state == State.MRA_REQ_RCVD) {
            onFirstRep(id, message, rep);
        } else {
            act.duplicate(MessageType.REP);
            switch (id.state) {
                case REP_RCVD -> act.sendMra(id, Subject.REP, State.MRA_REP_SENT);
                case ESTABLISHED -> act.resend(id, rtu(id));
                default -> act.repeatMraOrRej(id);
            }
        }
    }

    private void onFirstRep(CmId id, Received message, Rep rep) {
        Entry sameCommId = act.tables.byPeerCommId(message.source(), rep.localCaGuid(), rep.localCommId());
        if (sameCommId instanceof CmId) {
            act.duplicate(MessageType.REP);
            return;
        }
        CmId old = act.tables.byPeerQpn(message.source(), rep.localCaGuid(), rep.localQpn());
        if (old != null) {
            // The REQ's timer runs on, and its next try finds the old connection gone.
            Refusal stale = Refusal.of(RejectReason.STALE_CONNECTION, "its QPN belongs to another connection");
            act.replyRej(message, stale, id.localCommId, rep.localCommId(), Subject.REP);
            teardown.onStale(old);
            return;
        }
        if (sameCommId != null) {
            act.tables.removePeerCommId(sameCommId);
        }
        int maxReads = act.settings.maxReads();
        act.tables.addPeerCommId(id, rep.localCaGuid(), rep.localCommId());
        act.tables.addPeerQpn(id, rep.localQpn());
        id.handshake().fromPeer = privateDataOf(rep);
        id.queuePair = Negotiation.clientQueuePair(id, rep, maxReads);
        id.timewaitNanos = act.timing.timewait(id.queuePair.ackTimeoutExponent());
        act.enter(id, State.REP_RCVD, act.timing.untilMra(id.handshake().responseTimeout));
        if (rep.initiatorDepth() > maxReads) {
            String why = "it wants " + rep.initiatorDepth() + " READs at once, and our device serves " + maxReads;
            act.refuse(id, Refusal.of(RejectReason.INSUFFICIENT_RESPONDER_RESOURCES, why), EndReason.REFUSED);
        } else {
            act.prepareQueuePair(id);
        }
    }

    /** Most of a REP is private data, and most of that is zeros, which are not worth an array of their own. */
    private PrivateData privateDataOf(Rep rep) {
        rep.copyTo(scratch, 0);
        return PrivateData.of(scratch, Rep.PRIVATE_DATA.offset(), Rep.PRIVATE_DATA.length());
    }

    void onQueuePairReady(CmId id) {
        act.send(id, rtu(id));
        act.establish(id);
        keepAlive.onEstablished(id);
    }

    void onReqRejected(CmId id, Rej rej) {
        if (!rej.reason().equals(RejectReason.STALE_CONNECTION)) {
            // A REJ that is not about the REQ comes from a server whose REP was lost: its queue pair was live.
            if (rej.subject() == Subject.REQ) {
                act.close(id, Endings.rejected(id, rej));
            } else {
                act.timewait(id, Endings.rejected(id, rej));
            }
        } else if (act.stale.needsAnotherAfter(id, rej)) {
            begin(id);
        }
    }

    /** We do not know the server's comm id yet, so it has to find the request by our GUID. */
    void withdrawReq(CmId id, Ending ending) {
        byte[] guid = ByteBuffer.allocate(Long.BYTES).putLong(act.caGuid(id)).array();
        act.sendRej(id, Refusal.withInfo(RejectReason.TIMEOUT, guid, ending.text()));
        act.timewait(id, ending);
    }

    private static MadBuffer rtu(CmId id) {
        return id.draft(MessageType.RTU, id.transactionId)
                .set(Rtu.LOCAL_COMM_ID, id.localCommId)
                .set(Rtu.REMOTE_COMM_ID, id.remoteCommId);
    }
}
