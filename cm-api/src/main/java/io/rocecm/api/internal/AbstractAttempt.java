package io.rocecm.api.internal;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One connection from the application's call to its end: its futures, its time limit and its queue pair. A subclass
 * joins these to a protocol. Confined to the loop, apart from the methods that say otherwise.
 */
public abstract class AbstractAttempt {
    private static final int LAST_QPN = 0xFF_FFFF;
    private static final Ending CANCELLED = Ending.of(EndReason.CANCELLED, "cancelled");

    final long number;
    final CompletableFuture<Connection> outcome = new CompletableFuture<>();
    final CompletableFuture<Ending> ended = new CompletableFuture<>();
    final EndpointCore core;

    private @Nullable QueuePairLease lease;
    private Scheduler.@Nullable Timer timeLimit;
    private volatile @Nullable Connection connection;
    private boolean over;

    // Only the callback matters, and it cannot run before the future has been handed out.
    @SuppressWarnings({"FutureReturnValueIgnored", "this-escape"})
    protected AbstractAttempt(EndpointCore core) {
        this.core = core;
        number = core.nextNumber();
        // The application withdraws by failing the future itself, with cancel or orTimeout.
        outcome.whenComplete((result, failure) -> {
            if (result == null && !(failure instanceof ConnectionException)) {
                endSoon(CANCELLED);
            }
        });
    }

    /** Cancels or disconnects, as the protocol's state calls for. */
    protected abstract void end(Ending ending);

    /** The device cannot go on with the queue pair. */
    protected abstract void fail(Ending ending);

    /** From any thread. */
    protected abstract void firstDataSoon();

    /** From any thread. */
    Optional<Connection> connection() {
        return Optional.ofNullable(connection);
    }

    /** From any thread. */
    final void endSoon(Ending ending) {
        core.scheduler.execute(() -> end(ending));
    }

    /** Only once a queue pair has been reserved. */
    final QueuePairPort.Reservation reservation() {
        return Objects.requireNonNull(lease).reservation();
    }

    protected final boolean isOver() {
        return over;
    }

    /** From here on, closing the endpoint ends this attempt and waits for it. */
    protected final void enlist() {
        core.attempts.add(this);
    }

    protected final void limitTime(ConnectionOptions options, ServiceAddress peer) {
        options.timeout()
                .ifPresent(limit -> timeLimit = core.scheduler.schedule(
                        limit,
                        () -> end(Ending.of(
                                EndReason.TIMED_OUT,
                                "timed out: no connection with " + peer + " within " + Checks.words(limit)))));
    }

    /** Whatever goes wrong in the device comes out as an {@link IllegalStateException} in the device's words. */
    protected final Optional<QueuePairLease> reserve(ConnectionOptions options, int lowestQpn, Runnable onFreed) {
        try {
            return Objects.requireNonNull(core.device.reserve(options, new DeviceEvents()), "reserve returned null")
                    .map(held -> lease = new QueuePairLease(held, qpnOf(held, lowestQpn), core.scheduler, onFreed));
        } catch (Throwable fault) {
            throw new IllegalStateException(Stages.describe(fault), fault);
        }
    }

    private static int qpnOf(QueuePairPort.Reservation held, int lowest) {
        try {
            return Checks.inRange("the device's QPN", held.qpn(), lowest, LAST_QPN);
        } catch (RuntimeException e) {
            held.free();
            throw e;
        }
    }

    protected final void deviceFailed(String why) {
        fail(deviceFault(why));
    }

    protected static Ending deviceFault(String why) {
        return Ending.of(EndReason.QUEUE_PAIR_FAILED, "the queue pair failed: " + why);
    }

    protected final void tellEstablished(Connection made) {
        cancelTimeLimit();
        connection = made;
        core.callBack(() -> outcome.complete(made));
    }

    /** Only the first call counts. */
    protected final void tellEnded(Ending ending) {
        if (over) {
            return;
        }
        over = true;
        cancelTimeLimit();
        // Once told, the application may reuse the queue pair's memory, so the device must have stopped.
        if (lease == null) {
            completeFutures(ending);
        } else {
            lease.whenStopped(() -> completeFutures(ending));
        }
    }

    /** The endpoint is closing, and can wait no longer for the device. */
    final void stopWaiting() {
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

    private void completeFutures(Ending ending) {
        if (connection == null) {
            core.callBack(() -> outcome.completeExceptionally(new ConnectionException(ending)));
        }
        core.callBack(() -> ended.complete(ending));
        core.forget(this);
    }

    private final class DeviceEvents implements QueuePairPort.Events {
        @Override
        public void firstData() {
            firstDataSoon();
        }

        @Override
        public void failed(String why) {
            core.scheduler.execute(() -> deviceFailed(why));
        }

        @Override
        public void accessViolation(String why) {
            core.scheduler.execute(() -> fail(Ending.of(EndReason.ACCESS_VIOLATION, "access violation: " + why)));
        }
    }
}
