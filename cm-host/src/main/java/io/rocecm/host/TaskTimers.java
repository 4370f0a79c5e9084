package io.rocecm.host;

import io.rocecm.api.Scheduler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Runs tasks later, by the owner's clock. Any thread may set a timer or cancel one. */
@FunctionalInterface
public interface TaskTimers {
    /** A timer that is cancelled lets go of its task at once. */
    Scheduler.Timer after(Duration delay, Runnable task);

    /** Call this before blocking on a future. A simulated clock has no thread, and runs here until the future is done. */
    default void drive(CompletableFuture<?> until) {}
}
