package io.rocecm.host.socket;

import java.util.Map;

/** Hears what one client says. Called on the loop. */
public interface Session {
    void received(Map<String, Object> line);

    /** A line is not one JSON object. */
    void unreadable(String why);

    /** A line is longer than {@link ClientLine#LONGEST}. The end follows. */
    void overlong();

    /** Called once, and last. */
    void ended(String why);
}
