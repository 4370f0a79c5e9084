package io.rocecm.transport.raw;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.internal.NextHops;
import io.rocecm.transport.route.HostTables.Nic;
import io.rocecm.transport.route.HostView;
import io.rocecm.transport.route.TableRouter;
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

/** Puts Ethernet headers and VLAN tags on the frames that leave by a port, and picks ours from those that arrive. */
public final class RawWire implements Transport {
    private static final int MAC_BYTES = 12;

    private final Loop loop;
    private final TableRouter router;
    private final EthernetPort port;
    /** The interface that the port is on. If it is a VLAN, the kernel adds and removes that tag. */
    private final Nic device;

    private final OptionalInt priority;
    private final NextHops nextHops;
    private final Map<InetAddress, Bound> bound = new HashMap<>();
    private Receiver receiver = frame -> {};
    private boolean closed;

    /** @param vlan the tag that is ours to add and check */
    private record Bound(Link link, OptionalInt vlan) {}

    private RawWire(Loop loop, TableRouter router, EthernetPort port, Nic device, OptionalInt priority) {
        this.loop = loop;
        this.router = router;
        this.port = port;
        this.device = device;
        this.priority = priority;
        nextHops = new NextHops(router, loop, this::routed, () -> receiver.sendFailed());
    }

    /** @param loop started only once the port is open */
    public static RawWire open(
            String interfaceName,
            TableRouter router,
            OptionalInt priority,
            EthernetPort.Opener opener,
            Supplier<Loop> loop)
            throws IOException {
        TableRouter confined = router.on(interfaceName);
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
        return new RawWire(loop.get(), confined, port, device, priority);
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
        List<Link> links = router.links(local);
        for (Link link : links) {
            OptionalInt vlan = link.vlan().equals(device.vlan()) ? OptionalInt.empty() : link.vlan();
            if (!closed && bound.putIfAbsent(link.address(), new Bound(link, vlan)) == null) {
                port.claim(link.address());
            }
        }
        return links;
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return nextHops.route(from, peer);
    }

    @Override
    public int priority(InetAddress local, int trafficClass) {
        return priority.orElse(router.priority(local, trafficClass));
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
        Vlan tag = Vlan.builder()
                .id(from.vlan().orElse(0))
                .priority(priority(from.link().address(), frame.ip().trafficClass()))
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
}
