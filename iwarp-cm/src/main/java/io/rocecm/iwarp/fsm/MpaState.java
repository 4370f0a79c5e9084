package io.rocecm.iwarp.fsm;

/** Where one connection stands. */
public enum MpaState {
    IDLE,
    /** Initiator: TCP is connecting. */
    CONNECTING,
    REQUEST_SENT,
    /** Initiator: the queue pair is being prepared. */
    REPLY_RECEIVED,
    /** Initiator: the first FPDU is held back for a while. */
    PAUSING,
    /** Initiator: a Read was the ready-to-receive message, and its response is due. */
    RTR_SENT,
    /** Responder: TCP is up. */
    AWAITING_REQUEST,
    /** Responder: the application is deciding. */
    REQUEST_RECEIVED,
    /** Responder: the queue pair is being prepared. */
    ACCEPTED,
    /** Responder: the ready-to-receive message is due. */
    REPLY_SENT,
    ESTABLISHED,
    /** The queue pair finishes its work ahead of our FIN. */
    DRAINING,
    FIN_SENT,
    /** Responder: the peer gets the chance to close first. */
    REJECT_SENT,
    /** A rejection or a Terminate is out. Input is thrown away, since closing on unread bytes would reset. */
    LINGERING,
    CLOSED
}
