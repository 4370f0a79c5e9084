package io.rocecm.ernic.data;

import io.rocecm.ernic.TransferException.Reason;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Completes one connection's futures, in the order in which they are given here. Thread-safe. */
public final class Outcomes {
    private final Executor callbacks;
    private final BiFunction<Reason, String, ? extends IOException> exceptions;
    private final Queue<Runnable> late = new ArrayDeque<>();
    private long posted;
    /** The last that was posted, until it and the late ones behind it have completed. */
    private @Nullable CompletableFuture<?> lastPosted;

    /** The {@code callbacks} are called only on the loop. */
    public Outcomes(Executor callbacks, BiFunction<Reason, String, ? extends IOException> exceptions) {
        this.callbacks = callbacks;
        this.exceptions = exceptions;
    }

    /** For a data path that nobody has asked for, and that so has no futures. */
    static Outcomes unheard() {
        return new Outcomes(Runnable::run, (reason, text) -> new IOException(text));
    }

    Runnable failing(CompletableFuture<?> future, String why) {
        return () -> future.completeExceptionally(exceptions.apply(Reason.FAILED, "the transfer failed: " + why));
    }

    Runnable flushing(CompletableFuture<?> future) {
        return () -> future.completeExceptionally(
                exceptions.apply(Reason.FLUSHED, "the connection ended before the transfer"));
    }

    /** On the loop. */
    void post(CompletableFuture<?> future, Runnable completion) {
        long number = count(future);
        callbacks.execute(() -> {
            for (Runnable next = completion; next != null; next = nextLate(number)) {
                next.run();
            }
        });
    }

    /** From any thread, since the loop may be gone: completes the call now, or else behind those that are under way. */
    void postLate(Call<?> call, Runnable completion) {
        synchronized (this) {
            if (lastPosted != null && !(lastPosted.isDone() && late.isEmpty())) {
                call.willComplete(completion);
                late.add(completion);
                return;
            }
        }
        completion.run();
    }

    private synchronized long count(CompletableFuture<?> future) {
        lastPosted = future;
        return ++posted;
    }

    private synchronized @Nullable Runnable nextLate(long after) {
        if (after != posted) {
            return null;
        }
        if (late.isEmpty()) {
            lastPosted = null;
        }
        return late.poll();
    }
}
