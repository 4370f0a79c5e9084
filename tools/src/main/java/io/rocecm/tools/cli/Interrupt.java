package io.rocecm.tools.cli;

import java.util.concurrent.CompletableFuture;

/** SIGINT or SIGTERM. They end the process at once, unless the command has asked to be told. */
public final class Interrupt {
    private final CompletableFuture<Boolean> raised = new CompletableFuture<>();
    private volatile boolean watched;

    /** From now on a signal completes this future, and the command has 4.5 s to return. */
    public CompletableFuture<Boolean> watch() {
        watched = true;
        return raised;
    }

    /** Whether the command will hear of it. */
    public boolean raise() {
        raised.complete(true);
        return watched;
    }
}
