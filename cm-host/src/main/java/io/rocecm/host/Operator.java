package io.rocecm.host;

import java.util.concurrent.CompletableFuture;

/** Whoever runs the program. No method may block. */
public interface Operator {
    void warn(String text);

    /** A file could not be written. The program goes on, but has failed. */
    void writeFailed(String text);

    /** The same, for a failure that the library's log has told of. */
    default void writeHasFailed() {}

    /** Completes when the program should wait no longer for a reader of its output. */
    CompletableFuture<?> patience();
}
