package io.rocecm.transport;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.Stages;
import io.rocecm.transport.HostTables.Nic;
import io.rocecm.transport.internal.NextHops;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Routes by this host's own interfaces and tables, apart from what is given by hand. Beyond loopback it needs Linux, but
 * no privileges. Thread-safe.
 *
 * <p>Look-ups run on a daemon thread that exists only while there are any. A route is remembered for one second. A
 * neighbour that the kernel does not know is sent one empty UDP datagram on the discard port, and has 4 s to answer ARP or
 * neighbour discovery.
 */
public final class HostRouter implements Router {
    static final Nic LOOPBACK = new Nic(1, "lo", true, false, MacAddress.ZERO, 65536, Optional.empty(), List.of());

    private static final Duration MEMORY = Duration.ofSeconds(1);
    private static final int MOST_PEERS_AT_ONCE = 65536;

    /** Addresses are equal whatever their scopes. */
    private record Key(@Nullable InetAddress from, int fromScope, InetAddress peer, int peerScope) {}

    private final HostTables tables;
    private final Overrides given;
    private final Duration patience;
    private final Map<Key, CompletableFuture<Route>> routes = new ConcurrentHashMap<>();
    private @Nullable Lookups lookups;

    /** Takes everything from the host. */
    public HostRouter() {
        this(new LinuxTables(), builder().overrides(), Neighbours.PATIENCE);
    }

