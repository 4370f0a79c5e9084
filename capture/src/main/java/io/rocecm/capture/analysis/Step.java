package io.rocecm.capture.analysis;

/**
 * One arrow of a connection's sequence diagram.
 *
 * @param nanos since the connection's first frame; 0 if the capture has no times
 * @param name such as {@code REQ}
 * @param detail the values that matter most, or empty
 */
public record Step(long frame, long nanos, boolean fromClient, Kind kind, String name, String detail) {
    /** What the arrow stands for. */
    public enum Kind {
        /** A message that sets up or ends the connection. */
        CONTROL,
        /** Such a message, sent again. */
        REPEAT,
        DATA
    }
}
