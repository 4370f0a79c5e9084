package io.rocecm.iwarp.tcp;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AbstractRequest;
import io.rocecm.api.internal.Checks;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.MpaFrame;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The application's view of a {@link TcpAttempt} that a peer has started. */
final class TcpRequest extends AbstractRequest {
    private final TcpAttempt attempt;
    private final Wire wire;
    private final int capacity;

    TcpRequest(TcpEngine engine, TcpAttempt attempt, MpaFrame request) {
        super(attempt, request.privateData(), told(request, EnhancedSetup::ord), told(request, EnhancedSetup::ird));
        this.attempt = attempt;
        wire = attempt.wire();
        capacity = engine.privateDataCapacity();
    }

    private static int told(MpaFrame request, Function<EnhancedSetup, Integer> depth) {
        return request.enhanced()
                .map(depth)
                .filter(value -> value != EnhancedSetup.NOT_NEGOTIATED)
                .orElse(0);
    }

    @Override
    public ServiceAddress local() {
        return wire.local();
    }

    @Override
    public ServiceAddress peer() {
        return wire.peer;
    }

    @Override
    public CompletableFuture<Connection> accept(ConnectionOptions options) {
        Checks.fits(options.privateData(), capacity, "an MPA reply");
        return decideToAccept(() -> attempt.accept(options));
    }

    @Override
    public void reject(PrivateData data) {
        decideToReject(Checks.fits(data, capacity, "an MPA rejection"));
    }

    @Override
    protected void sendRejection(PrivateData data) {
        attempt.reject(data);
    }
}