    HostRouter(HostTables tables, Overrides given, Duration patience) {
        this.tables = tables;
        this.given = given;
        this.patience = patience;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** This router, kept to one interface and its VLANs. */
    HostRouter on(String interfaceName) {
        return new HostRouter(tables, given.on(interfaceName), patience);
    }

    HostView view() throws IOException {
        return new HostView(tables, given);
    }

    @Override
    public List<Link> links(InetAddress local) throws IOException {
        // All of 127/8 is ours, although the interface lists one address.
        return isLoopback(local) ? List.of(given.link(local, LOOPBACK)) : view().links(local);
    }

    private boolean isLoopback(InetAddress address) {
        return address.isLoopbackAddress() && given.interfaceName().isEmpty();
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
        InetAddress source = from == null || from.isAnyLocalAddress() ? null : from;
        if (source != null && !Addresses.sameFamily(source, peer)) {
            return failed(
                    EndReason.ADDRESS_UNAVAILABLE,
                    formatHost(source) + " cannot reach " + formatHost(peer) + "; use IPv4 or IPv6 for both");
        }
        if (isLoopback(peer)) {
            Link link = given.link(source == null ? peer : source, LOOPBACK);
            return CompletableFuture.completedStage(
                    route(link, peer, given.nextHopMac().orElse(MacAddress.ZERO), Addresses.HOP_LIMIT));
        }
        if (peer.isAnyLocalAddress() || peer.isMulticastAddress()) {
            return failed(EndReason.NO_ROUTE, formatHost(peer) + " is not the address of one host");
        }
        Key key = new Key(source, source == null ? 0 : Addresses.scope(source), peer, Addresses.scope(peer));
        if (routes.size() >= MOST_PEERS_AT_ONCE && !routes.containsKey(key)) {
            return failed(EndReason.NO_ROUTE, "more than " + MOST_PEERS_AT_ONCE + " peers are being looked up at once");
        }
        CompletableFuture<Route> fresh = new CompletableFuture<>();
        CompletableFuture<Route> known = routes.putIfAbsent(key, fresh);
        if (known == null) {
            lookups().start(key, fresh);
        }
        return (known == null ? fresh : known).minimalCompletionStage();
    }

    private synchronized Lookups lookups() {
        if (lookups == null) {
            lookups = new Lookups();
        }
        return lookups;
    }

    private static Route route(Link link, InetAddress peer, MacAddress nextHop, int hopLimit) {
        return new Route(link.address(), peer, link.mac(), nextHop, link.vlan(), hopLimit);
    }

    private static CompletionStage<Route> failed(EndReason reason, String text) {
        return CompletableFuture.failedStage(new ConnectionException(reason, text));
    }

    /** The work that is kept off the loop. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the route's own future.
    private final class Lookups {
        private final ScheduledThreadPoolExecutor thread =
                new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory("rocecm-router", true));
        private final Neighbours neighbours = new Neighbours(tables, thread, patience);
        /** Shared by the look-ups of one burst. */
        private @Nullable HostView view;

        Lookups() {
            thread.setKeepAliveTime(2 * MEMORY.toMillis(), TimeUnit.MILLISECONDS);
            thread.allowCoreThreadTimeOut(true);
        }

        void start(Key key, CompletableFuture<Route> result) {
            thread.execute(() -> Stages.await(
                    () -> find(key.from(), key.peer()),
                    Runnable::run,
                    route -> {
                        thread.schedule(() -> routes.remove(key), MEMORY.toNanos(), TimeUnit.NANOSECONDS);
                        result.complete(route);
                    },
                    failure -> {
                        routes.remove(key);
                        result.completeExceptionally(typed(failure));
                    }));
        }

        private CompletionStage<Route> find(@Nullable InetAddress from, InetAddress peer) {
            HostView.Plan plan;
            try {
                if (view == null) {
                    view = view();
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
                            .map(mac ->
                                    CompletableFuture.completedStage(route(plan.link(), peer, mac, plan.hopLimit())))
                            .orElseGet(() -> failed(EndReason.NO_NEIGHBOUR, noNeighbour(plan, peer))));
        }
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

    /** Gives parts of a route by hand. Whatever is left out comes from the host. */
    public static final class Builder {
        private final List<InetAddress> addresses = new ArrayList<>();
        private Optional<String> interfaceName = Optional.empty();
        private Optional<MacAddress> mac = Optional.empty();
        private Optional<MacAddress> nextHopMac = Optional.empty();
        private OptionalInt vlan = OptionalInt.empty();
        private OptionalInt interfaceMtu = OptionalInt.empty();

        private Builder() {}

        /**
         * Adds an address of ours. Once there is one, the host's others are not used. One that only the device holds also
         * needs {@link #mac} or {@link #networkInterface}, and peers must be told its MAC, since nobody answers ARP for it.
         */
        public Builder address(InetAddress local) {
            if (local.isAnyLocalAddress() || local.isMulticastAddress()) {
                throw new IllegalArgumentException(formatHost(local) + " is not the address of one host");
            }
            addresses.add(local);
            return this;
        }

        /** Uses only this interface and the VLANs on it. */
        public Builder networkInterface(String name) {
            interfaceName = Optional.of(name);
            return this;
        }

        /** Our own MAC. */
        public Builder mac(MacAddress own) {
            mac = Optional.of(unicast(own));
            return this;
        }

        /** The MAC of the peer or its gateway, for every peer. With it and a source address, the host needs no route. */
        public Builder nextHopMac(MacAddress nextHop) {
            nextHopMac = Optional.of(unicast(nextHop));
            return this;
        }

        /** The VLAN id: 1 to 4094, or 0 for a tag that only carries a priority. */
        public Builder vlan(int id) {
            vlan = OptionalInt.of(Checks.inRange("the VLAN id", id, 0, 4094));
            return this;
        }

        /** The largest IP packet in bytes. For an address on no interface the default is 1500. */
        public Builder interfaceMtu(int bytes) {
            interfaceMtu = OptionalInt.of(Checks.inRange("the interface MTU", bytes, 576, 65536));
            return this;
        }

        public HostRouter build() {
            return new HostRouter(new LinuxTables(), overrides(), Neighbours.PATIENCE);
        }

        Overrides overrides() {
            return new Overrides(List.copyOf(addresses), interfaceName, mac, nextHopMac, vlan, interfaceMtu);
        }

        private static MacAddress unicast(MacAddress address) {
            if (!NextHops.isUnicast(address)) {
                throw new IllegalArgumentException(address + " is not the MAC address of one interface");
            }
            return address;
        }
    }
}
