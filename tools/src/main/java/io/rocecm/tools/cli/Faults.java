package io.rocecm.tools.cli;

/** What becomes of faults that no command expects. */
public final class Faults {
    private Faults() {}

    /** One line for people. */
    public static String describe(Throwable fault, boolean debug) {
        return fault instanceof OutOfMemoryError
                ? "out of memory (" + fault.getMessage() + "); JAVA_OPTS=-Xmx2g, for example, gives Java more"
                : "internal error: " + fault + (debug ? "" : " (--debug shows where)");
    }

    /** Runs a task of a future or a timer, which would keep its fault where nobody looks. */
    public static void escalating(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            escalate(e);
        }
    }

    /** Treats the fault as one that nothing on this thread has caught. */
    public static void escalate(Throwable fault) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, fault);
    }
}
