package io.rocecm.host;

import io.rocecm.api.MacAddress;
import io.rocecm.transport.HostRouter;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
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

    HostRouter newRouter() {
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
