package io.rocecm.api;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;

/**
 * One host's connection manager: it listens, connects and owns the connections that result.
 *
 * <p>It is thread-safe, and must be closed. Handlers run, and futures complete, on the endpoint's callback
 * executor. With the default executor one connection's callbacks come in order. They may block, and one that does
 * delays no other connection.
 *
 * <p>Only this library implements it: later releases may add methods.
 */
public interface Endpoint extends AutoCloseable {
    /** How many undecided requests a listener holds unless told otherwise. */
    int DEFAULT_BACKLOG = 1024;

    /** Listens on a port of every local address. */
    default Listener listen(int port, RequestHandler handler) throws IOException {
        return listen(ServiceAddress.wildcard(port), handler);
    }

    /** Listens with the {@link #DEFAULT_BACKLOG}. */
    default Listener listen(ServiceAddress address, RequestHandler handler) throws IOException {
        return listen(address, DEFAULT_BACKLOG, handler);
    }

    /**
     * Listens until the listener or the endpoint is closed. The host {@code 0.0.0.0} stands for every local IPv4
     * address, and {@code ::} for every local address of either family.
     *
     * @param backlog how many requests may await the handler's decision; more are not answered
     * @throws IOException if the address is not ours or is taken
     * @throws IllegalStateException if the endpoint is closed
     */
    Listener listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException;

    /** As {@link #connect(ServiceAddress, ConnectionOptions)}; the address must be resolved. */
    default CompletableFuture<Connection> connect(InetSocketAddress peer, ConnectionOptions options) {
        return connect(ServiceAddress.of(peer), options);
    }

    /** Connects with {@link ConnectionOptions#defaults()}. */
    default CompletableFuture<Connection> connect(ServiceAddress peer) {
        return connect(peer, ConnectionOptions.defaults());
    }

    /**
     * Starts to connect. The future completes exactly once: with the connection, or with a
     * {@link ConnectionException}. Cancelling it, or its {@code orTimeout}, withdraws the request; a {@code get}
     * that times out does not. On a closed endpoint it fails with {@link EndReason#ENDPOINT_CLOSED}.
     *
     * @throws IllegalArgumentException if the protocol cannot carry these options, such as too much private data
     */
    CompletableFuture<Connection> connect(ServiceAddress peer, ConnectionOptions options);

    /** How much private data this endpoint's protocol carries. */
    Limits limits();

    /** The connections that are established now, oldest first. */
    List<Connection> connections();

    /** A snapshot of the counts of messages, retransmissions and drops. Each protocol has its own names. */
    SortedMap<String, Long> counters();

    /** Starts {@link #close()}, and completes when it is done. */
    CompletableFuture<Void> closeAsync();

    /**
     * Stops listening, disconnects every peer, frees every queue pair, and closes the device and the transport. It
     * waits a bounded time for the peers' answers, unless it is called on the endpoint's own thread.
     */
    @Override
    void close();

    /**
     * As {@link #close()}, but an endpoint with a journal leaves its established connections up, for a later process to adopt.
     * Their queue pairs go on using their memory, so their {@link Connection#ended()} never completes.
     */
    default void detach() {
        close();
    }

    /** The most private data, in bytes, for each call. A RoCE request to a raw service id takes 36 more. */
    record Limits(int connectData, int acceptData, int rejectData) {}
}
