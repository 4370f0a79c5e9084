package io.rocecm.capture.analysis;

import java.util.Locale;

/** How a connection stood when it was last seen. */
public enum Outcome {
    /** A DREQ or the end of TCP was seen, answered or not. */
    CLOSED,
    /** It was established when the capture ended. */
    OPEN,
    /** A SIDR request got its answer. */
    RESOLVED,
    /** One side refused. */
    REJECTED,
    /** The client gave up. */
    ABANDONED,
    /** A message of the handshake drew no answer. */
    UNANSWERED,
    /** The capture lacks a part. */
    INCOMPLETE;

    /** The name in reports. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
