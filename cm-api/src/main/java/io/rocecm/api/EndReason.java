package io.rocecm.api;

/** Why an attempt failed or a connection ended. Later releases may add reasons. */
public enum EndReason {
    /** Our application disconnected. */
    DISCONNECTED,
    /** The peer disconnected. */
    PEER_DISCONNECTED,
    /** Nothing listens on that port of the peer. */
    NO_LISTENER,
    /** The peer refused. */
    REJECTED,
    /** Our application or our endpoint refused the peer. */
    REFUSED,
    /** The peer withdrew its request. */
    ABANDONED,
    /** The peer did not answer within the retry budget. */
    UNREACHABLE,
    /** A time limit on our side passed: {@link ConnectionOptions#timeout()}, or the time to decide a request. */
    TIMED_OUT,
    /** Our application withdrew the attempt. */
    CANCELLED,
    /** The peer has used this connection's queue pair for a new one, so it must have restarted. */
    STALE,
    /** The local address is not ours, or is taken. */
    ADDRESS_UNAVAILABLE,
    /** No route leads to the peer. */
    NO_ROUTE,
    /** The MAC address of the next hop could not be found. */
    NO_NEIGHBOUR,
    /** The device has no free queue pair. */
    NO_QUEUE_PAIR,
    /** The device could not prepare the queue pair, or reported a fatal error on it. */
    QUEUE_PAIR_FAILED,
    /** Our endpoint was closed. */
    ENDPOINT_CLOSED
}
