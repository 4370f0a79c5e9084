package io.rocecm.transport.raw;

import io.rocecm.api.Route;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.internal.LinkHeaders;
import io.rocecm.transport.internal.NextHops;
import io.rocecm.transport.route.BoundLinks;
import io.rocecm.transport.route.HostView;
import io.rocecm.transport.route.TableRouter;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts Ethernet headers and VLAN tags on the frames that leave by a port, and picks ours from those that arrive. */
public final class RawWire implements Transport {
    private final Loop loop;
    private final TableRouter router;
    private final PortKeeper port;
    private final OptionalInt priority;
    private final NextHops nextHops;
    private final BoundLinks bound;
    /** The tag that the kernel adds and removes. */
    private OptionalInt kernelsVlan;

    private Receiver receiver = frame -> {};
    private boolean closed;

    private RawWire(
            Loop loop,
            TableRouter router,
            EthernetPort.Opener opener,
            OpenedDevice device,
            EthernetPort first,
            OptionalInt priority) {
        this.loop = loop;
        this.router = router;
        this.priority = priority;
        kernelsVlan = device.vlan();
        port = new PortKeeper(loop, opener, device, first, this::arrived, () -> receiver.sendFailed());
        nextHops = new NextHops(router, loop, this::routed, () -> receiver.sendFailed());
        bound = new BoundLinks(router, loop, new Follower());
    }

    /** Starts the loop only once the port is open. */
    public static RawWire open(
            String interfaceName,
            TableRouter router,
            OptionalInt priority,
            EthernetPort.Opener opener,
            Supplier<Loop> loop)
            throws IOException {
        TableRouter confined = router.on(interfaceName);
        OpenedDevice device = OpenedDevice.of(confined.view())
                .orElseThrow(() ->
                        new IOException(interfaceName + " is not an Ethernet interface; use the UDP transport on it"));
        if (priority.isPresent() && device.vlan().isPresent()) {
            throw new IOException("the kernel writes the tags of " + interfaceName
                    + "; set their priority with: ip link set " + interfaceName + " type vlan egress-qos-map 0:N");
        }
        EthernetPort port = opener.open(device.name(), device.promiscuous());
        return new RawWire(loop.get(), confined, opener, device, port, priority);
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
        port.start();
        bound.watch();
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        return bound.bind(local);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return nextHops.route(from, peer);
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return priority.orElse(router.vlanPriority(local, trafficClass));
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
        Link to = bound.get(frame.ip().destination());
        if (to == null || !isFor(to, ethernet) || !LinkHeaders.isOnVlan(frame.vlans(), ownVlan(to))) {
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
                .filter(header -> bound.all().stream().anyMatch(own -> isFor(own, header)))
                .isPresent();
    }

    private static boolean isFor(Link own, Ethernet header) {
        return header.destination().toLong() == own.mac().bits();
    }

    @Override
    public void send(Frame frame) {
        Link from = bound.get(frame.ip().source());
        Link to = bound.get(frame.ip().destination());
        if (from == null) {
            receiver.sendFailed();
        } else if (frame.ethernet().isPresent()) {
            transmit(from, frame);
        } else if (to != null) {
            transmit(from, LinkHeaders.addressed(frame, from.mac(), to.mac()));
        } else {
            nextHops.send(frame);
        }
    }

    private void routed(Frame packet, Route route) {
        Link from = bound.get(packet.ip().source());
        if (from == null) {
            receiver.sendFailed();
        } else {
            transmit(from, LinkHeaders.addressed(packet, from.mac(), route.nextHopMac()));
        }
    }

    private Frame tagged(Frame frame, Link from) {
        if (!frame.vlans().isEmpty() || (ownVlan(from).isEmpty() && priority.isEmpty()) || !ownsTags(from)) {
            return frame;
        }
        return LinkHeaders.tagged(
                frame,
                ownVlan(from).orElse(0),
                vlanPriority(from.address(), frame.ip().trafficClass()));
    }

    /** The tag that is ours to add and check. */
    private OptionalInt ownVlan(Link link) {
        return link.vlan().equals(kernelsVlan) ? OptionalInt.empty() : link.vlan();
    }

    private boolean ownsTags(Link from) {
        return kernelsVlan.isEmpty() || ownVlan(from).isPresent();
    }

    private void transmit(Link from, Frame untagged) {
        Frame frame = tagged(untagged, from);
        if (bound.get(frame.ip().destination()) != null) {
            // No switch sends a frame back to the port that it came from.
            receiver.sent(frame);
            loop.execute(() -> receiver.received(frame));
        } else if (port.send(frame.toBytes())) {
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
                bound.close();
                port.close();
            }
            done.complete(true);
        });
        loop.await(done);
        loop.close();
    }

    private final class Follower implements BoundLinks.Holder {
        @Override
        public void hostChanged(HostView view) {
            Optional<OpenedDevice> device = OpenedDevice.of(view);
            kernelsVlan = device.map(OpenedDevice::vlan).orElse(kernelsVlan);
            port.follow(device);
        }

        @Override
        public boolean hold(Link link) {
            port.claim(link.address());
            return true;
        }

        @Override
        public void release(InetAddress address) {
            port.unclaim(address);
        }

        @Override
        public void changed(Link link) {
            nextHops.forget(link.address());
            receiver.linkChanged(link);
        }
    }
}
