package io.rocecm.host;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.MacAddress;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.transport.HostRouter;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.sim.Station;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The parts of a route that are given by hand. What is null or empty comes from the host's tables. */
public record RouteSettings(
        List<InetAddress> addresses,
        @Nullable String networkInterface,
        @Nullable MacAddress mac,
        @Nullable MacAddress nextHopMac,
        @Nullable Integer vlan,
        @Nullable Integer vlanPriority,
        @Nullable Integer linkMtu) {
    public RouteSettings {
        addresses = List.copyOf(addresses);
    }

    /** On a bench's wire nothing comes from the host, so there must be an address. */
    Station station() {
        newRouter(); // Refuses the same values as on a real wire.
        return new Station(
                addresses,
                requireNonNullElse(mac, MemoryNetwork.macOf(addresses.get(0))),
                Optional.ofNullable(nextHopMac),
                vlan == null ? OptionalInt.empty() : OptionalInt.of(vlan),
                vlanPriority == null
                        ? OptionalInt.empty()
                        : OptionalInt.of(
                                Vlan.builder().priority(vlanPriority).build().priority()),
                requireNonNullElse(linkMtu, 1500));
    }

    public HostRouter newRouter() {
        HostRouter.Builder router = HostRouter.builder();
        addresses.forEach(router::address);
        Optional.ofNullable(networkInterface).ifPresent(router::networkInterface);
        Optional.ofNullable(mac).ifPresent(router::mac);
        Optional.ofNullable(nextHopMac).ifPresent(router::nextHopMac);
        Optional.ofNullable(vlan).ifPresent(router::vlan);
        Optional.ofNullable(linkMtu).ifPresent(router::interfaceMtu);
        return router.build();
    }
}
