package io.rocecm.api.internal;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns what happens to one connection into its futures, and keeps its time limit and its queue pair. Either protocol has
 * one for each connection, from the application's call to the end. Confined to the loop, apart from the methods that say
 * otherwise.
 */
public final class Attempt implements QueuePairPort.Events {
    private static final int LAST_QPN = 0xFF_FFFF;
    private static final Ending CANCELLED = Ending.of(EndReason.CANCELLED, "cancelled");
    private static final Ending DISCONNECTED = Ending.of(EndReason.DISCONNECTED, "disconnected");

    /** The protocol's side of an attempt. Called on the loop. */
    public interface Steering {
        /** Cancels or disconnects, as the protocol's state calls for. */
        void end(Ending ending);

        /** The device cannot go on with the queue pair. */
        void fail(Ending ending);

        default void firstData() {}
    }

    final long number;
    public final Steering steering;

    /** The links of {@link Attempts}. */
    @Nullable
    Attempt earlier;

    @Nullable
    Attempt later;

    private final EndpointCore core;
    /** Let go once it is complete, to keep idle connections small. */
    private volatile @Nullable Outcome outcome = new Outcome();
    /** Made when somebody asks for it. Guarded by this, as is the next. */
    private @Nullable CompletableFuture<Ending> ended;

    private @Nullable Ending announced;

    private @Nullable QueuePairLease lease;
    private Scheduler.@Nullable Timer timeLimit;
    private volatile @Nullable Connection connection;
    /** What the device has reported, which may be why either end disconnects. */
    private volatile @Nullable Ending fault;

    private volatile boolean leaving;
    private boolean decided;
    private boolean over;

    /** From any thread. */
    public Attempt(EndpointCore core, Steering steering) {
        this.core = core;
        this.steering = steering;
        number = core.nextNumber();
    }

    /** The application withdraws by completing this itself, as cancel and orTimeout do. */
    private final class Outcome extends CompletableFuture<Connection> {
        @Override
        public boolean cancel(boolean mayInterrupt) {
            return withdrawIf(super.cancel(mayInterrupt));
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            return withdrawIf(super.completeExceptionally(failure));
        }

        @Override
        public boolean complete(@Nullable Connection substitute) {
            return substitute == null ? withdrawIf(super.complete(null)) : super.complete(substitute);
        }

        void fail(Ending why) {
            super.completeExceptionally(new ConnectionException(why));
        }

        private boolean withdrawIf(boolean completed) {
            if (completed) {
                core.scheduler.execute(() -> steering.end(CANCELLED));
            }
            return completed;
        }
    }

    /** From any thread. */
    public long number() {
        return number;
    }

    /** From any thread. */
    public synchronized CompletableFuture<Ending> ended() {
        if (announced != null) {
            return CompletableFuture.completedFuture(announced);
        }
        if (ended == null) {
            ended = new CompletableFuture<>();
        }
        return ended.copy();
    }

    /** From any thread, but only before the attempt is started or accepted. */
    CompletableFuture<Connection> outcome() {
        return Objects.requireNonNull(outcome);
    }

    /** From any thread, for an attempt that will never be started. */
    void refuse(Ending why) {
        Objects.requireNonNull(outcome).fail(why);
    }

    /** From any thread: takes the application's one decision on a request, and carries it out on the loop. */
    public CompletableFuture<Connection> decide(Runnable action) {
        synchronized (this) {
            if (decided) {
                throw new IllegalStateException("request " + number + " has already been accepted or rejected");
            }
            decided = true;
        }
        CompletableFuture<Connection> future = outcome();
        core.scheduler.execute(action);
        return future;
    }

    /** From any thread. */
    public void disconnect() {
        leave(() -> steering.end(DISCONNECTED));
    }

    /** From any thread: ends the connection by this action, on the loop. */
    public void leave(Runnable action) {
        leaving = true;
        core.scheduler.execute(action);
    }

    /** From any thread: whether the application has begun to end the connection. */
    public boolean isLeaving() {
        return leaving;
    }

    /** From any thread. */
    Optional<Connection> connection() {
        return outcome == null ? Optional.ofNullable(connection) : Optional.empty();
    }

    /** Null unless it has been established. The future may not have completed yet. */
    public @Nullable Connection made() {
        return connection;
    }

    /** Only once a queue pair has been reserved. */
    public QueuePairLease lease() {
        return Objects.requireNonNull(lease);
    }

    public boolean isOver() {
        return over;
    }

