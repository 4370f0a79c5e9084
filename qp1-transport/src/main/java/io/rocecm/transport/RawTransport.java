package io.rocecm.transport;

import io.rocecm.api.Route;
import io.rocecm.api.internal.Checks;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.raw.EthernetPort;
import io.rocecm.transport.raw.RawWire;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * RoCEv2 as whole Ethernet frames on one interface and its VLANs. It needs Linux, the optional dependency pcap4j, libpcap
 * and {@code CAP_NET_RAW}. It follows the interface by its name, through changes of MAC, MTU and addresses.
 *
 * <p>A frame that already has an Ethernet header keeps every byte of it, and only gains its link's VLAN tag if it has none.
 */
public final class RawTransport implements Transport {
    private final RawWire wire;

    private RawTransport(RawWire wire) {
        this.wire = wire;
    }

    /** As {@link Builder#open}, with this host's routes. */
    public static RawTransport open(String interfaceName) throws IOException {
        return builder(interfaceName).open();
    }

    /** For an Ethernet interface, or a VLAN on one. */
    public static Builder builder(String interfaceName) {
        return new Builder(interfaceName);
    }

    @Override
    public Loop loop() {
        return wire.loop();
    }

    @Override
    public int sourcePort() {
        return wire.sourcePort();
    }

    @Override
    public void start(Receiver frames) {
        wire.start(frames);
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        return wire.bind(local);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return wire.route(from, peer);
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return wire.vlanPriority(local, trafficClass);
    }

    @Override
    public void send(Frame frame) {
        wire.send(frame);
    }

    @Override
    public void close() {
        wire.close();
    }

    /** Not thread-safe. */
    public static final class Builder {
        private final String interfaceName;
        private HostRouter router = new HostRouter();
        private OptionalInt priority = OptionalInt.empty();

        private Builder(String interfaceName) {
            this.interfaceName = interfaceName;
        }

        /** Addresses, MACs and a VLAN given by hand. The router is kept to this transport's interface. */
        public Builder router(HostRouter value) {
            router = value;
            return this;
        }

        /**
         * The priority in every VLAN tag, 0 to 7; on an untagged link, frames get a tag with id 0. By default it follows from
         * the traffic class through the VLAN interface's {@code egress-qos-map}, as in Linux, and is 0 without one.
         */
        public Builder priority(int value) {
            priority = OptionalInt.of(Checks.inRange("the VLAN priority", value, 0, 7));
            return this;
        }

        /**
         * Opens the interface and starts the transport's threads.
         *
         * @throws IOException with one line that says what to install, grant or correct
         */
        public RawTransport open() throws IOException {
            return open(EthernetPort::openWithPcap, Loop::start);
        }

        RawTransport open(EthernetPort.Opener opener, Supplier<Loop> loop) throws IOException {
            return new RawTransport(RawWire.open(interfaceName, router.inside, priority, opener, loop));
        }
    }
}
