package io.rocecm.transport;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.internal.Checks;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.transport.HostTables.Nic;
import io.rocecm.transport.internal.NextHops;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * RoCEv2 as whole Ethernet frames on one interface and its VLANs. It needs Linux, the optional dependency pcap4j, libpcap
 * and {@code CAP_NET_RAW}.
 *
 * <p>A frame that already has an Ethernet header keeps every byte of it, and only gains its link's VLAN tag if it has none.
 */
public final class RawTransport implements Transport {
    private static final int MAC_BYTES = 12;
    /** Linux's packet priority, by bits 4 and 3 of the traffic class. */
    private static final int[] LINUX_PRIORITY = {0, 2, 6, 4};

    private final Loop loop;
    private final HostRouter router;
    private final EthernetPort port;
    /** The interface that the port is on. If it is a VLAN, the kernel adds and removes that tag. */
    private final Nic device;

    private final OptionalInt priority;
    private final NextHops nextHops;
    private final Map<InetAddress, Bound> bound = new HashMap<>();
    private Receiver receiver = frame -> {};
    private boolean closed;

    /** @param vlan the tag that is ours to add and check */
    private record Bound(Link link, OptionalInt vlan, Map<Integer, Integer> egressPriorities) {}

    private RawTransport(Loop loop, HostRouter router, EthernetPort port, Nic device, OptionalInt priority) {
        this.loop = loop;
        this.router = router;
        this.port = port;
        this.device = device;
        this.priority = priority;
        nextHops = new NextHops(router, loop, this::routed, () -> receiver.sendFailed());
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
        return loop;
    }

    /** Not the range's first port, which tcpdump takes for another protocol's. */
    @Override
    public int sourcePort() {
        return Udp.FIRST_SOURCE_PORT + 1;
    }

    @Override
    public void start(Receiver frames) {
        receiver = frames;
        port.start(loop, this::arrived, frames::sendFailed);
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        Bound known = bound.get(local);
        if (known != null) {
            return List.of(known.link());
        }
        HostView view = router.view();
        List<Link> links = view.links(local);
        for (Link link : links) {
            OptionalInt vlan = link.vlan().equals(device.vlan()) ? OptionalInt.empty() : link.vlan();
            if (!closed
                    && bound.putIfAbsent(link.address(), new Bound(link, vlan, view.egressPriorities(vlan))) == null) {
                port.claim(link.address());
            }
        }
        return links;
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return nextHops.route(from, peer);
    }

    private void arrived(byte[] bytes) {
        Decoded<Frame> decoded = Frame.decodeEthernet(bytes);
        if (decoded instanceof Decoded.Failure<Frame> failure) {
            if (failure.error().reason() != DecodeError.Reason.NOT_ROCE && isForOurMac(bytes)) {
                receiver.undecodable(failure.error());
            }
            return;
        }
        Frame frame = decoded.orElseThrow();
        Ethernet ethernet = frame.ethernet().orElseThrow();
        Bound to = bound.get(frame.ip().destination());
        if (to == null || !isFor(to, ethernet) || !isOnVlan(frame.vlans(), to.vlan())) {
            return;
        }
        if (frame.hasValidIcrc()) {
            nextHops.heard(frame);
        }
        receiver.received(frame);
    }

    private boolean isForOurMac(byte[] bytes) {
        return Ethernet.decode(bytes, 0)
                .toOptional()
                .filter(header -> bound.values().stream().anyMatch(own -> isFor(own, header)))
                .isPresent();
    }

    private static boolean isFor(Bound own, Ethernet header) {
        return header.destination().toLong() == own.link().mac().bits();
    }

    /** A tag with id 0 carries only a priority. */
    private static boolean isOnVlan(List<Vlan> tags, OptionalInt vlan) {
        return tags.size() <= 1 && (tags.isEmpty() ? 0 : tags.get(0).id()) == vlan.orElse(0);
    }

    @Override
    public void send(Frame frame) {
        Bound from = bound.get(frame.ip().source());
        InetAddress peer = frame.ip().destination();
        if (from == null) {
            receiver.sendFailed();
        } else if (frame.ethernet().isPresent()) {
            transmit(from, frame);
        } else if (bound.containsKey(peer)) {
            transmit(from, addressed(frame, from, bound.get(peer).link().mac()));
        } else {
            nextHops.send(frame);
        }
    }

