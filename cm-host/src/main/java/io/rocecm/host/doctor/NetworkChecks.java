package io.rocecm.host.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AddressText;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.Mtu;
import io.rocecm.ernic.map.Registers;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.RoceSettings;
import io.rocecm.transport.HostRouter;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Our end of the network, and the way to a peer. */
final class NetworkChecks implements AutoCloseable {
    private final RoceSettings settings;
    private final @Nullable InetAddress peer;
    private final Loop loop = Loop.start();
    private final Router router;
    /** Null if it is not known, or any address will do. */
    private @Nullable Link own;

    private @Nullable Route route;
    private @Nullable Ending noWay;

    NetworkChecks(RoceSettings settings, @Nullable InetAddress peer) {
        this.settings = settings;
        this.peer = peer;
        router = settings.route().newRouter();
    }

    @Nullable
    InetAddress ownAddress() {
        return own == null ? null : own.address();
    }

    /** @param owned the registers of a device whose owner has chosen its addresses */
    Outcome address(@Nullable Registers owned) {
        InetAddress held = Stream.of(peer instanceof Inet6Address, peer == null || peer instanceof Inet6Address)
                .flatMap(ipv6 -> Stream.ofNullable(owned).map(device -> device.ownAddress(ipv6)))
                .filter(address -> !address.isAnyLocalAddress())
                .findFirst()
                .orElse(null);
        InetAddress given = settings.route().addresses().stream()
                .filter(address -> peer == null || address.getClass() == peer.getClass())
                .findFirst()
                .orElse(null);
        findRoute(given);
        InetAddress local =
                given != null ? given : route != null && !route.peer().isLoopbackAddress() ? route.local() : held;
        if (local == null) {
            return Outcome.skipped(
                    "each connection's route will choose it; give --address, or a peer on the network, to check one");
        }
        try {
            own = router.links(local).get(0);
        } catch (IOException e) {
            return Outcome.failed(Stages.describe(e)
                    + "; give the address to the interface that shares the device's port, or give --address and --mac");
        }
        return judge(own, owned);
    }

    private static Outcome judge(Link link, @Nullable Registers owned) {
        String address = AddressText.format(link.address());
        if (owned != null) {
            InetAddress held = owned.ownAddress(link.address() instanceof Inet6Address);
            if (!held.equals(link.address())) {
                return Outcome.failed("the device holds the address " + AddressText.format(held)
                        + ", and drops what comes for " + address + ": make the two the same");
            }
            if (!link.mac().equals(MacAddress.ZERO) && !owned.ownMac().equals(link.mac())) {
                return Outcome.failed("the device holds the MAC " + owned.ownMac() + ", and drops what comes for "
                        + link.mac() + ": make the two the same");
            }
        }
        try {
            new HostRouter().links(link.address());
        } catch (IOException notTheHosts) {
            return Outcome.warned("no interface has " + address
                    + ", so nobody answers ARP for it; on each peer, run: ip neigh replace " + address + " lladdr "
                    + link.mac() + " dev IFACE nud permanent");
        }
        return Outcome.passed("we are " + address + (link.mac().equals(MacAddress.ZERO) ? "" : " at " + link.mac()));
    }

    private void findRoute(@Nullable InetAddress from) {
        InetAddress to = peer;
        if (to == null) {
            return;
        }
        try {
            route = CompletableFuture.supplyAsync(() -> router.route(from, to, loop), loop)
                    .thenCompose(found -> found)
                    .join();
        } catch (CompletionException e) {
            noWay = e.getCause() instanceof ConnectionException typed
                    ? typed.ending()
                    : Ending.of(EndReason.NO_ROUTE, Stages.describe(e));
        }
    }

    Outcome port() {
        if (settings.qp1() != null && settings.device() instanceof DeviceChoice.Mapped) {
            return Outcome.skipped("QP1 needs no port of the host's");
        }
        if (own == null && peer != null) {
            return Outcome.skipped("our address is not known yet");
        }
        InetAddress local = requireNonNullElse(ownAddress(), ServiceAddress.parseHost("0.0.0.0"));
        String place = own == null ? "every IPv4 address" : AddressText.format(local);
        try (Transport wire = settings.wire().open(settings.route())) {
            FutureTask<List<Link>> binding = new FutureTask<>(() -> {
                wire.start(frame -> {});
                return wire.bind(local);
            });
            wire.loop().execute(binding);
            binding.get();
            return Outcome.passed(
                    settings.wire().isEthernet()
                            ? settings.wire() + " opens for " + place
                            : "UDP port 4791 is free on " + place);
        } catch (IOException | ExecutionException e) {
            return Outcome.failed(
                    Stages.describe(requireNonNullElse(e instanceof ExecutionException ? e.getCause() : null, e)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Outcome.skipped("interrupted");
        }
    }

    Outcome route() {
        if (noWay != null && noWay.reason() != EndReason.NO_NEIGHBOUR) {
            return Outcome.failed(noWay.text() + "; with --address and --next-hop-mac no route is needed");
        }
        return Outcome.passed("a route leads to " + AddressText.format(requireNonNull(peer)));
    }

    Outcome neighbour() {
        if (route == null) {
            return Outcome.failed(requireNonNull(noWay).text()
                    + "; if the peer is a board, which answers no ARP, give --next-hop-mac");
        }
        return Outcome.passed(
                route.nextHopMac().equals(MacAddress.ZERO)
                        ? "this link needs no MAC"
                        : "the next hop is " + route.nextHopMac());
    }

    /** What our own link carries. */
    Outcome mtu() throws IOException {
        int link = (own == null ? router.links(requireNonNull(route).local()).get(0) : own).interfaceMtu();
        int fitting = Mtu.largestWithin(Math.max(link, 576)).bytes();
        int wanted = requireNonNullElse(settings.mtu(), fitting);
        return wanted > fitting
                ? Outcome.failed("packets of " + wanted + " bytes do not fit our link's MTU of " + link
                        + ": give --mtu " + fitting + ", or raise the link's")
                : Outcome.passed("a path MTU of " + wanted + " fits our link's " + link
                        + "; the switches on the way are not tested");
    }

    @Override
    public void close() {
        loop.close();
    }
}
