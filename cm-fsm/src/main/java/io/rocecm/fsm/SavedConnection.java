package io.rocecm.fsm;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;

/**
 * All that another process needs to go on with a connection, or to disconnect it.
 *
 * @param opened whether we were the client
 * @param toPeer the private data of our REP, which like the next is kept so that a probe can repeat the REP exactly
 * @param answersProbes whether a client has learnt that its server takes a REP for a probe
 */
public record SavedConnection(
        boolean opened,
        ServiceAddress local,
        ServiceAddress peer,
        int localCommId,
        int remoteCommId,
        long peerGuid,
        long transactionId,
        QueuePair queuePair,
        PathAttributes path,
        Waits waits,
        PrivateData fromPeer,
        PrivateData toPeer,
        int peerRnrRetryCount,
        boolean answersProbes) {

    /** How long an answer is waited for, and how often a message is repeated. */
    public record Waits(long answerNanos, int retries) {}

    static SavedConnection of(CmId id, PrivateData fromPeer) {
        return new SavedConnection(
                id.role == CmId.Role.CLIENT,
                id.local,
                id.peer,
                id.localCommId,
                id.remoteCommId,
                id.peerGuid,
                id.transactionId,
                id.queuePair(),
                id.pathAttributes(),
                new Waits(id.waitNanos, id.maxRetries),
                fromPeer,
                id.toPeer,
                id.peerRnrRetryCount,
                id.answersProbes);
    }

    /** It is in no table yet. */
    CmId toRecord(long now) {
        CmId id = new CmId(opened ? CmId.Role.CLIENT : CmId.Role.SERVER, local, peer, now);
        id.localCommId = localCommId;
        id.transactionId = transactionId;
        id.queuePair = queuePair;
        id.trafficClass = (short) queuePair.trafficClass();
        id.flowLabel = path.flowLabel();
        id.serviceLevel = (byte) path.serviceLevel();
        id.vlanPriority = (byte) path.vlanPriority();
        id.waitNanos = waits.answerNanos();
        id.maxRetries = (byte) waits.retries();

        id.toPeer = toPeer;
        id.peerRnrRetryCount = (byte) peerRnrRetryCount;
        id.answersProbes = answersProbes;
        return id;
    }
}
