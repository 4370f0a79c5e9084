package io.rocecm.transport;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Checks;
import io.rocecm.fsm.CmId;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** The application's view of an {@link Attempt} that a peer has started. */
final class RoceRequest implements ConnectionRequest {
    private final Engine engine;
    private final Attempt attempt;
    private final CmId id;
    private final PrivateData privateData;
    private final int peerMaxReadsOut;
    private final int peerMaxReadsIn;
    private final AtomicBoolean decided = new AtomicBoolean();

    RoceRequest(
            Engine engine, Attempt attempt, CmId id, PrivateData privateData, int peerMaxReadsOut, int peerMaxReadsIn) {
        this.engine = engine;
        this.attempt = attempt;
        this.id = id;
        this.privateData = privateData;
        this.peerMaxReadsOut = peerMaxReadsOut;
        this.peerMaxReadsIn = peerMaxReadsIn;
    }

    @Override
    public long number() {
        return attempt.number;
    }

    @Override
    public ServiceAddress local() {
        return id.local();
    }

    @Override
    public ServiceAddress peer() {
        return id.peer();
    }

    @Override
    public PrivateData privateData() {
        return privateData;
    }

    @Override
    public int peerMaxReadsOut() {
        return peerMaxReadsOut;
    }

    @Override
    public int peerMaxReadsIn() {
        return peerMaxReadsIn;
    }

    @Override
    public CompletableFuture<Connection> accept(ConnectionOptions options) {
        Checks.fits(options.privateData(), RoceEndpoint.LIMITS.acceptData(), "a RoCE reply");
        decide();
        engine.loop.execute(() -> attempt.accept(id, options));
        return attempt.established;
    }

    @Override
    public void reject(PrivateData data) {
        Checks.fits(data, RoceEndpoint.LIMITS.rejectData(), "a RoCE rejection");
        decide();
        engine.post((machine, now) -> machine.reject(id, data, now));
    }

    void rejectIfUndecided() {
        if (decided.compareAndSet(false, true)) {
            engine.post((machine, now) -> machine.reject(id, PrivateData.EMPTY, now));
        }
    }

    private void decide() {
        if (!decided.compareAndSet(false, true)) {
            throw new IllegalStateException("request " + number() + " has already been accepted or rejected");
        }
    }

    @Override
    public void firstDataSeen() {
        attempt.firstDataSoon();
    }

    @Override
    public CompletableFuture<Ending> ended() {
        return attempt.ended.copy();
    }

    @Override
    public String toString() {
        return "request " + number() + " from " + peer() + " to " + local();
    }
}
