package io.rocecm.host.daemon;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.host.json.JsonEvent;
import java.time.Duration;
import java.util.function.Supplier;

/** Is told what happens in a daemon, on its loop. No method may block, or keep a supplier for later. */
public interface Observer {
    default void requested(Supplier<LogSubject> subject, JsonEvent event) {}

    /** The set-up is timed from the client's {@code connect}, or from the peer's request. */
    default void established(Supplier<LogSubject> subject, JsonEvent event, Connection connection, Duration setUp) {}

    default void adopted(Supplier<LogSubject> subject, JsonEvent event, Connection connection) {}

    /** Also for an attempt that fails, and for a request that the daemon refuses by itself. */
    default void ended(Supplier<LogSubject> subject, JsonEvent event, Ending ending, boolean wasEstablished) {}

    /** Something went wrong that does not end the connection by itself. */
    default void troubled(Supplier<LogSubject> subject, String text) {}

    /** Not for a client that has only asked questions. */
    default void clientLeft(String client, String why) {}
}
