package io.rocecm.host;

import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** The one thread that runs all of a command's callbacks and timers, so that its lines come in order, and its clock. */
public interface EventThread extends Executor, TaskTimers {
    InstantSource clock();

    /** Runs a task between two callbacks. */
    <T> Future<T> submit(Callable<T> task);

    /** Returns when the tasks so far have run. Timers are dropped. */
    void finish();
}
