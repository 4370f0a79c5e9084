package io.rocecm.transport;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import io.rocecm.transport.internal.NextHops;
import io.rocecm.transport.route.LinuxTables;
import io.rocecm.transport.route.Overrides;
import io.rocecm.transport.route.RouterThread;
import io.rocecm.transport.route.TableRouter;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Routes by this host's own interfaces and tables, apart from what is given by hand. Beyond loopback it needs Linux, but
 * no privileges. Thread-safe.
 *
 * <p>Look-ups run on a daemon thread that exists only while there are any. A route is remembered for one second. A
 * neighbour that the kernel does not know is sent one empty UDP datagram on the discard port, and has 4 s to answer ARP or
 * neighbour discovery.
 */
public final class HostRouter implements Router {
    final TableRouter inside;

    /** Takes everything from the host. */
    public HostRouter() {
        this(builder().overrides());
    }

    private HostRouter(Overrides given) {
        this(new TableRouter(new LinuxTables(), given, RouterThread::new));
    }

    HostRouter(TableRouter inside) {
        this.inside = inside;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public List<Link> links(InetAddress local) throws IOException {
        return inside.links(local);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
        return inside.route(from, peer, loop);
    }

    /** As Linux derives it, through the VLAN interface's {@code egress-qos-map}; 0 without one. */
    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return inside.vlanPriority(local, trafficClass);
    }

    /** Gives parts of a route by hand. Whatever is left out comes from the host. */
    public static final class Builder {
        private final List<InetAddress> addresses = new ArrayList<>();
        private Optional<String> interfaceName = Optional.empty();
        private Optional<MacAddress> mac = Optional.empty();
        private Optional<MacAddress> nextHopMac = Optional.empty();
        private OptionalInt vlan = OptionalInt.empty();
        private OptionalInt interfaceMtu = OptionalInt.empty();

        private Builder() {}

        /**
         * Adds an address of ours. Once there is one, the host's others are not used. One that only the device holds also
         * needs {@link #mac} or {@link #networkInterface}, and peers must be told its MAC, since nobody answers ARP for it.
         */
        public Builder address(InetAddress local) {
            if (local.isAnyLocalAddress() || local.isMulticastAddress()) {
                throw new IllegalArgumentException(formatHost(local) + " is not the address of one host");
            }
            addresses.add(local);
            return this;
        }

        /** Uses only this interface and the VLANs on it. */
        public Builder networkInterface(String name) {
            interfaceName = Optional.of(name);
            return this;
        }

        /** Our own MAC. */
        public Builder mac(MacAddress own) {
            mac = Optional.of(unicast(own));
            return this;
        }

        /** The MAC of the peer or its gateway, for every peer. With it and a source address, the host needs no route. */
        public Builder nextHopMac(MacAddress nextHop) {
            nextHopMac = Optional.of(unicast(nextHop));
            return this;
        }

        /** The VLAN id: 1 to 4094, or 0 for a tag that only carries a priority. */
        public Builder vlan(int id) {
            vlan = OptionalInt.of(Checks.inRange("the VLAN id", id, 0, 4094));
            return this;
        }

        /** The largest IP packet in bytes. For an address on no interface the default is 1500. */
        public Builder interfaceMtu(int bytes) {
            interfaceMtu = OptionalInt.of(Checks.inRange("the interface MTU", bytes, 576, 65536));
            return this;
        }

        public HostRouter build() {
            return new HostRouter(overrides());
        }

        Overrides overrides() {
            return new Overrides(List.copyOf(addresses), interfaceName, mac, nextHopMac, vlan, interfaceMtu);
        }

        private static MacAddress unicast(MacAddress address) {
            if (!NextHops.isUnicast(address)) {
                throw new IllegalArgumentException(address + " is not the MAC address of one interface");
            }
            return address;
        }
    }
}
