package io.rocecm.testkit.internal;

import io.rocecm.api.QueuePair;

/** What it means for the two ends of a connection to agree. */
public final class Agreement {
    private Agreement() {}

    /** The ACK timeout and the RNR retry count are each end's own, so they may differ. */
    public static boolean mirror(QueuePair a, QueuePair b) {
        return feeds(a, b)
                && feeds(b, a)
                && a.mtu() == b.mtu()
                && a.retryCount() == b.retryCount()
                && a.trafficClass() == b.trafficClass();
    }

    private static boolean feeds(QueuePair sender, QueuePair receiver) {
        return sender.remoteQpn() == receiver.localQpn()
                && sender.sendPsn() == receiver.receivePsn()
                && sender.maxReadsOut() <= receiver.maxReadsIn();
    }
}
