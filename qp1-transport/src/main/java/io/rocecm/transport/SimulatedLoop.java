package io.rocecm.transport;

import io.rocecm.transport.internal.Alarms;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A loop with no thread, whose clock jumps from one timer to the next. Nothing happens until one of the {@code run}
 * methods is called, and the same calls always give the same run. One thread drives it; any may {@link #execute}.
 */
public final class SimulatedLoop implements Loop {
    private static final Duration PATIENCE = Duration.ofHours(1);

    private final Queue<Runnable> ready = new ConcurrentLinkedQueue<>();
    private final Alarms alarms = new Alarms();
    private long now;
    private boolean running;

    /** A loop whose clock reads 0. */
    public SimulatedLoop() {}

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public void execute(Runnable task) {
        ready.add(task);
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        return alarms.set(now, delay, task);
    }

    @Override
    public Executor workers() {
        return this;
    }

    /** Runs everything that is due within this time, and moves the clock on by exactly that much. */
    public void runFor(Duration time) {
        long end = now + Math.max(time.toNanos(), 0);
        run(() -> false, end);
        now = end;
    }

    /** Runs until the condition holds. False if nothing is left to run, or a simulated hour passes, before it does. */
    public boolean runUntil(BooleanSupplier condition) {
        return run(condition, now + PATIENCE.toNanos());
    }

    /** Runs until the future is done, and returns its result as {@link CompletableFuture#join} does. */
    public <T> T join(CompletableFuture<T> future) {
        if (!runUntil(future::isDone)) {
            throw new IllegalStateException(
                    "the simulation has settled or run for an hour, and the future is not done");
        }
        return future.join();
    }

    /** Whether no task and no timer is left. */
    public boolean isIdle() {
        return ready.isEmpty() && alarms.next().isEmpty();
    }

    @Override
    public boolean inLoop() {
        return true;
    }

    @Override
    public void await(CompletableFuture<?> future) {
        if (!running) {
            runUntil(future::isDone);
        }
    }

    /** Does nothing, since there is no thread to end. */
    @Override
    public void close() {}

    private boolean run(BooleanSupplier done, long end) {
        if (running) {
            throw new IllegalStateException("a task cannot run the loop that it is running on");
        }
        running = true;
        try {
            while (!done.getAsBoolean()) {
                Runnable task = next(end);
                if (task == null) {
                    return false;
                }
                task.run();
            }
            return true;
        } finally {
            running = false;
        }
    }

    private @Nullable Runnable next(long end) {
        Runnable task = ready.poll();
        OptionalLong due = alarms.next();
        if (task != null || due.isEmpty() || due.getAsLong() > end) {
            return task;
        }
        now = due.getAsLong();
        return alarms.take();
    }
}
