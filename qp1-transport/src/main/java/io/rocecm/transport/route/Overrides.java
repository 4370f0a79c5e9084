package io.rocecm.transport.route;

import io.rocecm.api.MacAddress;
import io.rocecm.transport.Link;
import io.rocecm.transport.route.HostTables.Nic;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What was given to {@code HostRouter.Builder}, each part of which takes the place of the host's own. */
public record Overrides(
        List<InetAddress> addresses,
        Optional<String> interfaceName,
        Optional<MacAddress> mac,
        Optional<MacAddress> nextHopMac,
        OptionalInt vlan,
        OptionalInt interfaceMtu) {
    Link link(InetAddress address, Nic nic) {
        return new Link(
                address, mac.orElse(nic.mac()), vlan.isPresent() ? vlan : nic.vlan(), interfaceMtu.orElse(nic.mtu()));
    }

    Overrides on(String name) {
        return new Overrides(addresses, Optional.of(name), mac, nextHopMac, vlan, interfaceMtu);
    }
}
