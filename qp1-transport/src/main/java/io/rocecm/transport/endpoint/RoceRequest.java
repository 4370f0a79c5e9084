package io.rocecm.transport.endpoint;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Checks;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** The application's view of a connection that a peer has asked for. Thread-safe. */
record RoceRequest(RoceConnection connection, Req req, PrivateData privateData) implements ConnectionRequest {
    @Override
    public long number() {
        return connection.number();
    }

    @Override
    public ServiceAddress local() {
        return connection.local();
    }

    @Override
    public ServiceAddress peer() {
        return connection.peer();
    }

    @Override
    public int peerMaxReadsOut() {
        return req.initiatorDepth();
    }

    @Override
    public int peerMaxReadsIn() {
        return req.responderResources();
    }

    @Override
    public OptionalLong peerGuid() {
        return OptionalLong.of(req.localCaGuid());
    }

    @Override
    public OptionalInt peerQpn() {
        return OptionalInt.of(req.localQpn());
    }

    @Override
    public OptionalInt mtu() {
        return OptionalInt.of(Mtu.ofCode(req.pathMtu()).orElseThrow().bytes());
    }

    @Override
    public OptionalInt trafficClass() {
        return OptionalInt.of(req.primaryPath().trafficClass());
    }

    @Override
    public CompletableFuture<Connection> accept(ConnectionOptions options) {
        Checks.fits(options.privateData(), Rep.PRIVATE_DATA.length(), "a RoCE reply");
        return connection.attempt.decide(() -> connection.accept(options));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A rejected request makes no connection.
    public void reject(PrivateData data) {
        Checks.fits(data, Rej.PRIVATE_DATA.length(), "a RoCE rejection");
        connection.attempt.decide(() -> connection.reject(data));
    }

    @Override
    public void firstDataSeen() {
        connection.attempt.firstData();
    }

    @Override
    public CompletableFuture<Ending> ended() {
        return connection.ended();
    }

    @Override
    public String toString() {
        return "request " + number() + " from " + peer() + " to " + local();
    }
}
