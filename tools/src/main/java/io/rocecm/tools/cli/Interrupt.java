package io.rocecm.tools.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** SIGINT or SIGTERM. They end the process at once, unless the command has asked to be told. */
public final class Interrupt {
    private static final long PATIENCE_MILLIS = 2800;
    private static final long LEAST_PATIENCE_MILLIS = 200;

    private final CompletableFuture<Boolean> outOfPatience = new CompletableFuture<>();
    private final CompletableFuture<Boolean> raised = new CompletableFuture<>();
    private volatile boolean watched;

    /** From now on a signal completes this future, and the command has 4.5 s to return. */
    public CompletableFuture<Boolean> watch() {
        watched = true;
        return raised;
    }

    /** Completes 3 s after a signal. If that has passed, a reader that keeps up still gets a moment. */
    public CompletableFuture<?> patience() {
        return outOfPatience.thenCompose(out ->
                new CompletableFuture<Boolean>().completeOnTimeout(true, LEAST_PATIENCE_MILLIS, TimeUnit.MILLISECONDS));
    }

    /** Whether the command will hear of it. */
    public boolean raise() {
        outOfPatience.completeOnTimeout(true, PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        raised.complete(true);
        return watched;
    }
}
