package io.rocecm.api;

import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * A peer's request to connect. Decide it once, now or later, from any thread; no method blocks. Until then it holds a place
 * in the backlog but no queue pair. One that is not decided within the endpoint's decision timeout is rejected.
 *
 * <p>Only this library implements it: later releases may add methods.
 */
public interface ConnectionRequest {
    /** The number that the connection will have. */
    long number();

    /** The address that the peer asked for, never a wildcard. */
    ServiceAddress local();

    /** Who asks. Nothing authenticates this. */
    ServiceAddress peer();

    /** What the peer sent. RoCE carries no length, so there it is always full size, filled with zeros. */
    PrivateData privateData();

    /** How many RDMA READs the peer wants to have outstanding; 0 if it does not say, as in MPA revision 1. */
    int peerMaxReadsOut();

    /** How many RDMA READs the peer can serve at once; 0 if it does not say. */
    int peerMaxReadsIn();

    /** The peer's CA GUID. Empty on iWARP, as are the next three. */
    default OptionalLong peerGuid() {
        return OptionalLong.empty();
    }

    /** The number of the peer's queue pair. */
    default OptionalInt peerQpn() {
        return OptionalInt.empty();
    }

    /** The path MTU in bytes that the peer has chosen for both ends. */
    default OptionalInt mtu() {
        return OptionalInt.empty();
    }

    /** The IP traffic class that the peer has chosen for both ends. */
    default OptionalInt trafficClass() {
        return OptionalInt.empty();
    }

    /** Accepts with {@link ConnectionOptions#defaults()}. */
    default CompletableFuture<Connection> accept() {
        return accept(ConnectionOptions.defaults());
    }

    /**
     * Takes a queue pair, programs it and answers the peer. The future fails with a {@link ConnectionException} if
     * the connection is not made, also when the peer has already given up. Cancelling it withdraws the answer.
     *
     * @throws IllegalArgumentException if the private data is too long; the request is then still undecided
     * @throws IllegalStateException if the application has already accepted or rejected this request
     */
    CompletableFuture<Connection> accept(ConnectionOptions options);

    /** Rejects with no private data. */
    default void reject() {
        reject(PrivateData.EMPTY);
    }

    /** Refuses the peer. It throws as {@link #accept(ConnectionOptions)} does. */
    void reject(PrivateData privateData);

    /** Says that data has arrived after {@code accept}, which establishes the connection even if the RTU is lost. */
    void firstDataSeen();

    /** Completes, never exceptionally, when the request is rejected or fails, or when the connection made from it ends. */
    CompletableFuture<Ending> ended();
}
