package io.rocecm.api;

import io.rocecm.api.internal.Workers;
import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * An endpoint's one thread and its clock, real or simulated. Tasks run in order and must not block. {@link #execute}
 * may be called from any thread, and never runs the task before it returns; after the endpoint has closed it drops it.
 */
public interface Scheduler extends Executor {
    /** Nanoseconds from an arbitrary start. */
    long nanoTime();

    /** Runs a task after a delay. Call this, and cancel, only from the scheduler's own tasks. */
    Timer schedule(Duration delay, Runnable task);

    /**
     * Where code that may block runs, unless the application names an executor: its callbacks, and a device's steps. By
     * default a pool of threads. A scheduler with a simulated clock returns itself, so that time waits for that code.
     */
    default Executor workers() {
        return Workers.SHARED;
    }

    /** A task that is waiting for its time. */
    @FunctionalInterface
    interface Timer {
        /** Does nothing if the task has run. */
        void cancel();
    }
}
