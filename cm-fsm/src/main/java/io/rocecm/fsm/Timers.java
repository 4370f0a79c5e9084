package io.rocecm.fsm;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Each connection's one timer. Timers of one length run out in the order they were started, so each length has a queue,
 * and a million timers cost no more to start and stop than one.
 *
 * <p>Equal deadlines fire in the order they were set, so a run can be repeated exactly.
 */
final class Timers {
    /** The running timers of one length, linked through their connections. */
    static final class Queue {
        private final long nanos;
        private @Nullable Entry first;
        private @Nullable Entry last;

        private Queue(long nanos) {
            this.nanos = nanos;
        }

        private Entry first() {
            return Objects.requireNonNull(first);
        }
    }

    private final Map<Long, Queue> byLength = new HashMap<>();
    private final NavigableSet<Queue> byDeadline = new TreeSet<>(Timers::earlierFirst);

    void start(Entry id, long now, long nanos) {
        stop(id);
        Queue queue = byLength.computeIfAbsent(nanos, Queue::new);
        id.deadline = now + nanos;
        id.timerQueue = queue;
        id.earlierTimer = queue.last;
        if (queue.last == null) {
            queue.first = id;
            byDeadline.add(queue);
        } else {
            queue.last.laterTimer = id;
        }
        queue.last = id;
    }

    void stop(Entry id) {
        Queue queue = id.timerQueue;
        if (queue == null) {
            return;
        }
        if (id.earlierTimer == null) {
            setFirst(queue, id.laterTimer);
        } else {
            id.earlierTimer.laterTimer = id.laterTimer;
        }
        if (id.laterTimer == null) {
            queue.last = id.earlierTimer;
        } else {
            id.laterTimer.earlierTimer = id.earlierTimer;
        }
        id.timerQueue = null;
        id.earlierTimer = null;
        id.laterTimer = null;
    }

    private void setFirst(Queue queue, @Nullable Entry first) {
        byDeadline.remove(queue);
        queue.first = first;
        if (first == null) {
            byLength.remove(queue.nanos);
        } else {
            byDeadline.add(queue);
        }
    }

    OptionalLong nextDeadline() {
        return byDeadline.isEmpty() ? OptionalLong.empty() : OptionalLong.of(earliest().deadline);
    }

    /** Stops and returns a timer that is due. */
    @Nullable
    Entry takeDue(long now) {
        if (byDeadline.isEmpty() || earliest().deadline - now > 0) {
            return null;
        }
        Entry due = earliest();
        stop(due);
        return due;
    }

    private Entry earliest() {
        return byDeadline.first().first();
    }

    /** Clock readings may wrap, so only their difference counts. Of equal deadlines, the longer was set first. */
    private static int earlierFirst(Queue a, Queue b) {
        long later = a.first().deadline - b.first().deadline;
        return later == 0 ? Long.compare(b.nanos, a.nanos) : Long.signum(later);
    }
}
