package io.rocecm.api.internal;

import io.rocecm.api.Connection;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What every endpoint runs on, whatever its protocol: its attempts, the callbacks that are due, and whether it is closed.
 * The clock and the executor are given to it. Confined to the loop, apart from the methods that say otherwise.
 */
public final class EndpointCore {
    public static final Ending CLOSED = Ending.of(EndReason.ENDPOINT_CLOSED, "the endpoint was closed");

    /** The protocol's side of an endpoint. Called on the loop. */
    public interface Steering {
        /** A batch of steps is over, and its callbacks come next. */
        default void settle() {}

        /** A queue pair can be reserved again. */
        default void queuePairFreed() {}

        /** The first step of closing: stop listening. Every attempt that is not left up is told to end after it. */
        void endAll(Ending ending);

        /** The second: wait no longer for the peers that have not answered. */
        void stopWaitingForPeers();

        /** The third: let go of whatever is still held. */
        default void forgetAll() {}

        /** The fourth: finish writing, in bounded time. */
        default void flush(Runnable then) {
            then.run();
        }

        /** The last, after the device has been closed. */
        void closeTransport();
    }

    private record Callback(Object line, Runnable code) implements Workers.Ordered {
        @Override
        public void run() {
            try {
                code.run();
            } catch (RuntimeException | AssertionError | LinkageError e) {
                Callbacks.report("a callback failed", e);
            }
        }
    }

    final Scheduler scheduler;
    final QueuePairPort device;
    final Steering steering;

    /** Every attempt and connection whose application has not yet been told of its end. */
    final Attempts attempts = new Attempts();

    final CompletableFuture<Void> shutDown = new CompletableFuture<>();
    Runnable onAttemptEnded = () -> {};

    private final Executor callbacks;
    private final Queue<Callback> dueCallbacks = new ArrayDeque<>();
    private final Runnable settling = this::settle;
    private final AtomicLong lastNumber = new AtomicLong();

    /** Makes sure that a call is either refused or queued ahead of the shutdown, and so never lost. */
    private final Object gate = new Object();

    private boolean closed;
    private volatile boolean detaching;
    private boolean settlePending;

    /** @param callbacks null for the scheduler's workers */
    public EndpointCore(Scheduler scheduler, QueuePairPort device, @Nullable Executor callbacks, Steering steering) {
        this.scheduler = scheduler;
        this.device = device;
        this.callbacks = callbacks == null ? scheduler.workers() : callbacks;
        this.steering = steering;
    }

    /** Runs the application's code after the current step, so that it may call the endpoint freely. */
    void callBack(Object line, Runnable callback) {
        dueCallbacks.add(new Callback(line, callback));
        settleSoon();
    }

    /** Once for a whole batch of steps. */
    public void settleSoon() {
        if (!settlePending) {
            settlePending = true;
            scheduler.execute(settling);
        }
    }

    void settle() {
        settlePending = false;
        steering.settle();
        for (Callback callback = dueCallbacks.poll(); callback != null; callback = dueCallbacks.poll()) {
            try {
                callbacks.execute(callback);
            } catch (RejectedExecutionException shutDownOrFull) {
                callback.run();
            }
        }
    }

    /** From any thread. */
    long nextNumber() {
        return lastNumber.incrementAndGet();
    }

    void forget(Attempt attempt) {
        attempts.remove(attempt);
        onAttemptEnded.run();
    }

    /** From any thread. */
    public List<Connection> connections() {
        return attempts.inOrder().stream()
                .flatMap(attempt -> attempt.connection().stream())
                .filter(Connection::isEstablished)
                .toList();
    }

    /** From any thread: runs the action now, and says so, unless closing has begun. */
    public boolean unlessClosed(Runnable action) {
        synchronized (gate) {
            if (closed) {
                return false;
            }
            action.run();
            return true;
        }
    }

    /** From any thread: starts a client's attempt on the loop, or fails it because the endpoint is closed. */
    public CompletableFuture<Connection> launch(Attempt attempt, Runnable start) {
        CompletableFuture<Connection> outcome = attempt.outcome();
        if (!unlessClosed(() -> scheduler.execute(start))) {
            attempt.refuse(CLOSED);
        }
        return outcome;
    }

    /** From any thread. */
    public CompletableFuture<Void> closeAsync() {
        return shutDown(false);
    }

    /** From any thread: as {@link #closeAsync}, but the established connections and the device are left running. */
    public CompletableFuture<Void> detachAsync() {
        return shutDown(true);
    }

    public boolean isDetaching() {
        return detaching;
    }

    private CompletableFuture<Void> shutDown(boolean detach) {
        unlessClosed(() -> {
            closed = true;
            detaching = detach;
            scheduler.execute(new Shutdown(this)::begin);
        });
        return shutDown.copy();
    }
}
