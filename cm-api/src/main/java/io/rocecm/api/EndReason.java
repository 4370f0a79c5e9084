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
    /** The device reported an access to memory that is not allowed. */
    ACCESS_VIOLATION,
    /** Our endpoint was closed. */
    ENDPOINT_CLOSED,
    /** iWARP: a client connected, but sent no whole request in time. */
    NO_REQUEST,
    /** iWARP: TCP connected, but no whole reply came in time. */
    NO_REPLY,
    /** iWARP: the ready-to-receive message, or the response to it, did not come in time. */
    NO_RTR,
    /** iWARP: a graceful close did not finish in time, so the connection was reset. */
    CLOSE_TIMED_OUT,
    /** iWARP: our application reset the connection. */
    ABORTED,
    /** iWARP: the peer reset the connection. */
    PEER_RESET,
    /** iWARP: the peer closed TCP before its request, its reply or an FPDU was whole. */
    CLOSED_EARLY,
    /** iWARP: our application ended the connection with a Terminate. */
    TERMINATED,
    /** iWARP: the peer sent a Terminate. */
    PEER_TERMINATED,
    /** iWARP: the peer's first bytes are not the MPA frame that is due. */
    WRONG_KEY,
    /** iWARP: the peer uses an MPA revision that we do not. */
    WRONG_REVISION,
    /** iWARP: a length in the peer's stream is impossible. */
    BAD_LENGTH,
    /** iWARP: an FPDU has a wrong CRC. */
    BAD_CRC,
    /** iWARP: an FPDU has a wrong marker. */
    BAD_MARKER,
    /** iWARP: the peer broke another rule of MPA, DDP or RDMAP. */
    PROTOCOL_VIOLATION,
    /** iWARP: the two ends' read depths cannot be reconciled. */
    DEPTH_MISMATCH,
    /** iWARP: the two ends disagree on the ready-to-receive message. */
    RTR_MISMATCH
}
