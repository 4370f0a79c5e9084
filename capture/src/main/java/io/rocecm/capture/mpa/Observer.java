package io.rocecm.capture.mpa;

/** Hears of one MPA connection. */
public interface Observer {
    /** {@code at} is the frame with the event's last byte. That is an earlier one if it came out of order. */
    void on(Direction from, Moment at, Event event);

    /** Nothing follows. {@code crowdedOut} if that is only because too many connections were open. */
    default void retired(boolean crowdedOut) {}
}
