package io.rocecm.capture.replay;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The times of a live replay: the capture's, with long pauses shortened. */
final class Timeline {
    private static final long LONGEST_PAUSE = Duration.ofSeconds(10).toNanos();

    private final NavigableMap<Long, Long> sinceStart = new TreeMap<>();

    Timeline(List<Script> scripts) {
        scripts.forEach(script -> script.messages.forEach(message -> sinceStart.put(message.nanos(), 0L)));
        long elapsed = 0;
        long previous = sinceStart.isEmpty() ? 0 : sinceStart.firstKey();
        for (Map.Entry<Long, Long> entry : sinceStart.entrySet()) {
            elapsed += Math.min(entry.getKey() - previous, LONGEST_PAUSE);
            previous = entry.getKey();
            entry.setValue(elapsed);
        }
    }

    Duration at(Message message) {
        return Duration.ofNanos(Objects.requireNonNull(sinceStart.get(message.nanos())));
    }

    Duration end() {
        return Duration.ofNanos(sinceStart.lastEntry().getValue());
    }
}
