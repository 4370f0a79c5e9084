package io.rocecm.api.internal;

import java.lang.System.Logger.Level;
import java.util.function.BiConsumer;

/** Reports the faults of code that we only call, so that they neither get lost nor break the endpoint. */
public final class Callbacks {
    private static final Throttle REPORTS = new Throttle();
    private static final ThreadLocal<BiConsumer<String, Throwable>> DIVERTED = new ThreadLocal<>();

    private Callbacks() {}

    /** Reports a fault in code that we only call: an application's handler, a tap or a device. At most 20 a second. */
    public static void report(String what, Throwable fault) {
        BiConsumer<String, Throwable> diverted = DIVERTED.get();
        if (diverted != null) {
            diverted.accept(what, fault);
        } else if (REPORTS.allows(System.nanoTime())) {
            System.getLogger("io.rocecm").log(Level.WARNING, what + ": " + Stages.describe(fault), fault);
        }
    }

    /** As {@link #report}, for trouble in the surroundings, where a stack trace would tell nothing. */
    public static void warn(String what, Throwable cause) {
        BiConsumer<String, Throwable> diverted = DIVERTED.get();
        if (diverted != null) {
            diverted.accept(what, cause);
        } else if (REPORTS.allows(System.nanoTime())) {
            System.getLogger("io.rocecm").log(Level.WARNING, what + ": " + Stages.describe(cause));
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
}
