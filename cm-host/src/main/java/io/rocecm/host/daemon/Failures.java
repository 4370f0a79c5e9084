package io.rocecm.host.daemon;

import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.host.json.Fields;
import io.rocecm.host.json.Json;
import io.rocecm.host.json.JsonEvent;
import io.rocecm.host.json.JsonObject;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The latest endings that nobody asked for, oldest first. */
final class Failures {
    private static final int KEPT = 16;

    /** Apart, so that a peer that keeps knocking does not push out the failures of connections. */
    private final Deque<Failure> refusals = new ArrayDeque<>();

    private final Deque<Failure> others = new ArrayDeque<>();

    /** @param client its number, or 0 for none */
    record Failure(Instant time, long client, LogSubject subject, Ending ending, List<HistoryEntry> history)
            implements JsonObject {
        @Override
        public void writeTo(Fields fields) {
            fields.with("time", Json.seconds(time));
            subject.writeTo(fields);
            JsonEvent.describe(fields, ending);
            fields.with("history", history.stream().map(Failure::describe).toList());
        }

        private static JsonObject describe(HistoryEntry entry) {
            return fields -> fields.with("seconds", Json.seconds(entry.elapsed()))
                    .with("event", entry.event())
                    .with("state", entry.state());
        }
    }

    static boolean isFailure(Ending ending) {
        return switch (ending.reason()) {
            case DISCONNECTED, PEER_DISCONNECTED, CANCELLED, ENDPOINT_CLOSED -> false;
            default -> true;
        };
    }

    void add(Failure failure) {
        Deque<Failure> kind = failure.subject.connection().isEmpty() ? refusals : others;
        if (kind.size() == KEPT) {
            kind.removeFirst();
        }
        kind.addLast(failure);
    }

    List<Failure> those(Predicate<Failure> wanted) {
        return Stream.concat(refusals.stream(), others.stream())
                .filter(wanted)
                .sorted(Comparator.comparing(Failure::time))
                .toList();
    }
}
