package io.rocecm.transport.route;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.rocecm.api.EndReason;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.transport.Link;
import io.rocecm.transport.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Routes by a host's tables, with the overrides laid over them. Thread-safe. */
public final class TableRouter implements Router {
    private final HostTables tables;
    private final Overrides given;
    private final Supplier<Scheduler> threads;
    private final LoopbackRoutes loopback;
    private @Nullable Lookups lookups;
    /** As the tables had them when they were last read, which binding an address does. */
    private volatile Map<InetAddress, Priorities> priorities = Map.of();

    /** Asks for a thread on which to read the tables only when it needs one, which loopback never does. */
    public TableRouter(HostTables tables, Overrides given, Supplier<Scheduler> threads) {
        this.tables = tables;
        this.given = given;
        this.threads = threads;
        loopback = new LoopbackRoutes(given);
    }

    /** This router, kept to one interface and its VLANs. */
    public TableRouter on(String interfaceName) {
        return new TableRouter(tables, given.on(interfaceName), threads);
    }

    /** Reads the tables, and fails if the interface that was named is missing or down. */
    public HostView view() throws IOException {
        HostView view = read();
        view.requireNamed();
        return view;
    }

    HostView read() throws IOException {
        HostView view = new HostView(tables, given);
        priorities = view.priorities();
        return view;
    }

    /** Gives a new view, on the router's thread, soon after the start and after each change. */
    HostTables.Watch watch(Consumer<HostView> onView) {
        Lookups routes = lookups();
        return new ViewWatch(this, tables, routes.thread(), view -> {
            routes.forget();
            onView.accept(view);
        });
    }

    @Override
    public List<Link> links(InetAddress local) throws IOException {
        return loopback.covers(local) ? List.of(loopback.link(local)) : view().links(local);
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return priorities.getOrDefault(local, Priorities.NONE).of(trafficClass);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
        InetAddress source = from == null || from.isAnyLocalAddress() ? null : from;
        if (source != null && !Addresses.sameFamily(source, peer)) {
            return Lookups.failed(
                    EndReason.ADDRESS_UNAVAILABLE,
                    formatHost(source) + " cannot reach " + formatHost(peer) + "; use IPv4 or IPv6 for both");
        }
        if (loopback.covers(peer)) {
            return loopback.route(source == null ? peer : source, peer);
        }
        if (peer.isAnyLocalAddress() || peer.isMulticastAddress()) {
            return Lookups.failed(EndReason.NO_ROUTE, formatHost(peer) + " is not the address of one host");
        }
        return lookups().route(source, peer);
    }

    private synchronized Lookups lookups() {
        if (lookups == null) {
            lookups = new Lookups(this, tables, threads.get());
        }
        return lookups;
    }
}
