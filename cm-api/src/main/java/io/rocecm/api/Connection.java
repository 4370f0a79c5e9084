package io.rocecm.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A connection that was established. It holds its queue pair until either end disconnects or the endpoint is closed;
 * dropping the reference does not end it. Its values stay readable afterwards. Thread-safe, and no method blocks.
 *
 * <p>Only this library implements it: later releases may add methods.
 */
public interface Connection extends AutoCloseable {
    /** Counts this endpoint's connections and attempts, from 1. */
    long number();

    /** Which protocol made it. */
    Protocol protocol();

    /** Our end. A RoCE client's port is random and only a label: nothing is bound to it. */
    ServiceAddress local();

    /** The other end. A RoCE client of a raw service id has port 0. */
    ServiceAddress peer();

    /** What the two ends agreed on. */
    QueuePair queuePair();

    /** The route that the queue pair was prepared with. On iWARP, where the kernel routes, it has no MACs. */
    default Route route() {
        throw new UnsupportedOperationException("not a connection of this library");
    }

    /** The other values that the queue pair was prepared with. */
    default PathAttributes pathAttributes() {
        return PathAttributes.defaults();
    }

    /** What the peer sent in its request or reply. RoCE carries no length, so there it is filled with zeros. */
    PrivateData privateData();

    /** False once either end has begun to disconnect. */
    boolean isEstablished();

    /** The most recent steps, oldest first. */
    List<HistoryEntry> history();

    /**
     * Completes, never exceptionally, once the connection is over and its queue pair has stopped, so that its memory may
     * be reused. A device that does not stop is waited for 30 s, or 2 s when the endpoint closes. Cancelling has no effect.
     */
    CompletableFuture<Ending> ended();

    /** Starts to disconnect, unless that has begun already, and returns {@link #ended()}. */
    CompletableFuture<Ending> disconnect();

    /** Starts to disconnect and does not wait. */
    @Override
    void close();
}
