package io.rocecm.host;

import java.util.concurrent.CompletableFuture;

/** Whoever runs the program. No method may block. */
public interface Operator {
    void warn(String text);

    /** A file could not be written. The program goes on, but has failed. */
    void writeFailed(String text);

    /** Completes when the program should wait no longer for a reader of its output. */
    CompletableFuture<?> patience();
}
