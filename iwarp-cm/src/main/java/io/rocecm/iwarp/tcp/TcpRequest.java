package io.rocecm.iwarp.tcp;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Checks;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.MpaFrame;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The application's view of a {@link TcpAttempt} that a peer has started. */
final class TcpRequest implements ConnectionRequest {
    private final TcpAttempt owner;
    private final MpaFrame request;
    private final TcpWire wire;
    private final int capacity;

    TcpRequest(TcpEngine engine, TcpAttempt owner, MpaFrame request) {
        this.owner = owner;
        this.request = request;
        wire = owner.wire();
        capacity = engine.privateDataCapacity();
    }

    private int told(Function<EnhancedSetup, Integer> depth) {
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
        return owner.attempt.decide(() -> owner.accept(options));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A rejected request makes no connection.
    public void reject(PrivateData data) {
        Checks.fits(data, capacity, "an MPA rejection");
        owner.attempt.decide(() -> owner.reject(data));
    }

    @Override
    public long number() {
        return owner.attempt.number();
    }

    @Override
    public PrivateData privateData() {
        return request.privateData();
    }

    @Override
    public int peerMaxReadsOut() {
        return told(EnhancedSetup::ord);
    }

    @Override
    public int peerMaxReadsIn() {
        return told(EnhancedSetup::ird);
    }

    @Override
    public CompletableFuture<Ending> ended() {
        return owner.attempt.ended();
    }

    @Override
    public String toString() {
        return "request " + number() + " from " + peer() + " to " + local();
    }

    /** Data comes through our own socket, and TCP loses nothing that this could make up for. */
    @Override
    public void firstDataSeen() {}
}
