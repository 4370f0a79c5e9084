package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.Subject;
import io.rocecm.fsm.History.Step;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.OptionalInt;
import java.util.Set;

/** The transitions of the side that sends the REQ, from {@code connect} to ESTABLISHED. */
final class ClientSide {
    private static final int FIRST_DYNAMIC_PORT = 49152;
    private static final int FLOW_LABEL_MASK = 0xF_FFFF;

    private final Actions act;
    private final Teardown teardown;
    private final Set<CmId> waitingForQueuePair = new LinkedHashSet<>();
    private long queueLastMoved;

    ClientSide(Actions act, Teardown teardown) {
        this.act = act;
        this.teardown = teardown;
    }

    CmId connect(InetAddress from, ServiceAddress peer, ConnectionOptions options, Owner owner) {
        int port = act.random.nextInt(FIRST_DYNAMIC_PORT, 1 << 16);
        CmId id = new CmId(CmId.Role.CLIENT, ServiceAddress.of(from, port), peer, act.now);
        id.owner = owner;
        id.handshake = new Handshake();
        id.handshake.options = options;
        id.trafficClass = options.trafficClass();
        // Linux's formula. NICs derive their UDP source port from it, and so their way through the network.
        id.flowLabel = (31 * port + peer.port().orElse(0)) & FLOW_LABEL_MASK;
        id.maxRetries = options.cmRetries();
        act.note(id, Step.CONNECT);
        begin(id);
        return id;
    }

    private void begin(CmId id) {
        act.tables.add(id);
        act.timers.stop(id);
        act.enter(id, State.IDLE);
        if (act.pacer.admit(id, act.now)) {
            onTurn(id);
        }
    }

    void onTurn(CmId id) {
        if (!sendReq(id)) {
            if (waitingForQueuePair.isEmpty()) {
                queueLastMoved = act.now;
            }
            waitingForQueuePair.add(id);
            act.startTimer(id, act.settings.maxWait().toNanos());
        }
    }

    /** False if no queue pair is free. */
    private boolean sendReq(CmId id) {
        id.reserved = id.owner.reserveQueuePair().orElse(null);
        if (id.reserved == null) {
            return false;
        }
        OptionalInt chosen = id.handshake().options.mtu();
        Mtu mtu = chosen.isPresent() ? Mtu.ofBytes(chosen.getAsInt()) : act.host.mtu(id.local.host());
        Req req = Negotiation.request(id, act.caGuid(id), mtu, act.randomPsn(), act.settings.maxReads());
        id.handshake().req = req;
        id.transactionId = Integer.toUnsignedLong(id.localCommId);
        id.waitNanos = Timing.clientWait(req);
        id.timewaitNanos = act.timing.timewait(req.primaryPath().ackTimeout());
        act.sendAndWait(id, req, State.REQ_SENT);
        act.pacer.sent(id, act.now);
        return true;
    }

    /** Serves the first waiter that the device will take; one that asks for a certain QPN may have to wait on. */
    void onQueuePairFreed() {
        boolean first = true;
        for (Iterator<CmId> waiters = waitingForQueuePair.iterator(); waiters.hasNext(); first = false) {
            if (sendReq(waiters.next())) {
                waiters.remove();
                queueLastMoved = first ? act.now : queueLastMoved;
                return;
            }
        }
    }

    /** A long queue is no failure for as long as it moves. */
    void onWaitedForQueuePair(CmId id) {
        long patienceLeft = queueLastMoved + act.settings.maxWait().toNanos() - act.now;
        if (sendReq(id)) {
            waitingForQueuePair.remove(id);
        } else if (patienceLeft > 0) {
            act.startTimer(id, patienceLeft);
        } else {
            stopWaiting(id, Endings.NO_QUEUE_PAIR);
        }
    }

    void stopWaiting(CmId id, Ending ending) {
        waitingForQueuePair.remove(id);
        act.close(id, ending);
    }

