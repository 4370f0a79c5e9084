package io.rocecm.tools.demo;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.RegisterWrite;

/** How the demo is shown. */
interface DemoView {
    /** One of the demo's two hosts. */
    enum Party {
        CLIENT,
        SERVER
    }

    default void begin() {}

    void frame(Party sender, Frame frame);

    void register(Party party, RegisterWrite write);

    void established(Party party, Connection connection);

    /** The client has these bytes back. */
    void pinged(byte[] bytes);

    void disconnected(Party party, Connection connection, Ending ending);

    default void end() {}
}
