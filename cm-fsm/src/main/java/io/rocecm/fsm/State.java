package io.rocecm.fsm;

/** A connection's state, under Linux's names. docs/protocol.md has the transitions. */
public enum State {
    /** The client waits for its turn or for a free queue pair; it has sent nothing. */
    IDLE,
    REQ_SENT,
    MRA_REQ_RCVD,
    /** The client's queue pair is being prepared. */
    REP_RCVD,
    MRA_REP_SENT,
    /** The server's application is deciding, or its queue pair is being prepared. */
    REQ_RCVD,
    MRA_REQ_SENT,
    REP_SENT,
    MRA_REP_RCVD,
    /** The peer has called our QPN stale, and is closing its old connection. Linux has no such state. */
    STALE_WAIT,

    ESTABLISHED,
    DREQ_SENT,
    /** Left within the step that enters it, since a DREQ does not wait for the application. */
    DREQ_RCVD,
    /** Over, but the comm ids and the QPN are kept while old packets may still arrive. */
    TIMEWAIT,
    CLOSED
}
