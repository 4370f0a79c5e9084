package io.rocecm.api.internal;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GenericFutureListener;
import io.rocecm.api.Scheduler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** One thread on the real clock, for either protocol. Netty's executor does the waiting, for sockets too if it has any. */
@SuppressWarnings("exports") // Only modules that have Netty see this package.
public class ThreadLoop implements Scheduler {
    public static final ThreadFactory THREADS = new DefaultThreadFactory("rocecm-loop");

    private final EventExecutor netty;

    public ThreadLoop(EventExecutor netty) {
        this.netty = netty;
    }

    @Override
    public final long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public final void execute(Runnable task) {
        try {
            netty.execute(task);
        } catch (RejectedExecutionException closed) {
            // A device or an application may call after the endpoint has closed, when nobody is left to tell.
        }
    }

    @Override
    public final Timer schedule(Duration delay, Runnable task) {
        Runnable reported = Callbacks.reporting("a timer failed", task);
        Future<?> timer = netty.schedule(reported, delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> timer.cancel(false);
    }

    public final boolean inLoop() {
        return netty.inEventLoop();
    }

    /** Waits for the future or for the thread's end, except on the thread itself. */
    public final void await(CompletableFuture<?> future) {
        if (inLoop()) {
            return;
        }
        CompletableFuture<Object> over = new CompletableFuture<>();
        GenericFutureListener<Future<Object>> onTermination = over::complete;
        netty.terminationFuture().addListener(onTermination);
        CompletableFuture.anyOf(future, over).exceptionally(failure -> failure).join();
        netty.terminationFuture().removeListener(onTermination);
    }

    /** Completes when the thread has ended, and with it every socket. */
    public final CompletableFuture<Void> terminated() {
        CompletableFuture<Void> terminated = new CompletableFuture<>();
        netty.terminationFuture().addListener(done -> terminated.complete(null));
        return terminated;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Shutting down cannot fail.
    public final void close() {
        netty.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
}
