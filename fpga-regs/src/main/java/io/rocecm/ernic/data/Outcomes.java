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
    private int underWay;
    private @Nullable CompletableFuture<?> last;

    /** @param callbacks may be called only on the loop */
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
        synchronized (this) {
            underWay++;
            last = future;
        }
        callbacks.execute(() -> {
            for (Runnable next = completion; next != null; next = nextLate()) {
                next.run();
            }
        });
    }

    /** From any thread, since the loop may be gone: completes the future now, or else behind those that are under way. */
    void postLate(CompletableFuture<?> future, Runnable completion) {
        synchronized (this) {
            if (underWay > 0 && last != null && !last.isDone()) {
                late.add(completion);
                last = future;
                return;
            }
        }
        completion.run();
    }

    private synchronized @Nullable Runnable nextLate() {
        Runnable next = underWay == 1 ? late.poll() : null;
        if (next == null) {
            underWay--;
        }
        return next;
    }
}
