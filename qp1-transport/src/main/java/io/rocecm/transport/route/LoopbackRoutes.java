package io.rocecm.transport.route;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.transport.Link;
import io.rocecm.transport.route.HostTables.Nic;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Routes that need no table and never change. Each connection keeps its route, so those of two addresses share one. */
final class LoopbackRoutes {
    static final Nic INTERFACE = new Nic(1, "lo", true, false, MacAddress.ZERO, 65536, Optional.empty(), List.of());

    private static final int MOST_KEPT = 4096;

    private final Overrides given;
    /** By source and then by peer, so that a look-up needs no key of its own. */
    private final Map<InetAddress, Map<InetAddress, CompletionStage<Route>>> routes = new HashMap<>();

    private int kept;

    LoopbackRoutes(Overrides given) {
        this.given = given;
    }

    /** All of 127/8 is ours, although the interface lists one address. */
    boolean covers(InetAddress address) {
        return address.isLoopbackAddress() && given.interfaceName().isEmpty();
    }

    Link link(InetAddress address) {
        return given.link(address, INTERFACE);
    }

    synchronized CompletionStage<Route> route(InetAddress from, InetAddress peer) {
        CompletionStage<Route> route = routes.getOrDefault(from, Map.of()).get(peer);
        if (route == null) {
            if (++kept > MOST_KEPT) {
                routes.clear();
                kept = 1;
            }
            Link link = link(from);
            MacAddress nextHop = given.nextHopMac().orElse(MacAddress.ZERO);
            route = CompletableFuture.completedStage(
                    new Route(from, peer, link.mac(), nextHop, link.vlan(), Addresses.HOP_LIMIT));
            routes.computeIfAbsent(from, none -> new HashMap<>()).put(peer, route);
        }
        return route;
    }
}
