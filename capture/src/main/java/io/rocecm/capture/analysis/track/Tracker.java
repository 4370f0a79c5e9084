package io.rocecm.capture.analysis.track;

import io.rocecm.capture.packet.Packet;

/** Follows the connections of one protocol, and tells the {@link Ledger} what it finds. */
public interface Tracker {
    /**
     * Takes the next packet, of whatever kind, unless it is a copy. It is valid only during the call.
     *
     * @return whether it is this protocol's traffic
     */
    boolean accept(Packet packet);

    /** Reports the connections that are kept only in case their last messages are repeated. */
    void reportEnded();

    /** Reports every connection that is left. */
    void finish();
}
