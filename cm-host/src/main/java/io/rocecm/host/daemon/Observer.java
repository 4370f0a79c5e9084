package io.rocecm.host.daemon;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.host.json.Event;
import java.time.Duration;
import java.util.function.Supplier;

/** Is told what happens in a daemon, on its loop. No method may block, or keep a supplier for later. */
public interface Observer {
    default void requested(Supplier<Subject> subject, Event event) {}

    /** The set-up is timed from the client's {@code connect}, or from the peer's request. */
    default void established(Supplier<Subject> subject, Event event, Connection connection, Duration setUp) {}

    default void adopted(Supplier<Subject> subject, Event event, Connection connection) {}

    /** Also for an attempt that fails, and for a request that the daemon refuses by itself. */
    default void ended(Supplier<Subject> subject, Event event, Ending ending, boolean wasEstablished) {}

    /** Something went wrong that does not end the connection by itself. */
    default void troubled(Supplier<Subject> subject, String text) {}

    /** Not for a client that has only asked questions. */
    default void clientLeft(String client, String why) {}
}
