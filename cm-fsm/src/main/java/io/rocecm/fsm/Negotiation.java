package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.internal.MadBuffer;

/**
 * What each side offers, and the queue pair that follows from the two offers.
 *
 * <p>The PSN that a side advertises is the one that it expects to <em>receive</em>; it sends from the peer's. The RNR
 * retry count crosses over in the same way.
 */
final class Negotiation {
    private static final int HOP_LIMIT = 64;
    private static final int FLOW_LABEL_MASK = 0xF_FFFF;

    private Negotiation() {}

    static MadBuffer request(CmId id, long caGuid, int maxReads) {
        Handshake offer = id.handshake();
        ConnectionOptions options = offer.options;
        MadBuffer req = id.draft(MessageType.REQ, id.transactionId)
                .set(Req.LOCAL_COMM_ID, id.localCommId)
                .set(Req.SERVICE_ID, id.peer.serviceId())
                .set(Req.LOCAL_CA_GUID, caGuid)
                .set(Req.LOCAL_QPN, id.reserved().qpn())
                .set(Req.STARTING_PSN, offer.startingPsn)
                .set(Req.RESPONDER_RESOURCES, Math.min(options.maxReadsIn(), maxReads))
                .set(Req.INITIATOR_DEPTH, Math.min(options.maxReadsOut(), maxReads))
                .set(Req.REMOTE_RESPONSE_TIMEOUT, offer.responseTimeout)
                .set(Req.LOCAL_RESPONSE_TIMEOUT, offer.responseTimeout)
                .set(Req.MAX_CM_RETRIES, options.cmRetries())
                .set(Req.RETRY_COUNT, options.retryCount())
                .set(Req.RNR_RETRY_COUNT, options.rnrRetryCount())
                .set(Req.PARTITION_KEY, Bth.DEFAULT_PARTITION_KEY)
                .set(Req.PATH_MTU, Mtu.ofBytes(offer.mtu).code())
                .set(Req.PRIMARY_PATH, PathInfo.LOCAL_LID, PathInfo.PERMISSIVE_LID)
                .set(Req.PRIMARY_PATH, PathInfo.REMOTE_LID, PathInfo.PERMISSIVE_LID)
                .setGid(Req.PRIMARY_PATH, PathInfo.LOCAL_GID, id.localHost())
                .setGid(Req.PRIMARY_PATH, PathInfo.REMOTE_GID, id.peerHost())
                .set(Req.PRIMARY_PATH, PathInfo.FLOW_LABEL, id.flowLabel)
                .set(Req.PRIMARY_PATH, PathInfo.TRAFFIC_CLASS, id.trafficClass)
                .set(Req.PRIMARY_PATH, PathInfo.HOP_LIMIT, HOP_LIMIT)
                .set(Req.PRIMARY_PATH, PathInfo.SERVICE_LEVEL, id.serviceLevel)
                .set(Req.PRIMARY_PATH, PathInfo.ACK_TIMEOUT, offer.ackTimeout);
        return RequestData.write(req, id.local, id.peer, options.privateData());
    }

    static QueuePair serverQueuePair(CmId id, int startingPsn, int maxReads) {
        Req req = id.handshake().req();
        ConnectionOptions options = id.handshake().options;
        return new QueuePair(
                id.reserved().qpn(),
                req.localQpn(),
                req.startingPsn(),
                startingPsn,
                mtuBytes(req),
                Math.min(Math.min(options.maxReadsOut(), maxReads), req.responderResources()),
                Math.min(Math.min(options.maxReadsIn(), maxReads), req.initiatorDepth()),
                req.retryCount(),
                req.rnrRetryCount(),
                // To a queue pair 0 means "never time out", which no REQ intends.
                Math.max(id.handshake().ackTimeout, 1),
                id.trafficClass);
    }

    /** The vendor id stays 0, which claims no ECE option whatever the REQ offered. */
    static MadBuffer reply(CmId id, long caGuid) {
        QueuePair queuePair = id.queuePair();
        return id.draft(MessageType.REP, id.transactionId)
                .set(Rep.LOCAL_COMM_ID, id.localCommId)
                .set(Rep.REMOTE_COMM_ID, id.remoteCommId)
                .set(Rep.LOCAL_CA_GUID, caGuid)
                .set(Rep.LOCAL_QPN, queuePair.localQpn())
                .set(Rep.STARTING_PSN, queuePair.receivePsn())
                .set(Rep.RESPONDER_RESOURCES, queuePair.maxReadsIn())
                .set(Rep.INITIATOR_DEPTH, queuePair.maxReadsOut())
                .set(Rep.TARGET_ACK_DELAY, Timing.ACK_DELAY)
                .set(Rep.RNR_RETRY_COUNT, id.peerRnrRetryCount)
                .setBytes(Rep.PRIVATE_DATA, 0, id.toPeer.toBytes());
    }

    static QueuePair clientQueuePair(CmId id, Rep rep, int maxReads) {
        Handshake offer = id.handshake();
        return new QueuePair(
                id.reserved().qpn(),
                rep.localQpn(),
                rep.startingPsn(),
                offer.startingPsn,
                offer.mtu,
                Math.min(rep.responderResources(), maxReads),
                rep.initiatorDepth(),
                offer.options.retryCount(),
                rep.rnrRetryCount(),
                Timing.ackTimeout(offer.ackTimeout, rep.targetAckDelay()),
                id.trafficClass);
    }

    static PathAttributes pathAttributes(CmId id) {
        return PathAttributes.builder()
                .flowLabel(id.flowLabel)
                .udpSourcePort(sourcePort(id.flowLabel == 0 ? flowLabelOf(id.queuePair()) : id.flowLabel))
                .partitionKey(Bth.DEFAULT_PARTITION_KEY)
                .serviceLevel(id.serviceLevel)
                .vlanPriority(id.vlanPriority)
                .build();
    }

    /** As ConnectX derives it, so that both directions take the same way through the network. */
    private static int sourcePort(int flowLabel) {
        return Udp.FIRST_SOURCE_PORT | ((flowLabel & 0x3FFF) ^ (flowLabel >> 14));
    }

    /** For a peer that sends none, so that its connections still spread over the network's paths. */
    private static int flowLabelOf(QueuePair queuePair) {
        long product = (long) queuePair.localQpn() * queuePair.remoteQpn();
        return (int) (product ^ (product >> 20) ^ (product >> 40)) & FLOW_LABEL_MASK;
    }

    /** Linux's formula. */
    static int flowLabelOf(int clientPort, ServiceAddress server) {
        return (31 * clientPort + server.port().orElse(0)) & FLOW_LABEL_MASK;
    }

    private static int mtuBytes(Req req) {
        return Mtu.ofCode(req.pathMtu()).orElseThrow().bytes();
    }
}
