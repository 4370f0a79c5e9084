package io.rocecm.transport;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Knows our addresses and the way to a peer. It is called on the loop. */
public interface Router {
    /**
     * The links that an address stands for: its own; or for {@code 0.0.0.0} every IPv4 one, and for {@code ::} all.
     *
     * @throws IOException if there is none
     */
    List<Link> links(InetAddress local) throws IOException;

    /**
     * Finds the route, asking the network if need be, in bounded time and without blocking the loop. It fails with a
     * {@link ConnectionException} that says whether the route or the neighbour is missing.
     *
     * @param from the source address, or null to let the route decide
     */
    CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop);

    /**
     * The VLAN priority, 0 to 7, that packets of this traffic class get on the link of that address. It is asked for each
     * connection, so it must be quick. Our requests carry it as their service level.
     */
    default int vlanPriority(InetAddress local, int trafficClass) {
        return 0;
    }
}
