package io.rocecm.api.internal;

import io.rocecm.api.QueuePairPort;

/** Every connection of this library, as a driver sees it. */
public interface OnDevice {
    /** What the device reserved for this connection and no other, by which a driver finds its own state. */
    QueuePairPort.Reservation reservation();

    /** On the loop: runs the application's code in order with this connection's other callbacks. */
    void callBack(Runnable callback);
}
