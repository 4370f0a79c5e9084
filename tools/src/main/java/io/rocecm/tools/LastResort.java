package io.rocecm.tools;

import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Faults;
import io.rocecm.tools.output.Console;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reports what no thread has caught, in one line. After an {@link Error} nothing can be trusted, so the process ends. */
final class LastResort implements Thread.UncaughtExceptionHandler {
    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final Console console;
    private final boolean debug;

    @SuppressWarnings("UnusedVariable") // Let go of, so that a full heap has room for the line.
    private byte @Nullable [] reserve = new byte[1 << 19];

    LastResort(Console console, boolean debug) {
        this.console = console;
        this.debug = debug;
    }

    /** The first thread with an error never leaves, so there is one line however many have one. */
    @Override
    public synchronized void uncaughtException(Thread thread, Throwable fault) {
        if (!(fault instanceof Error)) {
            console.warn(Faults.describe(fault, debug));
            showTrace(fault);
            return;
        }
        try {
            reserve = null;
            console.stopWaiting();
            showTrace(fault);
            console.lastWords(Faults.describe(fault, debug), PATIENCE);
        } finally {
            Runtime.getRuntime().halt(Exit.UNUSABLE);
        }
    }

    private void showTrace(Throwable fault) {
        if (debug) {
            fault.printStackTrace(console.err());
        }
    }
}
