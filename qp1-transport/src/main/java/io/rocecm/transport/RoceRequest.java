package io.rocecm.transport;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AbstractRequest;
import io.rocecm.api.internal.Checks;
import io.rocecm.fsm.CmId;
import java.util.concurrent.CompletableFuture;

/** The application's view of an {@link Attempt} that a peer has started. */
final class RoceRequest extends AbstractRequest {
    private final Engine engine;
    private final Attempt attempt;
    private final CmId id;

    RoceRequest(
            Engine engine, Attempt attempt, CmId id, PrivateData privateData, int peerMaxReadsOut, int peerMaxReadsIn) {
        super(attempt, privateData, peerMaxReadsOut, peerMaxReadsIn);
        this.engine = engine;
        this.attempt = attempt;
        this.id = id;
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
    public CompletableFuture<Connection> accept(ConnectionOptions options) {
        Checks.fits(options.privateData(), RoceEndpoint.LIMITS.acceptData(), "a RoCE reply");
        return decideToAccept(() -> attempt.accept(id, options));
    }

    @Override
    public void reject(PrivateData data) {
        Checks.fits(data, RoceEndpoint.LIMITS.rejectData(), "a RoCE rejection");
        decideToReject(data);
    }

    @Override
    protected void sendRejection(PrivateData data) {
        engine.step((machine, now) -> machine.reject(id, data, now));
    }
}
