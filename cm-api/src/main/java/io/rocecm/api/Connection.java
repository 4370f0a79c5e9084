package io.rocecm.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A connection that was established. Its values stay readable after it has ended. */
public interface Connection extends AutoCloseable {
    /** Counts this endpoint's connections and attempts, from 1. */
    long number();

    Protocol protocol();

    ServiceAddress local();

    ServiceAddress peer();

    /** What the two ends agreed on. */
    QueuePair queuePair();

    /** What the peer sent in its request or reply. RoCE carries no length, so there it is filled with zeros. */
    PrivateData privateData();

    /** False once either end has begun to disconnect. */
    boolean isEstablished();

    /** The most recent steps, oldest first. */
    List<HistoryEntry> history();

    /** Completes, never exceptionally, once the connection is over and its queue pair has stopped. */
    CompletableFuture<Ending> ended();

    /** Starts to disconnect, unless that has begun already, and returns {@link #ended()}. */
    CompletableFuture<Ending> disconnect();

    /** Starts to disconnect and does not wait. */
    @Override
    void close();
}
