package io.rocecm.capture.analysis.roce;

/** A packet of a {@link Flow} at {@code position} when the one at {@code due} was to come. */
final class Doubt {
    final long frame;
    final long position;
    long due;
    int repeats;
    boolean confirmed;

    Doubt(long frame, long position, long due) {
        this.frame = frame;
        this.position = position;
        this.due = due;
    }
}
