package io.rocecm.tools.options;

import io.rocecm.api.MacAddress;
import io.rocecm.host.RouteSettings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The parts of a route that can be given by hand. */
public final class RouteOptions {
    @Option(
            names = "--address",
            paramLabel = "ADDR",
            description = "Our address, even if only the device holds it. Repeatable.")
    List<InetAddress> addresses = new ArrayList<>();

    @Option(names = "--interface", paramLabel = "IFACE", description = "Use only this interface and its VLANs.")
    @Nullable
    String networkInterface;

    @Option(names = "--mac", paramLabel = "MAC", description = "Our MAC.")
    @Nullable
    MacAddress mac;

    @Option(names = "--next-hop-mac", paramLabel = "MAC", description = "The MAC of the peer, or of its gateway.")
    @Nullable
    MacAddress nextHopMac;

    @Option(names = "--vlan", paramLabel = "ID", description = "The VLAN, with raw Ethernet or QP1.")
    @Nullable
    public Integer vlan;

    @Option(
            names = "--vlan-priority",
            paramLabel = "N",
            description = "The priority in the tag, with raw Ethernet: 0 to 7.")
    @Nullable
    public Integer vlanPriority;

    @Option(names = "--link-mtu", paramLabel = "BYTES", description = "The largest IP packet, such as 1500 or 9000.")
    @Nullable
    Integer linkMtu;

    public RouteSettings settings() {
        String interfaceName = networkInterface == null ? null : Values.trimmed(networkInterface);
        return new RouteSettings(addresses, interfaceName, mac, nextHopMac, vlan, vlanPriority, linkMtu);
    }
}
