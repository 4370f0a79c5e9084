package io.rocecm.tools.demo;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.RegisterWrite;

/** How the demo is shown. */
interface DemoView {
    /** One of the demo's two hosts. */
    enum Side {
        CLIENT,
        SERVER
    }

    default void begin() {}

    void frame(Side sender, Frame frame);

    void register(Side side, RegisterWrite write);

    void established(Side side, Connection connection);

    /** The client has these bytes back. */
    void pinged(byte[] bytes);

    void disconnected(Side side, Connection connection, Ending ending);

    default void end() {}
}