    private void routed(Frame packet, Route route) {
        Bound from = bound.get(packet.ip().source());
        if (from == null) {
            receiver.sendFailed();
        } else {
            transmit(from, addressed(packet, from, route.nextHopMac()));
        }
    }

    private static Frame addressed(Frame packet, Bound from, MacAddress nextHop) {
        Ethernet header = Ethernet.builder()
                .source(Mac.of(from.link().mac().bits()))
                .destination(Mac.of(nextHop.bits()))
                .etherType(packet.ip().version() == 4 ? Ethernet.TYPE_IPV4 : Ethernet.TYPE_IPV6)
                .build();
        return splice(packet, 0, header.toBytes());
    }

    private Frame tagged(Frame frame, Bound from) {
        if (!frame.vlans().isEmpty() || (from.vlan().isEmpty() && priority.isEmpty()) || !ownsTags(from)) {
            return frame;
        }
        int linuxPriority = LINUX_PRIORITY[frame.ip().trafficClass() >> 3 & 3];
        Vlan tag = Vlan.builder()
                .id(from.vlan().orElse(0))
                .priority(priority.orElse(from.egressPriorities().getOrDefault(linuxPriority, 0)))
                .build();
        return splice(
                frame,
                MAC_BYTES,
                ByteBuffer.allocate(Vlan.SIZE)
                        .putShort((short) Ethernet.TYPE_VLAN)
                        .put(tag.toBytes(), 0, 2)
                        .array());
    }

    private boolean ownsTags(Bound from) {
        return device.vlan().isEmpty() || from.vlan().isPresent();
    }

    /** Building the frame anew would repair checksums that a test has made wrong on purpose. */
    private static Frame splice(Frame frame, int offset, byte[] inserted) {
        byte[] old = frame.toBytes();
        ByteBuffer whole = ByteBuffer.allocate(old.length + inserted.length);
        whole.put(old, 0, offset).put(inserted).put(old, offset, old.length - offset);
        return Frame.decodeEthernet(whole.array()).orElseThrow();
    }

    private void transmit(Bound from, Frame untagged) {
        Frame frame = tagged(untagged, from);
        if (bound.containsKey(frame.ip().destination())) {
            // No switch sends a frame back to the port that it came from.
            receiver.sent(frame);
            loop.execute(() -> receiver.received(frame));
        } else if (!closed && port.send(frame.toBytes())) {
            receiver.sent(frame);
        } else {
            receiver.sendFailed();
        }
    }

    @Override
    public void close() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        loop.runOrExecute(() -> {
            if (!closed) {
                closed = true;
                bound.clear();
                port.close();
            }
            done.complete(true);
        });
        loop.await(done);
        loop.close();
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
            return open(Builder::openWithPcap, Loop::start);
        }

        RawTransport open(EthernetPort.Opener opener, Supplier<Loop> loop) throws IOException {
            HostRouter confined = router.on(interfaceName);
            HostView view = confined.view();
            Nic named = view.byName(interfaceName);
            if (named.mac().equals(MacAddress.ZERO)) {
                throw new IOException(interfaceName + " is not an Ethernet interface; use the UDP transport on it");
            }
            // Only on the parent can we choose the priority of each frame.
            Nic device = view.parentOf(named).orElse(named);
            if (priority.isPresent() && device.tag().isPresent()) {
                throw new IOException("the kernel writes the tags of " + interfaceName
                        + "; set their priority with: ip link set " + interfaceName + " type vlan egress-qos-map 0:N");
            }
            EthernetPort port = opener.open(device.name(), view.usesOtherMacsThan(device));
            return new RawTransport(loop.get(), confined, port, device, priority);
        }

        private static EthernetPort openWithPcap(String name, boolean promiscuous) throws IOException {
            try {
                return PcapPort.open(name, promiscuous);
            } catch (NoClassDefFoundError e) {
                throw new IOException("raw Ethernet needs the optional dependency org.pcap4j:pcap4j-core; add it", e);
            }
        }
    }
}
