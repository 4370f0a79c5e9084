package io.rocecm.ernic.model;

import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.transport.Link;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Asks a wire for addresses and routes, so that a port that is taken fails the caller and not, silently, the model. */
record WireRouter(Transport wire) implements Router {
    @Override
    public List<Link> links(InetAddress local) throws IOException {
        return wire.bind(local);
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return wire.vlanPriority(local, trafficClass);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
        return wire.route(from, peer);
    }
}
