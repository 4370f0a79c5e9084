package io.rocecm.iwarp;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.Ending;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What every {@link Connection} of an {@link IwarpEndpoint} can do besides. Thread-safe. Only this library implements
 * it: later releases may add methods.
 */
public interface IwarpConnection extends Connection {
    /** The request and the reply as they were sent, with what follows from them: CRC, markers, peer-to-peer mode. */
    Negotiation negotiation();

    /**
     * Sends a message of any size. The connection gives it its MSN and cuts it into FPDUs. Outside peer-to-peer mode, a
     * responder's messages wait until the initiator has sent one.
     *
     * <p>The future completes when TCP has taken the last byte, and fails with a {@link ConnectionException} if the
     * connection ends first. If {@link IwarpEndpoint.Builder#maxUnsent too much} is waiting already, it has failed on
     * return with an {@link IllegalStateException}. Then nothing of the message is sent and the connection goes on: wait
     * for an earlier future, and send it again.
     *
     * @throws IllegalArgumentException for a Terminate
     */
    CompletableFuture<Void> send(Segment message);

    /** Tells the peer of a fault and closes. Returns {@link #ended()}. */
    CompletableFuture<Ending> terminate(Terminate why);

    /** Resets the TCP connection, dropping all that is unsent. Returns {@link #ended()}. */
    CompletableFuture<Ending> abort();

    /** The peer's Terminate, if that is what ended the connection. */
    Optional<Terminate> peerTerminate();
}
