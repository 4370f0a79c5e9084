package io.rocecm.transport.internal;

import io.rocecm.api.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeSet;

/** The timers of a simulated clock, by their time and then in the order in which they were set. */
public final class Alarms {
    private record Alarm(long time, long serial, Runnable task) {}

    private final NavigableSet<Alarm> alarms =
            new TreeSet<>(Comparator.comparingLong(Alarm::time).thenComparingLong(Alarm::serial));
    private long lastSerial;

    public Scheduler.Timer set(long now, Duration delay, Runnable task) {
        Alarm alarm = new Alarm(now + Math.max(delay.toNanos(), 0), ++lastSerial, task);
        alarms.add(alarm);
        return () -> alarms.remove(alarm);
    }

    /** The time of the first. */
    public OptionalLong next() {
        return alarms.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(alarms.first().time());
    }

    /** Removes the first, of which there must be one. */
    public Runnable take() {
        Alarm first = alarms.first();
        alarms.remove(first);
        return first.task();
    }
}
