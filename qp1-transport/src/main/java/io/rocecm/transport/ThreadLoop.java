package io.rocecm.transport;

import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.GenericFutureListener;
import io.rocecm.api.internal.Callbacks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** A Netty event loop as a {@link Loop}. */
final class ThreadLoop implements Loop {
    static final ThreadFactory THREADS = new DefaultThreadFactory("rocecm-loop");

    private final EventLoop netty;

    ThreadLoop(EventLoop netty) {
        this.netty = netty;
    }

    static ThreadLoop portable() {
        return new ThreadLoop(new DefaultEventLoop(THREADS));
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public void execute(Runnable task) {
        try {
            netty.execute(task);
        } catch (RejectedExecutionException closed) {
            // A device may answer after its endpoint has closed, when nobody is left to tell.
        }
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        Runnable reported = Callbacks.reporting("a timer failed", task);
        Future<?> timer = netty.schedule(reported, delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> timer.cancel(false);
    }

    @Override
    public boolean inLoop() {
        return netty.inEventLoop();
    }

    @Override
    public void await(CompletableFuture<?> future) {
        if (inLoop()) {
            return;
        }
        // If the loop is closed first, the future may never complete.
        CompletableFuture<Object> over = new CompletableFuture<>();
        GenericFutureListener<io.netty.util.concurrent.Future<Object>> onTermination = over::complete;
        netty.terminationFuture().addListener(onTermination);
        CompletableFuture.anyOf(future, over).exceptionally(failure -> failure).join();
        netty.terminationFuture().removeListener(onTermination);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Shutting down cannot fail.
    public void close() {
        netty.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
}
