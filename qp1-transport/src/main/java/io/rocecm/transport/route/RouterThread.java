package io.rocecm.transport.route;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Where the kernel's tables are read, on the real clock: a daemon thread that exists only while it has work. */
public final class RouterThread implements Scheduler {
    private static final int IDLE_SECONDS = 2;

    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory("rocecm-router", true));

    public RouterThread() {
        thread.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        thread.allowCoreThreadTimeOut(true);
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public void execute(Runnable task) {
        schedule(Duration.ZERO, task);
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        Runnable reported = Callbacks.reporting("the router failed", task);
        Future<?> timer = thread.schedule(reported, delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> timer.cancel(false);
    }
}
