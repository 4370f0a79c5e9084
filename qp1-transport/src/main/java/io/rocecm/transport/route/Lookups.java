package io.rocecm.transport.route;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import io.rocecm.transport.Link;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Routes that the kernel must be asked for, which is done on the router's thread. Each is remembered briefly. */
final class Lookups {
    private static final Duration MEMORY = Duration.ofSeconds(1);
    private static final int MOST_PEERS_AT_ONCE = 65536;

    /** Addresses are equal whatever their scopes. */
    private record Key(@Nullable InetAddress from, int fromScope, InetAddress peer, int peerScope) {}

    private final TableRouter router;
    private final Scheduler thread;
    private final Neighbours neighbours;
    private final Map<Key, CompletableFuture<Route>> routes = new ConcurrentHashMap<>();
    /** Shared by the look-ups of one burst. */
    private @Nullable HostView view;

    Lookups(TableRouter router, HostTables tables, Scheduler thread) {
        this.router = router;
        this.thread = thread;
        neighbours = new Neighbours(tables, thread);
    }

    Scheduler thread() {
        return thread;
    }

    void forget() {
        routes.values().removeIf(CompletableFuture::isDone);
    }

    /** Safe from any thread. */
    CompletionStage<Route> route(@Nullable InetAddress source, InetAddress peer) {
        Key key = new Key(source, source == null ? 0 : Addresses.scope(source), peer, Addresses.scope(peer));
        if (routes.size() >= MOST_PEERS_AT_ONCE && !routes.containsKey(key)) {
            return failed(EndReason.NO_ROUTE, "more than " + MOST_PEERS_AT_ONCE + " peers are being looked up at once");
        }
        CompletableFuture<Route> fresh = new CompletableFuture<>();
        CompletableFuture<Route> known = routes.putIfAbsent(key, fresh);
        if (known == null) {
            thread.execute(() -> start(key, fresh));
        }
        return (known == null ? fresh : known).minimalCompletionStage();
    }

    private void start(Key key, CompletableFuture<Route> result) {
        Stages.await(
                () -> find(key.from(), key.peer()),
                Runnable::run,
                route -> {
                    thread.schedule(MEMORY, () -> routes.remove(key, result));
                    result.complete(route);
                },
                failure -> {
                    routes.remove(key, result);
                    result.completeExceptionally(typed(failure));
                });
    }

    private CompletionStage<Route> find(@Nullable InetAddress from, InetAddress peer) {
        HostView.Plan plan;
        try {
            if (view == null) {
                view = router.view();
                thread.execute(() -> view = null);
            }
            plan = view.plan(from, peer);
        } catch (IOException e) {
            return CompletableFuture.failedStage(e);
        }
        if (plan.nextHopMac() != null) {
            return CompletableFuture.completedStage(route(plan.link(), peer, plan.nextHopMac(), plan.hopLimit()));
        }
        return neighbours
                .find(plan.hop())
                .thenCompose(found -> found
                        // With ARP turned off, Linux fills the entry with the interface's own MAC.
                        .filter(mac -> plan.nic().asksNeighbours()
                                || !mac.equals(plan.nic().mac()))
                        .map(mac -> CompletableFuture.completedStage(route(plan.link(), peer, mac, plan.hopLimit())))
                        .orElseGet(() -> failed(EndReason.NO_NEIGHBOUR, noNeighbour(plan, peer))));
    }

    private static Route route(Link link, InetAddress peer, MacAddress nextHop, int hopLimit) {
        return new Route(link.address(), peer, link.mac(), nextHop, link.vlan(), hopLimit);
    }

    static CompletionStage<Route> failed(EndReason reason, String text) {
        return CompletableFuture.failedStage(new ConnectionException(reason, text));
    }

    private static String noNeighbour(HostView.Plan plan, InetAddress peer) {
        InetAddress hop = plan.hop().address();
        return (hop.equals(peer) ? "" : "the gateway ") + formatHost(hop) + " does not answer "
                + (hop.getAddress().length == 4 ? "ARP" : "neighbour discovery") + " on "
                + plan.nic().name()
                + "; check its address, the cable and the VLAN, or give the next hop's MAC by hand";
    }

    private static ConnectionException typed(Throwable failure) {
        return failure instanceof ConnectionException typed
                ? typed
                : new ConnectionException(
                        failure instanceof BindException ? EndReason.ADDRESS_UNAVAILABLE : EndReason.NO_ROUTE,
                        Stages.describe(failure));
    }
}
