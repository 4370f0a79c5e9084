package io.rocecm.transport;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Where frames for each peer go: as the router says or, failing that, back to where the peer's came from. On the loop. */
final class NextHops {
    private static final Duration FRESH = Duration.ofSeconds(30);
    /** An FPGA peer may never answer ARP, and its REQ should not wait until the kernel gives up. */
    private static final Duration ROUTERS_HEAD_START = Duration.ofMillis(200);

    private static final int MOST_PEERS = 65536;

    private record Pair(InetAddress local, InetAddress peer) {}

    private record Entry(Route route, long time) {}

    private final Router router;
    private final Scheduler loop;
    /** The oldest first. */
    private final Map<Pair, Entry> known = new LinkedHashMap<>();

    NextHops(Router router, Scheduler loop) {
        this.router = router;
        this.loop = loop;
    }

    void heard(Link link, InetAddress peer, MacAddress source) {
        remember(new Route(link.address(), peer, link.mac(), source, link.vlan(), Addresses.HOP_LIMIT));
    }

    Optional<MacAddress> fresh(InetAddress local, InetAddress peer) {
        return Optional.ofNullable(known.get(new Pair(local, peer)))
                .filter(entry -> loop.nanoTime() - entry.time() < FRESH.toNanos())
                .map(entry -> entry.route().nextHopMac());
    }

    CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        CompletableFuture<Route> result = new CompletableFuture<>();
        Entry last = from == null ? null : known.get(new Pair(from, peer));
        Scheduler.Timer impatience =
                last == null ? () -> {} : loop.schedule(ROUTERS_HEAD_START, () -> result.complete(last.route()));
        Stages.await(
                () -> router.route(from, peer, loop),
                loop,
                route -> {
                    impatience.cancel();
                    remember(route);
                    result.complete(route);
                },
                failure -> {
                    impatience.cancel();
                    if (last == null) {
                        result.completeExceptionally(failure);
                    } else {
                        result.complete(last.route());
                    }
                });
        return result;
    }

    private void remember(Route route) {
        Pair pair = new Pair(route.local(), route.peer());
        known.remove(pair);
        known.put(pair, new Entry(route, loop.nanoTime()));
        if (known.size() > MOST_PEERS) {
            known.remove(known.keySet().iterator().next());
        }
    }
}
