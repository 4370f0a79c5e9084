package io.rocecm.ernic.qp;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;

/** Runs the application's code away from the endpoint's thread, for a limited time. */
final class TimedStep extends FutureTask<Void> {
    private final CompletableFuture<Void> outcome = new CompletableFuture<>();
    private final String name;
    private final Scheduler scheduler;
    private final Scheduler.Timer timer;

    private TimedStep(String name, Callable<Void> work, Duration limit, Scheduler scheduler) {
        super(work);
        this.name = name;
        this.scheduler = scheduler;
        timer = scheduler.schedule(limit, () -> {
            cancel(true);
            outcome.completeExceptionally(new TimeoutException(name + " took more than " + limit.toMillis() + " ms"));
        });
    }

    /** The outcome completes on the scheduler. */
    static CompletableFuture<Void> start(
            String name, Callable<Void> work, Duration limit, Executor executor, Scheduler scheduler) {
        TimedStep step = new TimedStep(name, work, limit, scheduler);
        try {
            executor.execute(step);
        } catch (RejectedExecutionException e) {
            step.setException(e);
        }
        return step.outcome;
    }

    @Override
    protected void set(Void nothing) {
        super.set(null);
        scheduler.execute(() -> {
            timer.cancel();
            outcome.complete(null);
        });
    }

    @Override
    protected void setException(Throwable failure) {
        super.setException(failure);
        if (!isCancelled()) {
            scheduler.execute(() -> {
                timer.cancel();
                outcome.completeExceptionally(
                        new IllegalStateException(name + " failed: " + Stages.describe(failure), failure));
            });
        }
    }
}
