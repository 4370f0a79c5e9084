package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.PrivateData;
import io.rocecm.codec.cm.Req;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a connection needs only until it is established. */
final class Handshake {
    ConnectionOptions options = ConnectionOptions.defaults();
    PrivateData fromPeer = PrivateData.EMPTY;
    /** The one that a server received. */
    @Nullable
    Req req;

    // What a client has offered.
    int mtu;
    int startingPsn;

    /** The exponent in the REQ's path. */
    int ackTimeout;

    /** The exponent of the time that the REQ gives the client. */
    int responseTimeout;
    /** The listener, for as long as the request counts against its backlog. */
    @Nullable
    Service undecidedAt;

    /** How often the peer has called our QPN stale. */
    int staleRejections;

    Req req() {
        return Objects.requireNonNull(req);
    }

    /** Takes the request out of the backlog. False if it was decided before. */
    boolean decide(CmId id) {
        boolean wasUndecided = undecidedAt != null && undecidedAt.undecided.remove(id);
        undecidedAt = null;
        return wasUndecided;
    }
}
