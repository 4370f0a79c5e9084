package io.rocecm.api.internal;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** The application's view of an attempt that a peer has started. It is decided once. */
public abstract class AbstractRequest implements ConnectionRequest {
    private final AbstractAttempt attempt;
    private final PrivateData privateData;
    private final int peerMaxReadsOut;
    private final int peerMaxReadsIn;
    private final AtomicBoolean decided = new AtomicBoolean();

    protected AbstractRequest(
            AbstractAttempt attempt, PrivateData privateData, int peerMaxReadsOut, int peerMaxReadsIn) {
        this.attempt = attempt;
        this.privateData = privateData;
        this.peerMaxReadsOut = peerMaxReadsOut;
        this.peerMaxReadsIn = peerMaxReadsIn;
    }

    /** On the loop. */
    protected abstract void sendRejection(PrivateData data);

    /** Takes the decision, and carries it out on the loop. */
    protected final CompletableFuture<Connection> decideToAccept(Runnable action) {
        decide(action);
        return attempt.outcome;
    }

    protected final void decideToReject(PrivateData data) {
        decide(() -> sendRejection(data));
    }

    private void decide(Runnable action) {
        if (!decided.compareAndSet(false, true)) {
            throw new IllegalStateException("request " + number() + " has already been accepted or rejected");
        }
        attempt.core.scheduler.execute(action);
    }

    final void rejectIfUndecided() {
        if (decided.compareAndSet(false, true)) {
            attempt.core.scheduler.execute(() -> sendRejection(PrivateData.EMPTY));
        }
    }

    @Override
    public final long number() {
        return attempt.number;
    }

    @Override
    public final PrivateData privateData() {
        return privateData;
    }

    @Override
    public final int peerMaxReadsOut() {
        return peerMaxReadsOut;
    }

    @Override
    public final int peerMaxReadsIn() {
        return peerMaxReadsIn;
    }

    @Override
    public final void firstDataSeen() {
        attempt.firstDataSoon();
    }

    @Override
    public final CompletableFuture<Ending> ended() {
        return attempt.ended.copy();
    }

    @Override
    public final String toString() {
        return "request " + number() + " from " + peer() + " to " + local();
    }
}
