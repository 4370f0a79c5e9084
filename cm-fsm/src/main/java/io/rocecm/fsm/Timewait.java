package io.rocecm.fsm;

import java.net.InetAddress;

/** A connection that is over. It holds its comm ids and its QPN while old packets may still arrive, and nothing else. */
final class Timewait extends Entry {
    private final InetAddress localHost;
    private final InetAddress peerHost;

    /** Whether the peer was told of our queue pair, so that a DREQ must name it. */
    final boolean agreed;

    /** Takes the queue pair and the charge away from the connection. */
    Timewait(CmId id) {
        super(id.role);
        localHost = id.localHost();
        peerHost = id.peerHost();
        localCommId = id.localCommId;
        knowsPeer = id.knowsPeer;
        remoteCommId = id.remoteCommId;
        peerGuid = id.peerGuid;
        trafficClass = id.trafficClass;
        flowLabel = id.flowLabel;
        agreed = id.queuePair != null;
        reserved = id.reserved;
        charge = id.charge;
        // Nothing else is sent again from here on.
        lastSent = Actions.isMraOrRej(id.lastSent) ? id.lastSent : null;
        id.reserved = null;
        id.charge = Quotas.Charge.NONE;
        id.lastSent = null;
    }

    @Override
    InetAddress localHost() {
        return localHost;
    }

    @Override
    InetAddress peerHost() {
        return peerHost;
    }
}
