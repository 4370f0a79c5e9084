package io.rocecm.transport;

import io.rocecm.api.MacAddress;
import java.net.InetAddress;
import java.util.OptionalInt;

/**
 * One of our addresses, and the interface that it is on.
 *
 * @param mac zero where the interface has none, as on loopback
 * @param interfaceMtu the largest IP packet in bytes, such as 1500
 */
public record Link(InetAddress address, MacAddress mac, OptionalInt vlan, int interfaceMtu) {}
