package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Subject;
import io.rocecm.fsm.History.Step;
import org.jspecify.annotations.Nullable;

/** The transitions of the side that listens, from the REQ to ESTABLISHED. */
final class ServerSide {
    private static final Refusal WRONG_CLASS_VERSION = Refusal.withInfo(
            RejectReason.UNSUPPORTED_CLASS_VERSION,
            new byte[] {MadHeader.CM_CLASS_VERSION},
            "its CM class version is not 2");
    private static final Refusal NO_LISTENER = Refusal.of(RejectReason.INVALID_SERVICE_ID, "nothing listens there");
    private static final Refusal STALE =
            Refusal.of(RejectReason.STALE_CONNECTION, "its QPN belongs to an older connection");
    private static final Refusal NO_QUEUE_PAIR = Refusal.of(RejectReason.NO_QP, "our device has no free queue pair");

    private static final Refusal NOT_ALLOWED =
            Refusal.of(RejectReason.CONSUMER_REJECT, "its address is not among those that are allowed");
    private static final int PRIORITIES = 8;

    private final Actions act;
    private final Teardown teardown;
    private final KeepAlive keepAlive;

    ServerSide(Actions act, Teardown teardown, KeepAlive keepAlive) {
        this.keepAlive = keepAlive;
        this.act = act;
        this.teardown = teardown;
    }

    void onReq(Received message, Req req) {
        if (message.mad().header().classVersion() != MadHeader.CM_CLASS_VERSION) {
            act.replyRej(message, WRONG_CLASS_VERSION, 0, req.localCommId(), Subject.REQ);
            return;
        }
        Entry known = act.tables.byPeerCommId(message.source(), req.localCaGuid(), req.localCommId());
        if (known != null) {
            onDuplicateReq(known, message);
            return;
        }
        RequestData data = RequestData.of(req);
        CmId old = act.tables.byPeerQpn(message.source(), req.localCaGuid(), req.localQpn());
        if (old != null) {
            // The refusal is remembered: once the old connection has gone, a copy of this REQ would look good.
            ServiceAddress local = new ServiceAddress(message.destination(), req.serviceId());
            CmId refused = create(local, message, req, data);
            act.sendRej(refused, STALE);
            act.timewait(refused);
            teardown.onStale(old);
            return;
        }
        Service service = act.services.find(message.destination(), req.serviceId());
        if (service == null) {
            act.replyRej(message, NO_LISTENER, 0, req.localCommId(), Subject.REQ);
        } else {
            onNewReq(service, message, req, data);
        }
    }

    private void onDuplicateReq(Entry known, Received message) {
        if (!message.travelledOn(known)) {
            act.drop(DropReason.WRONG_ADDRESS);
            return;
        }
        act.duplicate(MessageType.REQ);
        act.note(known, Step.RECEIVED, MessageType.REQ);
        if (known instanceof CmId id && id.state == State.REQ_RCVD) {
            askForTime(id);
        } else if (known.role == CmId.Role.SERVER) {
            act.repeatMraOrRej(known);
        }
    }

    private void onNewReq(Service service, Received message, Req req, RequestData data) {
        Refusal refusal = refusalOf(message, req, data);
        if (refusal != null) {
            ServiceAddress client = data.client(message.source());
            act.replyRej(message, refusal, 0, req.localCommId(), Subject.REQ);
            act.emit(new Event.Refused(service, client, refusal.toEnding(EndReason.REFUSED, client)));
            return;
        }
        boolean backlogFull = service.undecided.size() >= service.backlog;
        if (backlogFull || !act.quotas.hasRoomFor(message.source())) {
            // Silence, not a REJ, so that the client's next try can succeed.
            act.drop(backlogFull ? DropReason.BACKLOG_FULL : DropReason.HALF_OPEN_LIMIT);
            return;
        }
        CmId id = create(service.at(message.destination()), message, req, data);
        act.quotas.chargeHalfOpen(id);
        act.quotas.count(id);
        id.handshake().undecidedAt = service;
        service.undecided.add(id);
        act.tables.addPeerQpn(id, req.localQpn());
        act.emit(new Event.Requested(id, service, req, data.forApplication()));
    }

    private @Nullable Refusal refusalOf(Received message, Req req, RequestData data) {
        if (!act.settings.allowed().allows(message.source())) {
            return NOT_ALLOWED;
        }
        if (act.quotas.isAtItsLimit(message.source())) {
            // If it has rebooted, its next request will find room.
            keepAlive.hurry(message.source());
            return Refusal.of(
                    RejectReason.NO_RESOURCES,
                    "its address is at the limit of " + act.settings.maxPerPeer() + " connections");
        }
        return Admission.check(req, data, message, act.surroundings.mtu(message.destination()))
                .orElse(null);
    }

