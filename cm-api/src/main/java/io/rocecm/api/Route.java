package io.rocecm.api;

import java.net.InetAddress;
import java.util.OptionalInt;

/**
 * How packets get from us to a peer.
 *
 * @param local our address, never a wildcard
 * @param peer the peer's address, of the same family
 * @param localMac zero where the link has no MACs
 * @param nextHopMac the peer's MAC, or its gateway's; zero only where the link has no MACs
 * @param vlan the VLAN id, if the link is tagged
 * @param hopLimit the TTL or hop limit to send with
 */
public record Route(
        InetAddress local,
        InetAddress peer,
        MacAddress localMac,
        MacAddress nextHopMac,
        OptionalInt vlan,
        int hopLimit) {}
