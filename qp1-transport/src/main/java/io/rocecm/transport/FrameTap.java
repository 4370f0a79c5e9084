package io.rocecm.transport;

import io.rocecm.codec.frame.Frame;

/**
 * Sees each frame of a transport. It is called on the loop, so it should be quick. One that throws is logged and shown no
 * more. Bytes that could not be made into a frame, which on UDP includes those with a wrong ICRC, are only counted.
 */
@FunctionalInterface
public interface FrameTap {
    /** The frame starts at its IP header if the transport does not see the Ethernet one. */
    void onFrame(Direction direction, Frame frame);

    /** Which way a frame went. */
    enum Direction {
        SENT,
        RECEIVED
    }
}
