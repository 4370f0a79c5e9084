package io.rocecm.transport;

import io.netty.channel.DefaultEventLoop;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.ThreadLoop;
import java.util.concurrent.CompletableFuture;

/** The one thread that a transport, its endpoint and its device all run on, and its clock. */
public interface Loop extends Scheduler, AutoCloseable {
    /** Starts a thread on the real clock. It needs no native library, and keeps the JVM alive until it is closed. */
    static Loop start() {
        return new NettyLoop(new DefaultEventLoop(ThreadLoop.THREADS));
    }

    /** Whether the caller may touch what this loop owns. */
    boolean inLoop();

    /** Runs the task now if the caller is {@link #inLoop}, and otherwise as {@link #execute} does. */
    default void runOrExecute(Runnable task) {
        if (inLoop()) {
            task.run();
        } else {
            execute(task);
        }
    }

    /** Returns when the future is done, however it ends; or at once if called by a task, which must not block. */
    void await(CompletableFuture<?> future);

    /** Runs the tasks that are already queued, drops the timers, and ends the thread. It does not wait for that. */
    @Override
    void close();
}
