package io.rocecm.transport.sim;

import io.rocecm.api.MacAddress;
import io.rocecm.transport.Link;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Who we are on a bench's wire, where every peer is on the link.
 *
 * @param nextHopMac the MAC of every peer, if it is not to be asked for
 * @param priority for the VLAN tag; with it alone the tag has id 0
 */
public record Station(
        List<InetAddress> addresses,
        MacAddress mac,
        Optional<MacAddress> nextHopMac,
        OptionalInt vlan,
        OptionalInt priority,
        int interfaceMtu) {
    List<Link> links() {
        return addresses.stream()
                .map(address -> new Link(address, mac, vlan, interfaceMtu))
                .toList();
    }
}
