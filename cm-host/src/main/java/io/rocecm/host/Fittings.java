package io.rocecm.host;

import io.rocecm.api.Connection;
import io.rocecm.api.QueuePairPort;
import io.rocecm.transport.Transport;

/** What a program puts between an endpoint and its parts. */
public interface Fittings {
    Fittings NONE = new Fittings() {};

    default QueuePairPort around(QueuePairPort device) {
        return device;
    }

    /** Is given the transport that sees every frame. RoCE only. */
    default Transport around(Transport wire) {
        return wire;
    }

    /** A callback for each connection that is taken over from the journal. It may come before the endpoint is open. */
    default void adopted(Connection connection) {}
}
