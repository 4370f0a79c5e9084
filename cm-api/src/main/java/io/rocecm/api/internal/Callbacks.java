package io.rocecm.api.internal;

import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;

/** Runs the application's code so that nothing it does can lose a completion or break the endpoint. */
public final class Callbacks implements Executor {
    private static final Throttle REPORTS = new Throttle();
    private static final ThreadLocal<BiConsumer<String, Throwable>> DIVERTED = new ThreadLocal<>();

    private final Executor executor;

    public Callbacks(Executor executor) {
        this.executor = executor;
    }

    /** Threads that appear when all others are busy and leave when idle, so a blocked callback delays no other. */
    public static Callbacks offTheLoop() {
        return new Callbacks(SharedPool.INSTANCE);
    }

    /** Reports a fault in code that we only call: an application's handler, a tap or a device. At most 20 a second. */
    public static void report(String what, Throwable fault) {
        BiConsumer<String, Throwable> diverted = DIVERTED.get();
        if (diverted != null) {
            diverted.accept(what, fault);
        } else if (REPORTS.allows(System.nanoTime())) {
            System.getLogger("io.rocecm").log(Level.WARNING, what + ": " + Stages.describe(fault), fault);
        }
    }

    /** Gives every report that the work makes on this thread to {@code sink}. The log's rate limit would hide some from a simulation. */
    public static void divertingReports(BiConsumer<String, Throwable> sink, Runnable work) {
        DIVERTED.set(sink);
        try {
            work.run();
        } finally {
            DIVERTED.remove();
        }
    }

    /** The task, made to report its exception. Netty would keep a timer's in the future, where nobody looks. */
    public static Runnable reporting(String what, Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | AssertionError | LinkageError e) {
                report(what, e);
            }
        };
    }

    @Override
    public void execute(Runnable callback) {
        Runnable guarded = reporting("a callback failed", callback);
        try {
            executor.execute(guarded);
        } catch (RejectedExecutionException shutDownOrFull) {
            guarded.run();
        }
    }

    private static final class SharedPool {
        static final Executor INSTANCE = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(task, "rocecm-callback");
            thread.setDaemon(true);
            return thread;
        });
    }
}
