package io.rocecm.transport.route;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.transport.Link;
import io.rocecm.transport.route.HostTables.Hop;
import io.rocecm.transport.route.HostTables.Nic;
import io.rocecm.transport.route.HostTables.Path;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The host's interfaces at one moment, with the overrides laid over them: every routing decision but the neighbour. */
public final class HostView {
    /** For an address that no interface of the host holds. */
    private static final Nic NO_INTERFACE =
            new Nic(HostTables.ANY_INTERFACE, "", true, false, MacAddress.ZERO, 1500, Optional.empty(), List.of());

    /**
     * A route, apart from the next hop's MAC if that has still to be found.
     *
     * @param nextHopMac null if the neighbour table must say
     */
    record Plan(Link link, Nic nic, Hop hop, @Nullable MacAddress nextHopMac, int hopLimit) {}

    private final HostTables tables;
    private final Overrides given;
    private final List<Nic> all;
    private final Optional<Nic> named;
    /** Those that are up, and run over the named interface if there is one. */
    private final List<Nic> usable;

    HostView(HostTables tables, Overrides given) throws IOException {
        this.tables = tables;
        this.given = given;
        try {
            all = tables.interfaces();
        } catch (IOException e) {
            throw new IOException("cannot read this host's network interfaces: " + e.getMessage(), e);
        }
        named = given.interfaceName().flatMap(this::byName).filter(Nic::up);
        usable = all.stream()
                .filter(nic ->
                        nic.up() && !lacksNamed() && named.map(nic::runsOver).orElse(true))
                .toList();
    }

    /** The interface that was given by name, if it is there and up. */
    public Optional<Nic> named() {
        return named;
    }

    private boolean lacksNamed() {
        return given.interfaceName().isPresent() && named.isEmpty();
    }

    void requireNamed() throws BindException {
        if (lacksNamed()) {
            String name = given.interfaceName().orElseThrow();
            throw new BindException(
                    byName(name).isPresent()
                            ? name + " is down; bring it up with: ip link set " + name + " up"
                            : "there is no network interface '" + name + "'; this host has "
                                    + all.stream().limit(20).map(Nic::name).collect(Collectors.joining(", ")));
        }
    }

    private Optional<Nic> byName(String name) {
        return all.stream().filter(nic -> nic.name().equals(name)).findFirst();
    }

    /** The interface that a link-local address's scope stands for. */
    Optional<String> scopeName(InetAddress address) {
        int scope = Addresses.scope(address);
        return all.stream().filter(nic -> nic.index() == scope).map(Nic::name).findFirst();
    }

    public Optional<Nic> parentOf(Nic vlan) {
        return all.stream()
                .filter(nic -> !nic.equals(vlan) && vlan.runsOver(nic))
                .findFirst();
    }

    public boolean usesOtherMacsThan(Nic device) {
        return usable.stream().anyMatch(nic -> !given.mac().orElse(nic.mac()).equals(device.mac()));
    }

    /** For each of our addresses that is on a VLAN for which the host has an interface. */
    Map<InetAddress, Priorities> priorities() {
        Map<InetAddress, Priorities> byAddress = new HashMap<>();
        for (Link link : present()) {
            if (link.vlan().isEmpty()) {
                continue;
            }
            Stream.concat(holder(link.address()).stream(), usable.stream())
                    .filter(nic -> nic.vlan().equals(link.vlan()))
                    .findFirst()
                    .flatMap(Nic::tag)
                    .ifPresent(tag -> byAddress.putIfAbsent(link.address(), new Priorities(tag.egressPriorities())));
        }
        return byAddress;
    }

    /** Every link that can be used now. */
    List<Link> present() {
        if (given.addresses().isEmpty() || lacksNamed()) {
            return usable.stream()
                    .flatMap(nic -> nic.addresses().stream().map(address -> given.link(address, nic)))
                    .toList();
        }
        return byHand().stream().filter(this::hasMac).map(this::link).toList();
    }

    /** As {@link #links}, but a wildcard may stand for none while the host can still gain one. */
    List<Link> linksSoFar(InetAddress local) throws BindException {
        return local.isAnyLocalAddress() && given.addresses().isEmpty()
                ? present().stream()
                        .filter(link -> Addresses.standsFor(local, link.address()))
                        .toList()
                : links(local);
    }

    List<Link> links(InetAddress local) throws BindException {
        for (InetAddress address : byHand()) {
            if (!hasMac(address)) {
                throw new BindException(
                        Addresses.notOurs(address) + "; if only the device holds it, give its MAC as well");
            }
        }
        try {
            return Addresses.matching(local, present());
        } catch (BindException none) {
            throw new BindException(notOurs(local));
        }
    }

    /** A scope id does not outlive its interface. */
    private List<InetAddress> byHand() {
        return given.addresses().stream()
                .map(address -> scopeName(address).isPresent() ? address : Addresses.unscoped(address))
                .toList();
    }

    private boolean hasMac(InetAddress address) {
        return holder(address).isPresent() || named.isPresent() || given.mac().isPresent();
    }

    private Link link(InetAddress address) {
        Optional<Nic> holder = holder(address);
        InetAddress scoped = holder.flatMap(nic -> held(nic, address)).orElse(address);
        return given.link(scoped, holder.or(() -> named).orElse(NO_INTERFACE));
    }

