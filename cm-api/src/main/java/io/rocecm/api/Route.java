package io.rocecm.api;

import java.net.InetAddress;
import java.util.OptionalInt;

/**
 * How packets get from us to a peer.
 *
 * @param nextHopMac the peer's MAC, or its gateway's; zero only where the link has no MACs
 * @param vlan the VLAN id, if the link is tagged
 */
public record Route(
        InetAddress local,
        InetAddress peer,
        MacAddress localMac,
        MacAddress nextHopMac,
        OptionalInt vlan,
        int hopLimit) {}
