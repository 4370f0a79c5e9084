package io.rocecm.api.internal;

import io.rocecm.api.Connection;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import java.util.concurrent.CompletableFuture;

/** The application's view of an attempt that was established. */
public abstract class AbstractConnection implements Connection, OnDevice {
    private static final Ending DISCONNECTED = Ending.of(EndReason.DISCONNECTED, "disconnected");

    private final AbstractAttempt attempt;
    private final QueuePair queuePair;
    private final PrivateData privateData;
    private volatile boolean leaving;

    protected AbstractConnection(AbstractAttempt attempt, QueuePair queuePair, PrivateData privateData) {
        this.attempt = attempt;
        this.queuePair = queuePair;
        this.privateData = privateData;
    }

    /** Whether the protocol's state is its established one. From any thread. */
    protected abstract boolean isUp();

    /** Ends the connection by this action, on the loop. It no longer counts as established from now on. */
    protected final void leave(Runnable action) {
        leaving = true;
        attempt.core.scheduler.execute(action);
    }

    @Override
    public final QueuePairPort.Reservation reservation() {
        return attempt.reservation();
    }

    @Override
    public final void callBack(Runnable callback) {
        attempt.core.callBack(callback);
    }

    @Override
    public final long number() {
        return attempt.number;
    }

    @Override
    public final QueuePair queuePair() {
        return queuePair;
    }

    @Override
    public final PrivateData privateData() {
        return privateData;
    }

    @Override
    public final boolean isEstablished() {
        return !leaving && isUp();
    }

    @Override
    public final CompletableFuture<Ending> ended() {
        return attempt.ended.copy();
    }

    @Override
    public final CompletableFuture<Ending> disconnect() {
        close();
        return ended();
    }

    @Override
    public final void close() {
        leave(() -> attempt.end(DISCONNECTED));
    }

    @Override
    public String toString() {
        return "connection " + number() + " from " + local() + " to " + peer();
    }
}
