package io.rocecm.tools.live;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tells when a warm-up has done its job: on few cores the JIT compiler takes as much time as the work itself. */
final class CompilerWatch {
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final long IDLE_MILLIS = 40;
    private static final int MOST_INTERVALS = 10;

    private final @Nullable CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    private final LiveSession session;
    private final Runnable then;

    private CompilerWatch(LiveSession session, Runnable then) {
        this.session = session;
        this.then = then;
    }

    /** Runs the task once this JVM has compiled next to nothing for two seconds, or after twenty. */
    static void whenIdle(LiveSession session, Runnable then) {
        new CompilerWatch(session, then).watch(MOST_INTERVALS);
    }

    private void watch(int intervalsLeft) {
        long before = spentMillis();
        session.after(INTERVAL, () -> {
            if (intervalsLeft == 1 || spentMillis() - before < IDLE_MILLIS) {
                then.run();
            } else {
                watch(intervalsLeft - 1);
            }
        });
    }

    private long spentMillis() {
        return compiler == null ? 0 : compiler.getTotalCompilationTime();
    }
}
