package io.rocecm.fsm;

/** Why a frame was discarded without an answer. Each has a counter. */
public enum DropReason {
    /** Too short, or inconsistent in its headers. */
    MALFORMED,
    BAD_ICRC,
    /** From an address that cannot be answered, such as a multicast one. */
    BAD_SOURCE,
    BAD_BTH_VERSION,
    /** For a data queue pair, where no device took it. */
    NOT_QP1,
    BAD_OPCODE,
    BAD_PARTITION_KEY,
    BAD_QUEUE_KEY,
    BAD_MAD_LENGTH,
    BAD_BASE_VERSION,
    BAD_CLASS,
    BAD_CLASS_VERSION,
    BAD_METHOD,
    UNKNOWN_ATTRIBUTE,
    /** A reply to something that we have not asked: SIDR_REP, APR or ClassPortInfo. */
    UNSOLICITED,
    UNKNOWN_COMM_ID,
    /** It names one of our connections, but does not travel between that connection's addresses. */
    WRONG_ADDRESS,
    WRONG_QPN,
    WRONG_STATE,
    BACKLOG_FULL,
    /** Its address, or all addresses together, have too many unfinished handshakes. */
    HALF_OPEN_LIMIT,
    /** One of our own frames, which the transport could not send. */
    SEND_FAILED
}
