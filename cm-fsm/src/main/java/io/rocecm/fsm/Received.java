package io.rocecm.fsm;

import io.rocecm.codec.cm.Mad;
import java.net.InetAddress;

/** A CM message that has passed the filter, with the addresses between which it travelled. */
record Received(InetAddress source, InetAddress destination, Mad mad) {
    long transactionId() {
        return mad.header().transactionId();
    }

    Tables.PeerKey key(long caGuid, int number) {
        return new Tables.PeerKey(source, caGuid, number);
    }

    boolean travelledOn(CmId id) {
        return source.equals(id.peer.host()) && destination.equals(id.local.host());
    }
}
