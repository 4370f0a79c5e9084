package io.rocecm.tools;

import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.StandardStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The process: its streams, its signals and its exit status. */
public final class Main {
    /** Leaves the JVM time to be gone within 5 s of the signal. */
    private static final long GRACE_MILLIS = 4500;

    private static final Duration WARNING_PATIENCE = Duration.ofMillis(200);

    private Main() {}

    public static void main(String[] args) {
        boolean debug = List.of(args).contains("--debug");
        Console console = new Console(StandardStream.out(), StandardStream.err());
        Thread.setDefaultUncaughtExceptionHandler(new LastResort(console, debug));
        System.setErr(console.errorStream());
        configureLibraries(debug);

        Interrupt interrupt = new Interrupt();
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> finishAfterSignal(interrupt, status, console)));
        status.complete(Rocecm.run(console, interrupt, args));
        System.exit(status.join());
    }

    static void configureLibraries(boolean debug) {
        // Netty otherwise looks through the interfaces for one, and complains if there is only loopback.
        System.setProperty("io.netty.machineId", "02:00:00:00:00:00");
        // Sampling for leaked buffers costs a tenth of the connection rate. JAVA_OPTS can turn it back on.
        System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
        // picocli otherwise searches every jar for Groovy, and loads converters for types that no option has.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.(sql|time|nio).*");
        // Digits in results are for scripts too.
        Locale.setDefault(Locale.ROOT);
        if (System.getProperty("java.util.logging.config.file") == null) {
            System.getProperties().putIfAbsent("java.util.logging.config.class", LibraryLog.class.getName());
        }
        System.setProperty("java.util.logging.SimpleFormatter.format", debug ? "rocecm: %5$s%6$s%n" : "rocecm: %5$s%n");
    }

    private static void finishAfterSignal(Interrupt interrupt, CompletableFuture<Integer> status, Console console) {
        if (!status.isDone() && interrupt.raise()) {
            Runtime.getRuntime().halt(awaitStatus(status, GRACE_MILLIS, console));
        }
    }

    /** Says so if time runs out. */
    static int awaitStatus(CompletableFuture<Integer> status, long millis, Console console) {
        Integer inTime = status.copy()
                .completeOnTimeout(null, millis, TimeUnit.MILLISECONDS)
                .join();
        if (inTime != null) {
            return inTime;
        }
        console.lastWords("could not finish within 5 s of the signal, so the output is incomplete", WARNING_PATIENCE);
        return Exit.FAILED;
    }
}
