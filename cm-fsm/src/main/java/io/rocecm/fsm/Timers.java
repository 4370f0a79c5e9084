package io.rocecm.fsm;

import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Each connection's one timer. Equal deadlines fire in the order they were set, so a run can be repeated exactly. */
final class Timers {
    private final NavigableSet<CmId> running = new TreeSet<>(Timers::earlierFirst);
    private long lastSerial;

    void start(CmId id, long deadline) {
        stop(id);
        id.deadline = deadline;
        id.timerSerial = ++lastSerial;
        running.add(id);
    }

    void stop(CmId id) {
        if (id.timerSerial != 0) {
            running.remove(id);
            id.timerSerial = 0;
        }
    }

    OptionalLong nextDeadline() {
        return running.isEmpty() ? OptionalLong.empty() : OptionalLong.of(running.first().deadline);
    }

    /** Stops and returns a timer that is due. */
    @Nullable
    CmId takeDue(long now) {
        if (running.isEmpty() || running.first().deadline - now > 0) {
            return null;
        }
        CmId due = running.first();
        stop(due);
        return due;
    }

    // Clock readings may wrap, so only their differences are compared.
    private static int earlierFirst(CmId a, CmId b) {
        return a.deadline == b.deadline
                ? Long.compare(a.timerSerial, b.timerSerial)
                : Long.signum(a.deadline - b.deadline);
    }
}
