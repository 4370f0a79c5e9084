package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Timeouts;

/**
 * What each side offers, and the queue pair that follows from the two offers.
 *
 * <p>The PSN that a side advertises is the one that it expects to <em>receive</em>; it sends from the peer's. The RNR
 * retry count crosses over in the same way.
 */
final class Negotiation {
    private static final int HOP_LIMIT = 64;

    private Negotiation() {}

    static Req request(CmId id, long caGuid, Mtu mtu, int startingPsn, int maxReads) {
        ConnectionOptions options = id.handshake().options;
        int responseTimeout = Timeouts.exponentAtLeast(options.responseTimeout().toNanos());
        PathInfo path = PathInfo.builder()
                .localLid(0xFFFF)
                .remoteLid(0xFFFF)
                .localGid(Gid.of(id.local.host()))
                .remoteGid(Gid.of(id.peer.host()))
                .flowLabel(id.flowLabel)
                .trafficClass(id.trafficClass)
                .hopLimit(HOP_LIMIT)
                .ackTimeout(Timeouts.exponentAtLeast(options.ackTimeout().toNanos()))
                .build();
        return Req.builder()
                .localCommId(id.localCommId)
                .serviceId(id.peer.serviceId())
                .localCaGuid(caGuid)
                .localQpn(id.reserved().qpn())
                .startingPsn(startingPsn)
                .responderResources(Math.min(options.maxReadsIn(), maxReads))
                .initiatorDepth(Math.min(options.maxReadsOut(), maxReads))
                .remoteResponseTimeout(responseTimeout)
                .localResponseTimeout(responseTimeout)
                .maxCmRetries(options.cmRetries())
                .retryCount(options.retryCount())
                .rnrRetryCount(options.rnrRetryCount())
                .pathMtu(mtu.code())
                .primaryPath(path)
                .privateData(RequestData.wrap(id.local, id.peer, options.privateData()))
                .build();
    }

    static QueuePair serverQueuePair(Req req, ConnectionOptions options, int qpn, int startingPsn, int maxReads) {
        return new QueuePair(
                qpn,
                req.localQpn(),
                req.startingPsn(),
                startingPsn,
                mtuBytes(req),
                Math.min(Math.min(options.maxReadsOut(), maxReads), req.responderResources()),
                Math.min(Math.min(options.maxReadsIn(), maxReads), req.initiatorDepth()),
                req.retryCount(),
                req.rnrRetryCount(),
                // To a queue pair 0 means "never time out", which no REQ intends.
                Math.max(req.primaryPath().ackTimeout(), 1),
                req.primaryPath().trafficClass());
    }

    /** The vendor id stays 0, which claims no ECE option whatever the REQ offered. */
    static Rep reply(CmId id, long caGuid) {
        QueuePair queuePair = id.queuePair();
        ConnectionOptions options = id.handshake().options;
        return Rep.builder()
                .localCommId(id.localCommId)
                .remoteCommId(id.remoteCommId())
                .localCaGuid(caGuid)
                .localQpn(queuePair.localQpn())
                .startingPsn(queuePair.receivePsn())
                .responderResources(queuePair.maxReadsIn())
                .initiatorDepth(queuePair.maxReadsOut())
                .targetAckDelay(Timing.ACK_DELAY)
                .rnrRetryCount(options.rnrRetryCount())
                .privateData(options.privateData().toBytes())
                .build();
    }

    static QueuePair clientQueuePair(Req req, Rep rep, int maxReads) {
        return new QueuePair(
                req.localQpn(),
                rep.localQpn(),
                rep.startingPsn(),
                req.startingPsn(),
                mtuBytes(req),
                Math.min(rep.responderResources(), maxReads),
                rep.initiatorDepth(),
                req.retryCount(),
                rep.rnrRetryCount(),
                Timing.ackTimeout(req.primaryPath().ackTimeout(), rep.targetAckDelay()),
                req.primaryPath().trafficClass());
    }

    static int mtuBytes(Req req) {
        return Mtu.ofCode(req.pathMtu()).orElseThrow().bytes();
    }
}
