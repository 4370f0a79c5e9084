package io.rocecm.api;

import java.time.Duration;
import java.util.Locale;

/**
 * One step in a connection's life. The words are for people.
 *
 * @param elapsed the time since the connection's first step
 * @param event what happened, such as {@code received REP}
 * @param state the protocol's state afterwards
 */
public record HistoryEntry(Duration elapsed, String event, String state) {
    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.6f s  %s -> %s", elapsed.toNanos() / 1e9, event, state);
    }
}
