package io.rocecm.api.internal;

import io.rocecm.api.Endpoint;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Brings the outcome of foreign asynchronous work back to the endpoint's thread. */
public final class Stages {
    private Stages() {}

    /** Starts the work now. Exactly one of the two consumers runs later, on the loop, even if starting throws. */
    public static <T> void await(
            Supplier<CompletionStage<T>> work, Executor loop, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
        start(work)
                .whenComplete((value, failure) -> loop.execute(() -> {
                    if (failure == null) {
                        onSuccess.accept(value);
                    } else {
                        onFailure.accept(unwrap(failure));
                    }
                }));
    }

    /**
     * Starts the work now, and passes on its value or its failure, of which the other is null: before returning if the work
     * has succeeded by then, and otherwise later, on the loop.
     */
    public static <T> void continueWith(
            Supplier<CompletionStage<T>> work, Executor loop, BiConsumer<@Nullable T, @Nullable Throwable> next) {
        CompletionStage<T> stage = start(work);
        // A minimal stage answers no questions, but its copy does.
        CompletableFuture<T> future = stage instanceof CompletableFuture<T> ? stage.toCompletableFuture() : null;
        if (future != null && future.isDone() && !future.isCompletedExceptionally()) {
            next.accept(future.join(), null);
        } else {
            await(() -> stage, loop, value -> next.accept(value, null), failure -> next.accept(null, failure));
        }
    }

    /** Waits for an endpoint's start. If that fails, closes the endpoint and throws {@link IllegalStateException}. */
    public static Endpoint onceStarted(CompletableFuture<?> start, Endpoint endpoint) {
        try {
            start.join();
            return endpoint;
        } catch (CompletionException e) {
            endpoint.detach();
            throw new IllegalStateException("the endpoint could not start: " + describe(unwrap(e)), unwrap(e));
        }
    }

    public static String describe(Throwable failure) {
        String message = failure.getMessage();
        return message == null ? failure.toString() : message;
    }

    private static <T> CompletionStage<T> start(Supplier<CompletionStage<T>> work) {
        try {
            return Objects.requireNonNull(work.get(), "null was returned in place of a stage");
        } catch (Throwable e) { // A driver with native code throws LinkageError.
            return CompletableFuture.failedFuture(e);
        }
    }

    private static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }
}