    /** The REQ sets our timers and our retry budget as well as the client's. */
    private CmId create(ServiceAddress local, Received message, Req req, RequestData data) {
        CmId id = new CmId(CmId.Role.SERVER, local, data.client(message.source()), act.now);
        PathInfo path = req.primaryPath();
        id.handshake = new Handshake();
        id.answersProbes = true;
        id.handshake.req = req;
        id.handshake.fromPeer = data.forApplication();
        id.handshake.ackTimeout = path.ackTimeout();
        id.transactionId = message.transactionId();
        id.trafficClass = (short) path.trafficClass();
        id.flowLabel = path.flowLabel();
        id.serviceLevel = (byte) path.serviceLevel();
        id.maxRetries = (byte) req.maxCmRetries();
        id.waitNanos = act.timing.serverWait(req);
        id.timewaitNanos = act.timing.timewait(path.ackTimeout());
        act.tables.add(id);
        act.tables.addPeerCommId(id, req.localCaGuid(), req.localCommId());
        act.note(id, Step.RECEIVED, MessageType.REQ);
        act.enter(id, State.REQ_RCVD, act.timing.untilMra(req.remoteResponseTimeout()));
        return id;
    }

    void accept(CmId id, ConnectionOptions options) {
        if (!decide(id, Step.ACCEPT)) {
            return;
        }
        id.handshake().options = options;
        id.toPeer = options.privateData();
        id.peerRnrRetryCount = (byte) options.rnrRetryCount();
        seekQueuePair(id);
    }

    private void seekQueuePair(CmId id) {
        if (takeQueuePair(id)) {
            return;
        }
        act.acceptedWithoutQueuePair.add(id, act.now);
        keepAlive.hurry();
        if (id.state == State.MRA_REQ_SENT) {
            limitWait(id);
        }
    }

    /** An accepted request waits only while a queue pair may be on its way back. */
    void refuseThoseWaitingInVain() {
        if (!act.acceptedWithoutQueuePair.isEmpty() && act.returningQueuePairs == 0 && act.hastyProbes == 0) {
            act.acceptedWithoutQueuePair.all().forEach(this::refuseForLackOfQueuePair);
        }
    }

    private void refuseForLackOfQueuePair(CmId id) {
        act.refuse(id, NO_QUEUE_PAIR, EndReason.NO_QUEUE_PAIR);
    }

    /** False if nobody takes it. */
    boolean onQueuePairFreed() {
        return act.acceptedWithoutQueuePair.serveOne(peer -> true, this::takeQueuePair, act.now);
    }

    void askForTime(CmId id) {
        act.sendMra(id, Subject.REQ, State.MRA_REQ_SENT);
        if (act.acceptedWithoutQueuePair.has(id)) {
            limitWait(id);
        }
    }

    private void limitWait(CmId id) {
        act.startTimer(
                id, Math.min(id.deadline - act.now, act.settings.maxWait().toNanos()));
    }

    /** False unless it is a queue pair that the request has waited for. */
    boolean onWaitedTooLong(CmId id) {
        boolean waits = act.acceptedWithoutQueuePair.has(id);
        if (waits) {
            refuseForLackOfQueuePair(id);
        }
        return waits;
    }

    private boolean takeQueuePair(CmId id) {
        if (!act.reserveQueuePair(id)) {
            return false;
        }
        if (id.state == State.MRA_REQ_SENT && act.acceptedWithoutQueuePair.has(id)) {
            // The limit was for the wait. The device gets what is left of the time to decide.
            act.startTimer(
                    id,
                    Math.max(
                            id.deadline - act.now,
                            act.settings
                                    .decisionTimeout()
                                    .minus(act.settings.maxWait())
                                    .toNanos()));
        }
        int ownPriority = act.surroundings.vlanPriority(id.localHost(), id.trafficClass);
        id.vlanPriority = (byte) (ownPriority == 0 ? id.serviceLevel % PRIORITIES : ownPriority);
        id.queuePair = Negotiation.serverQueuePair(id, act.randomPsn(), act.settings.maxReads());
        act.prepareQueuePair(id);
        return true;
    }

    void reject(CmId id, PrivateData data) {
        if (decide(id, Step.REJECT)) {
            act.refuse(id, Refusal.byApplication(data), EndReason.REFUSED);
        }
    }

    /** False if the request has ended while the application was making up its mind. */
    private boolean decide(CmId id, Step decision) {
        boolean undecided = id.handshake != null && id.handshake.decide(id);
        if (undecided) {
            act.note(id, decision);
        }
        return undecided;
    }

    void sendRep(CmId id) {
        act.sendAndWait(id, Negotiation.reply(id, act.caGuid(id)), State.REP_SENT);
        id.retriesLeft = StaleQpns.retriesOfRep(id);
    }

    /** The client's request stays open, unless it is not Linux. */
    void onRepStale(CmId id, Rej rej) {
        if (act.stale.needsAnotherAfter(id, rej)) {
            act.enter(
                    id, State.REQ_RCVD, act.timing.untilMra(id.handshake().req().remoteResponseTimeout()));
            seekQueuePair(id);
        }
    }

    void onRtu(CmId id) {
        switch (id.state) {
            case REP_SENT, MRA_REP_RCVD -> act.establish(id);
            case STALE_WAIT -> {
                if (id.role == CmId.Role.SERVER) {
                    act.establish(id);
                } else {
                    act.drop(DropReason.WRONG_STATE);
                }
            }
            case DREQ_SENT -> act.duplicate(MessageType.RTU);
            default -> act.drop(DropReason.WRONG_STATE);
        }
    }

    void onFirstData(CmId id) {
        if (id.state == State.REP_SENT || id.state == State.MRA_REP_RCVD) {
            act.note(id, Step.FIRST_DATA);
            act.establish(id);
        }
    }
}