    private String notOurs(InetAddress address) {
        if (!given.addresses().isEmpty()) {
            return formatHost(address) + " is not among the addresses given by hand";
        }
        return named.map(nic -> address.isAnyLocalAddress()
                        ? nic.name() + " has no address; add one, or give one by hand"
                        : formatHost(address) + " is not an address of " + nic.name() + "; add it, or give it by hand")
                .orElseGet(() -> Addresses.notOurs(address));
    }

    private Optional<Nic> holder(InetAddress address) {
        return usable.stream().filter(nic -> held(nic, address).isPresent()).findFirst();
    }

    private static Optional<InetAddress> held(Nic nic, InetAddress address) {
        return nic.addresses().stream()
                .filter(own -> Addresses.standsFor(address, own))
                .findFirst();
    }

    Plan plan(@Nullable InetAddress chosen, InetAddress peer) throws IOException {
        InetAddress from =
                chosen != null ? chosen : Addresses.sourceFor(peer, byHand()).orElse(null);
        if (from == null && !given.addresses().isEmpty()) {
            throw new BindException("no address given by hand is of the same family as " + formatHost(peer));
        }
        if (from == null) {
            return planFromAnywhere(peer);
        }
        if (from.isLoopbackAddress()) {
            return planFromLoopback(from, peer);
        }
        Link link = links(from).get(0);
        Optional<Nic> holder = holder(link.address());
        Nic home = holder.or(() -> named).orElse(NO_INTERFACE);
        if (given.nextHopMac().isPresent()) {
            return new Plan(
                    link, home, new Hop(home.index(), peer), given.nextHopMac().get(), Addresses.HOP_LIMIT);
        }
        // The kernel refuses to route from an address that it does not hold.
        Path path = path(holder.isPresent() ? from : null, peer, home);
        Nic nic = outgoing(path, peer);
        return complete(holder.isPresent() && !path.local() ? given.link(link.address(), nic) : link, nic, path);
    }

    private Plan planFromAnywhere(InetAddress peer) throws IOException {
        Path path = path(null, peer, named.orElse(NO_INTERFACE));
        Nic nic = outgoing(path, peer);
        InetAddress source = path.local() ? held(nic, peer).orElse(peer) : path.source();
        if (source == null || (named.isPresent() && holder(source).isEmpty())) {
            throw new BindException(nic.name() + " has no address from which to reach " + formatHost(peer)
                    + "; add one, or give one by hand");
        }
        return complete(given.link(source, nic), nic, path);
    }

    private Plan planFromLoopback(InetAddress from, InetAddress peer) throws IOException {
        Nic nic = holder(peer)
                .orElseThrow(() -> new BindException(formatHost(from) + " is a loopback address, and cannot reach "
                        + formatHost(peer) + " on another host"));
        return new Plan(
                given.link(from, LoopbackRoutes.INTERFACE),
                nic,
                new Hop(nic.index(), peer),
                given.nextHopMac().orElse(MacAddress.ZERO),
                Addresses.HOP_LIMIT);
    }

    private Plan complete(Link link, Nic nic, Path path) {
        boolean needsNoNeighbour = path.local() || nic.mac().equals(MacAddress.ZERO);
        MacAddress nextHop = given.nextHopMac().orElse(needsNoNeighbour ? nic.mac() : null);
        return new Plan(link, nic, path.hop(), nextHop, path.hopLimit());
    }

    /** @param home where our address lives, which settles what the kernel would leave open or send elsewhere */
    private Path path(@Nullable InetAddress from, InetAddress peer, Nic home) throws IOException {
        int index = HostTables.ANY_INTERFACE;
        if (Addresses.needsScope(peer) || (from != null && Addresses.needsScope(from))) {
            index = Addresses.scope(peer) != 0 ? Addresses.scope(peer) : home.index();
            if (index == HostTables.ANY_INTERFACE) {
                throw new ConnectionException(
                        EndReason.NO_ROUTE,
                        formatHost(peer) + " is link-local; name its interface, as in " + formatHost(peer) + "%eth0");
            }
        }
        Optional<Path> path = tables.path(from, peer, index);
        if (named.isPresent() && path.flatMap(found -> usableFor(found, peer)).isEmpty()) {
            path = tables.path(from, peer, home.index());
        }
        return path.orElseThrow(() -> noRoute(peer));
    }

    private Nic outgoing(Path path, InetAddress peer) throws ConnectionException {
        return usableFor(path, peer).orElseThrow(() -> noRoute(peer));
    }

    private Optional<Nic> usableFor(Path path, InetAddress peer) {
        Optional<Nic> routed = usable.stream()
                .filter(nic -> nic.index() == path.hop().interfaceIndex())
                .findFirst();
        return path.local() ? holder(peer).or(() -> routed) : routed;
    }

    private ConnectionException noRoute(InetAddress peer) {
        return new ConnectionException(
                EndReason.NO_ROUTE,
                "no route to " + formatHost(peer)
                        + named.map(nic -> " through " + nic.name()).orElse("")
                        + "; add one (see: ip route), or give our address and the next hop's MAC by hand");
    }
}
