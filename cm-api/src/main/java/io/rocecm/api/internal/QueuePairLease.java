package io.rocecm.api.internal;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the promise made to devices, that prepare, stop and free come in order and never overlap, while the protocol
 * asks for them at any moment. Confined to the endpoint's thread.
 */
public final class QueuePairLease implements QueuePairHandle {
    /**
     * How long the application is kept waiting for a device that does not finish stopping. It is above the 24 s that a
     * healthy ERNIC may take: 8 s each for the step before the enable, the step before the teardown, and draining.
     */
    public static final Duration STOP_PATIENCE = Duration.ofSeconds(30);

    private enum Phase {
        RESERVED,
        PREPARING,
        PREPARED,
        STOPPING,
        STOPPED,
        FREED
    }

    private final Reservation reservation;
    private final int qpn;
    private final EndpointCore core;
    private Phase phase = Phase.RESERVED;
    private boolean stopWanted;
    private boolean freeWanted;
    private @Nullable Runnable stopWaiter;
    private Scheduler.@Nullable Timer patience;

    QueuePairLease(Reservation reservation, int qpn, EndpointCore core) {
        this.qpn = qpn;
        this.reservation = reservation;
        this.core = core;
    }

    public Reservation reservation() {
        return reservation;
    }

    @Override
    public int qpn() {
        return qpn;
    }

    /**
     * Does nothing once {@link #stop} was called. The outcome, null for success, is told before this returns if the device
     * is done by then. It is told also if a stop has overtaken it.
     */
    public void prepare(
            QueuePair queuePair, Route route, PathAttributes path, Consumer<@Nullable Throwable> onOutcome) {
        if (phase != Phase.RESERVED) {
            return;
        }
        phase = Phase.PREPARING;
        Stages.continueWith(() -> reservation.prepare(queuePair, route, path), core.scheduler, (done, failure) -> {
            enter(Phase.PREPARED);
            onOutcome.accept(failure);
        });
    }

    /** Does nothing unless the queue pair is running. */
    public void drain(Runnable onDrained, Consumer<Throwable> onFailure) {
        if (phase == Phase.PREPARED) {
            Stages.await(reservation::drain, core.scheduler, done -> onDrained.run(), onFailure);
        }
    }

    public void stop() {
        stopWanted = true;
        enter(phase);
    }

    /** Stops the queue pair if need be, and then gives it back. */
    public void free() {
        freeWanted = true;
        stop();
    }

    void countAsPrepared() {
        phase = Phase.PREPARED;
    }

    boolean isInUse() {
        return phase != Phase.RESERVED && !hasStopped();
    }

    boolean hasStopped() {
        return phase == Phase.STOPPED || phase == Phase.FREED;
    }

    /** For one that has yet to stop: runs one task when it has, or when {@link #STOP_PATIENCE} is over. */
    void whenStopped(Runnable task) {
        stopWaiter = task;
        patience = core.scheduler.schedule(STOP_PATIENCE, this::stopWaiting);
    }

    /** Runs the task given to {@link #whenStopped} now, if it is still waiting. */
    void stopWaiting() {
        Runnable waiter = stopWaiter;
        stopWaiter = null;
        if (patience != null) {
            patience.cancel();
            patience = null;
        }
        if (waiter != null) {
            waiter.run();
        }
    }

    private void enter(Phase next) {
        phase = next;
        if (stopWanted && phase == Phase.RESERVED) {
            phase = Phase.STOPPED;
        }
        if (stopWanted && phase == Phase.PREPARED) {
            phase = Phase.STOPPING;
            Stages.continueWith(reservation::stop, core.scheduler, (done, failure) -> {
                if (failure != null) {
                    Callbacks.report("queue pair " + qpn() + " did not stop cleanly", failure);
                }
                enter(Phase.STOPPED);
            });
        } else if (phase == Phase.STOPPED) {
            if (freeWanted) {
                giveBack();
            }
            stopWaiting();
        }
    }

    private void giveBack() {
        phase = Phase.FREED;
        try {
            reservation.free();
        } catch (Throwable e) {
            Callbacks.report("queue pair " + qpn() + " could not be freed", e);
        }
        core.steering.queuePairFreed();
    }
}