    void onRep(CmId id, Received message, Rep rep) {
        if (id.role != CmId.Role.CLIENT || id.state == State.IDLE) {
            act.drop(DropReason.WRONG_STATE);
        } else if (id.state == State.REQ_SENT || id.state == State.MRA_REQ_RCVD) {
            onFirstRep(id, message, rep);
        } else {
            act.duplicate(MessageType.REP);
            switch (id.state) {
                case REP_RCVD -> act.sendMra(id, Subject.REP, State.MRA_REP_SENT);
                case ESTABLISHED -> act.resend(id, Mad.of(id.transactionId, rtu(id)));
                default -> act.repeatMraOrRej(id);
            }
        }
    }

    private void onFirstRep(CmId id, Received message, Rep rep) {
        Tables.PeerKey commId = message.key(rep.localCaGuid(), rep.localCommId());
        Tables.PeerKey qpn = message.key(rep.localCaGuid(), rep.localQpn());
        CmId sameCommId = act.tables.byPeerCommId(commId);
        if (sameCommId != null && sameCommId.state != State.TIMEWAIT) {
            act.duplicate(MessageType.REP);
            return;
        }
        CmId old = act.tables.byPeerQpn(qpn);
        if (old != null) {
            // The REQ's timer runs on, and its next try finds the old connection gone.
            Refusal stale = Refusal.of(RejectReason.STALE_CONNECTION, "its QPN belongs to another connection");
            act.replyRej(message, stale, id.localCommId, rep.localCommId(), Subject.REP);
            teardown.onStale(old);
            return;
        }
        Req req = id.handshake().req();
        int maxReads = act.settings.maxReads();
        act.tables.addPeerCommId(id, commId);
        act.tables.addPeerQpn(id, qpn);
        id.handshake().fromPeer = PrivateData.of(rep.privateData());
        id.queuePair = Negotiation.clientQueuePair(req, rep, maxReads);
        id.timewaitNanos = act.timing.timewait(id.queuePair.ackTimeoutExponent());
        act.enter(id, State.REP_RCVD, act.timing.untilMra(req.localResponseTimeout()));
        if (rep.initiatorDepth() > maxReads) {
            String why = "it wants " + rep.initiatorDepth() + " READs at once, and our device serves " + maxReads;
            act.refuse(id, Refusal.of(RejectReason.INSUFFICIENT_RESPONDER_RESOURCES, why), EndReason.REFUSED);
        } else {
            id.reserved().prepare(id.queuePair());
        }
    }

    void onQueuePairReady(CmId id) {
        act.send(id, rtu(id));
        act.establish(id);
    }

    void onReqRejected(CmId id, Rej rej) {
        if (!rej.reason().equals(RejectReason.STALE_CONNECTION)) {
            // A REJ that is not about the REQ comes from a server whose REP was lost: its queue pair was live.
            if (rej.subject() == Subject.REQ) {
                act.close(id, Endings.rejected(id, rej));
            } else {
                act.timewait(id, Endings.rejected(id, rej));
            }
        } else if (id.handshake().retriedAfterStale) {
            act.timewait(id, Endings.rejected(id, rej));
        } else {
            retryWithAnotherQpn(id);
        }
    }

    /** The stale QPN and its comm id sit out their TIMEWAIT on their own, while the attempt starts over. */
    private void retryWithAnotherQpn(CmId id) {
        CmId retired = new CmId(id.role, id.local, id.peer, act.now);
        act.tables.handOver(id, retired);
        retired.reserved = id.reserved;
        id.reserved = null;
        retired.timewaitNanos = id.timewaitNanos;
        act.timewait(retired, Endings.STALE);
        id.handshake().retriedAfterStale = true;
        begin(id);
    }

    /** We do not know the server's comm id yet, so it has to find the request by our GUID. */
    void withdrawReq(CmId id, Ending ending) {
        byte[] guid = ByteBuffer.allocate(Long.BYTES)
                .putLong(id.handshake().req().localCaGuid())
                .array();
        act.sendRej(id, Refusal.withInfo(RejectReason.TIMEOUT, guid, ending.text()));
        act.timewait(id, ending);
    }

    private static Rtu rtu(CmId id) {
        return Rtu.builder()
                .localCommId(id.localCommId)
                .remoteCommId(id.remoteCommId())
                .build();
    }
}
