package io.rocecm.host.daemon;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A client's own work on a queue pair, for which the daemon waits a limited time. Confined to the loop. */
final class ClientStep {
    final CompletableFuture<Void> outcome = new CompletableFuture<>();
    private final String answer;
    private final Scheduler.Timer timer;

    /** @param answer the op that ends it */
    ClientStep(String answer, Duration limit, Scheduler loop) {
        this.answer = answer;
        timer = loop.schedule(
                limit, () -> finish("its client did not say '" + answer + "' within " + Checks.words(limit)));
    }

    boolean awaits(String op) {
        return answer.equals(op) && !outcome.isDone();
    }

    void finish(@Nullable String error) {
        timer.cancel();
        if (error == null) {
            outcome.complete(null);
        } else {
            outcome.completeExceptionally(new IllegalStateException(error));
        }
    }
}
