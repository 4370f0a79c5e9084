package io.rocecm.api.internal;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What every endpoint keeps, whatever its protocol: its attempts, the callbacks that are due, and whether it is closed.
 * Confined to the loop, apart from the methods that say otherwise.
 */
public abstract class EndpointCore {
    public static final Ending CLOSED = Ending.of(EndReason.ENDPOINT_CLOSED, "the endpoint was closed");

    final Scheduler scheduler;
    final QueuePairPort device;
    /** Every attempt and connection whose application has not yet been told of its end. */
    final Set<AbstractAttempt> attempts = ConcurrentHashMap.newKeySet();

    final CompletableFuture<Void> shutDown = new CompletableFuture<>();
    Runnable onLastAttemptEnded = () -> {};

    private final Executor callbacks;
    private final Queue<Runnable> dueCallbacks = new ArrayDeque<>();
    private final AtomicLong lastNumber = new AtomicLong();
    /** Makes sure that a call is either refused or queued ahead of the shutdown, and so never lost. */
    private final Object gate = new Object();

    private boolean closed;
    private boolean settlePending;

    protected EndpointCore(Scheduler scheduler, QueuePairPort device, Executor callbacks) {
        this.scheduler = scheduler;
        this.device = device;
        this.callbacks = callbacks;
    }

    /** The first step of closing: stop listening, and begin to end every connection. */
    protected abstract void endAll(Ending ending);

    /** The second: give up on the peers that have not answered. */
    protected abstract void forgetAll();

    /** The last, after the device has been closed. */
    protected abstract void closeTransport();

    /** Runs the application's code after the current step, so that it may call the endpoint freely. */
    public final void callBack(Runnable callback) {
        dueCallbacks.add(callback);
        settleSoon();
    }

    /** Once for a whole batch of steps. */
    protected final void settleSoon() {
        if (!settlePending) {
            settlePending = true;
            scheduler.execute(this::settle);
        }
    }

    protected void settle() {
        settlePending = false;
        for (Runnable callback = dueCallbacks.poll(); callback != null; callback = dueCallbacks.poll()) {
            callbacks.execute(callback);
        }
    }

    /** From any thread. */
    long nextNumber() {
        return lastNumber.incrementAndGet();
    }

    void forget(AbstractAttempt attempt) {
        attempts.remove(attempt);
        if (attempts.isEmpty()) {
            onLastAttemptEnded.run();
        }
    }

    /** From any thread. */
    public final List<Connection> connections() {
        return attempts.stream()
                .flatMap(attempt -> attempt.connection().stream())
                .filter(Connection::isEstablished)
                .sorted(Comparator.comparingLong(Connection::number))
                .toList();
    }

    /** From any thread: runs the action now, and says so, unless closing has begun. */
    public final boolean unlessClosed(Runnable action) {
        synchronized (gate) {
            if (closed) {
                return false;
            }
            action.run();
            return true;
        }
    }

    /** From any thread: starts a client's attempt on the loop, or fails it because the endpoint is closed. */
    public final CompletableFuture<Connection> launch(AbstractAttempt attempt, Runnable start) {
        if (!unlessClosed(() -> scheduler.execute(start))) {
            attempt.outcome.completeExceptionally(new ConnectionException(CLOSED));
        }
        return attempt.outcome;
    }

    /** From any thread. */
    public final CompletableFuture<Void> closeAsync() {
        unlessClosed(() -> {
            closed = true;
            scheduler.execute(new Shutdown(this)::begin);
        });
        return shutDown.copy();
    }
}
