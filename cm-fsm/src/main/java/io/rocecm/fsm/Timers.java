package io.rocecm.fsm;

import java.util.OptionalLong;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Each connection's one timer. Timers of one length run out in the order they were started, so each length has a queue,
 * and a million timers cost no more to start and stop than one.
 *
 * <p>Equal deadlines fire in the order they were set, so a run can be repeated exactly.
 */
final class Timers {
    private static final int RECENT_BITS = 6;

    /** Running timers of one length, linked through their connections. */
    static final class Queue {
        private final long nanos;
        private final long serial;
        private @Nullable Entry first;
        private @Nullable Entry last;
        private boolean scheduled;
        /** Its place in the schedule. Stopping a timer leaves this too early, which is put right when it comes to the front. */
        private long due;

        private Queue(long nanos, long serial) {
            this.nanos = nanos;
            this.serial = serial;
        }
    }

    /** By a hash of the length. A queue that loses its slot takes no more timers, and runs empty. */
    private final @Nullable Queue[] recent = new Queue[1 << RECENT_BITS];

    private final PriorityQueue<Queue> schedule = new PriorityQueue<>(Timers::earlierFirst);
    private long lastSerial;

    void start(Entry id, long now, long nanos) {
        stop(id);
        Queue queue = queueFor(nanos);
        id.deadline = now + nanos;
        id.timerQueue = queue;
        id.earlierTimer = queue.last;
        if (queue.last == null) {
            queue.first = id;
        } else {
            queue.last.laterTimer = id;
        }
        queue.last = id;
        if (!queue.scheduled) {
            schedule(queue);
        }
    }

    private Queue queueFor(long nanos) {
        int slot = (int) ((nanos * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - RECENT_BITS));
        Queue queue = recent[slot];
        if (queue == null || queue.nanos != nanos) {
            queue = new Queue(nanos, ++lastSerial);
            recent[slot] = queue;
        }
        return queue;
    }

    void stop(Entry id) {
        Queue queue = id.timerQueue;
        if (queue == null) {
            return;
        }
        if (id.earlierTimer == null) {
            queue.first = id.laterTimer;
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

    OptionalLong nextDeadline() {
        Entry earliest = earliest();
        return earliest == null ? OptionalLong.empty() : OptionalLong.of(earliest.deadline);
    }

    /** Stops and returns a timer that is due. */
    @Nullable
    Entry takeDue(long now) {
        Entry earliest = earliest();
        if (earliest == null || earliest.deadline - now > 0) {
            return null;
        }
        stop(earliest);
        return earliest;
    }

    private @Nullable Entry earliest() {
        for (Queue front = schedule.peek(); front != null; front = schedule.peek()) {
            if (front.first != null && front.first.deadline == front.due) {
                return front.first;
            }
            schedule(schedule.remove());
        }
        return null;
    }

    private void schedule(Queue queue) {
        queue.scheduled = queue.first != null;
        if (queue.first != null) {
            queue.due = queue.first.deadline;
            schedule.add(queue);
        }
    }

    /** Clock readings may wrap, so only their difference counts. Of equal deadlines, the longer was set first. */
    private static int earlierFirst(Queue a, Queue b) {
        if (a.due != b.due) {
            return Long.signum(a.due - b.due);
        }
        return a.nanos == b.nanos ? Long.compare(a.serial, b.serial) : Long.compare(b.nanos, a.nanos);
    }
}