    /** From here on, closing the endpoint ends this attempt and waits for it. */
    public void enlist() {
        core.attempts.add(this);
    }

    /** Runs the application's code after the current step, in order with this connection's other callbacks. */
    public void callBack(Runnable callback) {
        core.callBack(this, callback);
    }

    public void limitTime(ConnectionOptions options, ServiceAddress peer) {
        Duration limit = options.timeout().orElse(null);
        if (limit != null) {
            timeLimit = core.scheduler.schedule(
                    limit,
                    () -> steering.end(Ending.of(
                            EndReason.TIMED_OUT,
                            "timed out: no connection with " + peer + " within " + Checks.words(limit))));
        }
    }

    /**
     * Null if the device is full. Whatever goes wrong in the device comes out as an {@link IllegalStateException} in the
     * device's words.
     */
    public @Nullable QueuePairLease reserve(ConnectionOptions options, int lowestQpn) {
        // The next queue pair may be given the same memory.
        if (lease != null && lease.isInUse()) {
            return null;
        }
        try {
            QueuePairPort.Reservation held = Objects.requireNonNull(
                            core.device.reserve(options, this), "reserve returned null")
                    .orElse(null);
            if (held == null) {
                return null;
            }
            lease = new QueuePairLease(held, qpnOf(held, lowestQpn), core);
            return lease;
        } catch (Throwable fault) {
            throw new IllegalStateException(Stages.describe(fault), fault);
        }
    }

    /** Takes a queue pair that an earlier process has prepared. */
    public QueuePairLease adopt(QueuePairPort.Reservation held, int qpn) {
        lease = new QueuePairLease(held, qpn, core);
        lease.countAsPrepared();
        return lease;
    }

    private static int qpnOf(QueuePairPort.Reservation held, int lowest) {
        try {
            return Checks.inRange("the device's QPN", held.qpn(), lowest, LAST_QPN);
        } catch (RuntimeException e) {
            held.free();
            throw e;
        }
    }

    public static Ending deviceFault(String why) {
        return Ending.of(EndReason.QUEUE_PAIR_FAILED, "the queue pair failed: " + why);
    }

    public void tellEstablished(Connection made) {
        establishedUntold(made);
        tellIfEstablished();
    }

    /** For a protocol that must first write its journal, and then calls {@link #tellIfEstablished}. */
    public void establishedUntold(Connection made) {
        cancelTimeLimit();
        connection = made;
    }

    /** Tells at most once. */
    public void tellIfEstablished() {
        Connection made = connection;
        Outcome pending = outcome;
        if (made != null && pending != null) {
            outcome = null;
            callBack(() -> pending.complete(made));
        }
    }

    /** Only the first call counts. */
    public void tellEnded(Ending ending) {
        if (over) {
            return;
        }
        tellIfEstablished();
        over = true;
        cancelTimeLimit();
        // Once told, the application may reuse the queue pair's memory, so the device must have stopped.
        if (lease == null || lease.hasStopped()) {
            completeFutures(ending);
        } else {
            lease.whenStopped(() -> completeFutures(ending));
        }
    }

    /** The endpoint is closing, and can wait no longer for the device. */
    void stopWaiting() {
        if (lease != null) {
            lease.stopWaiting();
        }
    }

    private void cancelTimeLimit() {
        if (timeLimit != null) {
            timeLimit.cancel();
            timeLimit = null;
        }
    }

    private void completeFutures(Ending seen) {
        boolean orderly = seen.reason() == EndReason.PEER_DISCONNECTED || seen.reason() == EndReason.DISCONNECTED;
        Ending how = orderly ? Objects.requireNonNullElse(fault, seen) : seen;
        Outcome pending = outcome;
        if (pending != null) {
            callBack(() -> pending.fail(how));
        }
        callBack(() -> announce(how));
        core.forget(this);
    }

    private void announce(Ending how) {
        CompletableFuture<Ending> asked;
        synchronized (this) {
            announced = how;
            asked = ended;
        }
        if (asked != null) {
            asked.complete(how);
        }
    }

    @Override
    public void firstData() {
        core.scheduler.execute(steering::firstData);
    }

    @Override
    public void failed(String why) {
        report(deviceFault(why));
    }

    @Override
    public void accessViolation(String why) {
        report(Ending.of(EndReason.ACCESS_VIOLATION, "access violation: " + why));
    }

    private void report(Ending ending) {
        fault = ending;
        core.scheduler.execute(() -> steering.fail(ending));
    }
}
