package io.rocecm.tools.live;

import io.rocecm.api.Scheduler;
import io.rocecm.host.EventThread;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A thread of its own, on the real clock. */
final class WallClockThread implements EventThread {
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1);

    WallClockThread() {
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        thread.setRemoveOnCancelPolicy(true);
    }

    @Override
    public InstantSource clock() {
        return InstantSource.system();
    }

    @Override
    public void execute(Runnable task) {
        thread.execute(task);
    }

    @Override
    public Scheduler.Timer after(Duration delay, Runnable task) {
        Future<?> timer = thread.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> timer.cancel(false);
    }

    @Override
    public <T> Future<T> submit(Callable<T> task) {
        return thread.submit(task);
    }

    @Override
    public void finish() {
        CompletableFuture.runAsync(thread::shutdown, thread).join();
    }
}
