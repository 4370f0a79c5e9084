package io.rocecm.tools;

import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The process: its streams, its signals and its exit status. */
public final class Main {
    /** Leaves the JVM time to be gone within 5 s of the signal. */
    private static final long GRACE_MILLIS = 4500;

    private static final long WARNING_MILLIS = 200;

    private Main() {}

    public static void main(String[] args) {
        configureLibraries(List.of(args).contains("--debug"));

        Console console =
                new Console(new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err));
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
        // Digits in results are for scripts too.
        Locale.setDefault(Locale.ROOT);
        System.setProperty("java.util.logging.SimpleFormatter.format", debug ? "rocecm: %5$s%6$s%n" : "rocecm: %5$s%n");
    }

    private static void finishAfterSignal(Interrupt interrupt, CompletableFuture<Integer> status, Console console) {
        if (!status.isDone() && interrupt.raise()) {
            Runtime.getRuntime().halt(awaitStatus(status, GRACE_MILLIS, console));
        }
    }

    /** Says so if time runs out, but does not wait long for that either: nobody may be reading. */
    static int awaitStatus(CompletableFuture<Integer> status, long millis, Console console) {
        Integer inTime = status.copy()
                .completeOnTimeout(null, millis, TimeUnit.MILLISECONDS)
                .join();
        if (inTime != null) {
            return inTime;
        }
        Runnable warn = () -> console.warn("could not finish within 5 s of the signal, so the output is incomplete");
        CompletableFuture.runAsync(warn)
                .completeOnTimeout(null, WARNING_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        return Exit.FAILED;
    }
}
