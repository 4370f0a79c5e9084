package io.rocecm.iwarp.tcp;

import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** An endpoint's one thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Shutting down cannot fail.
final class NioLoop implements Scheduler {
    final EventLoop netty = new MultiThreadIoEventLoopGroup(
                    1, new DefaultThreadFactory("rocecm-iwarp"), NioIoHandler.newFactory())
            .next();
    /** Completes when the thread has ended, and with it every socket. */
    final CompletableFuture<Void> terminated = new CompletableFuture<>();

    NioLoop() {
        netty.terminationFuture().addListener(done -> terminated.complete(null));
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
            // A device or an application may call after the endpoint has closed.
        }
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        Future<?> timer =
                netty.schedule(Callbacks.reporting("a timer failed", task), delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> timer.cancel(false);
    }

    /** Waits for the future or the thread's end, except on the thread itself. */
    void await(CompletableFuture<?> future) {
        if (!netty.inEventLoop()) {
            CompletableFuture.anyOf(future, terminated).join();
        }
    }

    void close() {
        netty.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
}
