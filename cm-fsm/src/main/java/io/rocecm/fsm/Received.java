package io.rocecm.fsm;

import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Ip;

/** A CM message that has passed the filter, with the addresses between which it travelled. */
record Received(Ip ip, Mad mad) {
    long transactionId() {
        return mad.header().transactionId();
    }

    Tables.PeerKey key(long caGuid, int number) {
        return new Tables.PeerKey(ip.source(), caGuid, number);
    }

    boolean travelledOn(CmId id) {
        return ip.source().equals(id.peer.host()) && ip.destination().equals(id.local.host());
    }
}
