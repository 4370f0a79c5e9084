package io.rocecm.transport;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.route.Addresses;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An Ethernet segment in memory, for tests and demos. On a {@link SimulatedLoop} it is deterministic; on
 * {@link Loop#start()} it runs by itself. All its hosts share the loop, which the caller closes after their
 * endpoints: a future that is open when the loop closes never completes.
 */
public final class MemoryNetwork {
    private static final int INTERFACE_MTU = 1500;
    private static final long LOCAL_MAC_PREFIX = 0x0200_0000_0000L;

    private final Loop loop;
    private final Map<InetAddress, Port> bound = new HashMap<>();
    private final Queue<Frame> onTheWire = new ArrayDeque<>();
    private final Runnable arrival = this::arrive;
    private volatile Consumer<Frame> wire = this::carry;

    public MemoryNetwork(Loop loop) {
        this.loop = loop;
    }

    /** Plugs in a host with these addresses. Closing the transport alone is pulling its cable. */
    public Transport attach(InetAddress... addresses) {
        return new Port(router(addresses));
    }

    /** The routes of a host with these addresses. Every peer is on the link, and its MAC follows from its address. */
    public Router router(InetAddress... addresses) {
        if (addresses.length == 0) {
            throw new IllegalArgumentException("a host needs at least one address");
        }
        return new OnLink(Arrays.stream(addresses)
                .map(address -> new Link(address, macOf(address), OptionalInt.empty(), INTERFACE_MTU))
                .toList());
    }

    /**
     * Hands every frame that is sent to this consumer, on the loop, instead of delivering it. It may {@link #deliver}
     * the frame now, later, twice, changed or never.
     */
    public void intercept(Consumer<Frame> interceptor) {
        wire = interceptor;
    }

    /** Brings a frame to the host that has bound its destination address, if there is one. */
    public void deliver(Frame frame) {
        loop.execute(() -> receive(frame));
    }

    /** As on a socket, the frames of one turn of the loop arrive together. */
    private void carry(Frame frame) {
        if (onTheWire.isEmpty()) {
            loop.execute(arrival);
        }
        onTheWire.add(frame);
    }

    private void arrive() {
        List<Frame> frames = List.copyOf(onTheWire);
        onTheWire.clear();
        frames.forEach(this::receive);
    }

    private void receive(Frame frame) {
        Port port = bound.get(frame.destination());
        if (port != null) {
            port.receiver.received(frame);
        }
    }

    /** {@code 02:00} and then the last four bytes of the address. */
    public static MacAddress macOf(InetAddress address) {
        byte[] bytes = address.getAddress();
        int tail = ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES);
        return new MacAddress(LOCAL_MAC_PREFIX | Integer.toUnsignedLong(tail));
    }

    /** What was last worked out for an address, since a host mostly talks to the same peer again. */
    private record Last<T>(@Nullable InetAddress from, InetAddress peer, T value) {
        boolean isFor(@Nullable InetAddress source, InetAddress destination) {
            return peer.equals(destination) && Objects.equals(from, source);
        }
    }

    private record Macs(Mac source, Mac destination) {}

    private static final class OnLink implements Router {
        private final List<Link> own;
        private volatile @Nullable Last<CompletionStage<Route>> last;

        OnLink(List<Link> own) {
            this.own = own;
        }

        @Override
        public List<Link> links(InetAddress local) throws IOException {
            return Addresses.matching(local, own);
        }

        @Override
        public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
            Last<CompletionStage<Route>> known = last;
            if (known == null || !known.isFor(from, peer)) {
                known = new Last<>(from, peer, find(from, peer));
                last = known;
            }
            return known.value();
        }

        private CompletionStage<Route> find(@Nullable InetAddress from, InetAddress peer) {
            for (Link link : own) {
                if (from == null ? Addresses.sameFamily(link.address(), peer) : from.equals(link.address())) {
                    return CompletableFuture.completedStage(
                            new Route(link.address(), peer, link.mac(), macOf(peer), link.vlan(), Addresses.HOP_LIMIT));
                }
            }
            return CompletableFuture.failedStage(
                    from == null
                            ? new ConnectionException(
                                    EndReason.NO_ROUTE, "no route to " + ServiceAddress.formatHost(peer))
                            : new ConnectionException(EndReason.ADDRESS_UNAVAILABLE, Addresses.notOurs(from)));
        }
    }

    private final class Port implements Transport {
        private final Router router;
        private Receiver receiver = frame -> {};
        private @Nullable Last<Macs> last;
        private boolean closed;

        Port(Router router) {
            this.router = router;
        }

        @Override
        public Loop loop() {
            return loop;
        }

        @Override
        public void start(Receiver frames) {
            receiver = frames;
        }

        @Override
        public List<Link> bind(InetAddress local) throws IOException {
            List<Link> links = router.links(local);
            for (Link link : links) {
                if (!closed && !equals(bound.computeIfAbsent(link.address(), address -> this))) {
                    throw new BindException(
                            "another host on this network has " + ServiceAddress.formatHost(link.address()));
                }
            }
            return links;
        }

        @Override
        public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
            return router.route(from, peer, loop);
        }

        @Override
        public void send(Frame frame) {
            if (closed) {
                receiver.sendFailed();
                return;
            }
            Frame whole = frame.ethernet().isPresent() ? frame : withEthernet(frame);
            receiver.sent(whole);
            wire.accept(whole);
        }

        @Override
        public void close() {
            loop.runOrExecute(() -> {
                closed = true;
                bound.values().removeIf(this::equals);
            });
        }

        private Frame withEthernet(Frame frame) {
            InetAddress from = frame.source();
            InetAddress peer = frame.destination();
            if (last == null || !last.isFor(from, peer)) {
                last = new Last<>(from, peer, new Macs(mac(from), mac(peer)));
            }
            return frame.withEthernet(last.value().source(), last.value().destination());
        }

        private static Mac mac(InetAddress address) {
            return Mac.of(macOf(address).bits());
        }
    }
}
