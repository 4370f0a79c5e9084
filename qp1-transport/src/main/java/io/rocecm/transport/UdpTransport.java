package io.rocecm.transport;

import io.netty.channel.EventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Stages;
import io.rocecm.api.internal.ThreadLoop;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import io.rocecm.transport.route.Addresses;
import io.rocecm.transport.route.BoundLinks;
import io.rocecm.transport.udp.BriefPolling;
import io.rocecm.transport.udp.UdpSocket;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * RoCEv2 through ordinary UDP sockets on port 4791, one for each local address. It needs no privileges and no RDMA
 * hardware, but it does need Linux. The port must be free, so it cannot share an address with Soft-RoCE or a RoCE NIC.
 *
 * <p>With a {@link HostRouter}, it follows addresses and interfaces as they come, go and change.
 */
public final class UdpTransport implements Transport {
    /** Where clients on loopback look for a free address, away from those that people choose for listeners. */
    private static final byte[] FIRST_CLIENT_ADDRESS = {127, 47, 91, 1};

    private static final int CLIENT_ADDRESSES = 4096;
    private static final int MOST_LOOPBACK_PEERS = 4096;

    private final EventLoop netty;
    private final Loop loop;
    private final Router router;
    private final Map<InetAddress, UdpSocket> sockets = new LinkedHashMap<>();
    /** The address from which each loopback peer is reached. */
    private final Map<InetAddress, InetAddress> loopbackSources = new HashMap<>();

    /** Null if the router is not the host's, whose changes are the only ones that are announced. */
    private final @Nullable BoundLinks followed;

    private Receiver receiver = frame -> {};

    private UdpTransport(Router router) {
        this.router = router;
        IoHandlerFactory epoll = EpollIoHandler.newFactory(0, BriefPolling::new);
        netty = new MultiThreadIoEventLoopGroup(1, ThreadLoop.THREADS, epoll).next();
        loop = new NettyLoop(netty);
        followed = router instanceof HostRouter host ? new BoundLinks(host.inside, loop, new Follower()) : null;
    }

    /** As {@link #open(Router)}, with this host's routes. */
    public static UdpTransport open() throws IOException {
        return open(new HostRouter());
    }

    /**
     * Starts the transport's thread. Sockets are opened as the endpoint listens and connects.
     *
     * @throws IOException if epoll is not available
     */
    public static UdpTransport open(Router router) throws IOException {
        if (!Epoll.isAvailable()) {
            Throwable cause = Epoll.unavailabilityCause();
            throw new IOException(
                    "the UDP transport needs Netty's native epoll (Linux on x86_64 or aarch64), which is not available: "
                            + Stages.describe(cause),
                    cause);
        }
        return new UdpTransport(router);
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public int sourcePort() {
        return Udp.ROCE_PORT;
    }

    @Override
    public void start(Receiver frames) {
        receiver = frames;
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        if (followed != null && !local.isLoopbackAddress()) {
            return followed.bind(local).stream().map(this::asOpened).toList();
        }
        UdpSocket known = sockets.get(local);
        if (known != null) {
            return List.of(known.link());
        }
        List<Link> links = new ArrayList<>();
        for (Link link : router.links(local)) {
            try {
                links.add(open(link));
            } catch (UdpSocket.AddressNotReady e) {
                // An IPv6 address is listed before it can be bound, which must not spoil a wildcard.
                if (!local.isAnyLocalAddress()) {
                    throw e;
                }
            }
        }
        return links;
    }

    /** A client's loopback address has the MTU of its peer's interface. */
    private Link asOpened(Link link) {
        UdpSocket socket = sockets.get(link.address());
        return socket != null && link.address().isLoopbackAddress() ? socket.link() : link;
    }

    private Link open(Link link) throws IOException {
        UdpSocket socket = sockets.get(link.address());
        if (socket == null) {
            socket = UdpSocket.open(link, netty, receiver);
            sockets.put(link.address(), socket);
        }
        return socket.link();
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        if (from != null) {
            return router.route(from, peer, loop);
        }
        if (peer.isLoopbackAddress()) {
            return routeWithinHost(peer);
        }
        return router.route(null, peer, loop)
                .thenComposeAsync(
                        route -> route.local().equals(peer)
                                ? routeWithinHost(peer)
                                : CompletableFuture.completedStage(route),
                        loop);
    }

    private CompletionStage<Route> routeWithinHost(InetAddress peer) {
        try {
            InetAddress source = loopbackSources.get(peer);
            if (source == null) {
                source = loopbackSource(peer);
                // The MTU of any other peer's interface may change.
                if (peer.isLoopbackAddress() && loopbackSources.size() < MOST_LOOPBACK_PEERS) {
                    loopbackSources.put(peer, source);
                }
            }
            return router.route(source, peer, loop);
        } catch (IOException e) {
            return CompletableFuture.failedStage(
                    new ConnectionException(EndReason.ADDRESS_UNAVAILABLE, Stages.describe(e)));
        }
    }

    /** Replies always go to port 4791, so on one host the client needs an address of its own. */
    private InetAddress loopbackSource(InetAddress peer) throws IOException {
        // The peer would refuse a path MTU that is too large for the interface that its address is on.
        int mtu = router.links(peer).get(0).interfaceMtu();
        for (UdpSocket socket : sockets.values()) {
            Link own = socket.link();
            if (own.address().isLoopbackAddress()
                    && Addresses.sameFamily(own.address(), peer)
                    && own.interfaceMtu() == mtu) {
                return own.address();
            }
        }
        if (peer instanceof Inet6Address) {
            InetAddress only = ServiceAddress.parseHost("::1");
            if (!only.equals(peer) && tryBind(only, mtu)) {
                return only;
            }
            throw new BindException(
                    "each end needs its own UDP port 4791, and ::1, IPv6's only loopback address, is taken;"
                            + " use 127.0.0.1, or connect from an IPv6 address that the listener does not hold");
        }
        int first = ByteBuffer.wrap(FIRST_CLIENT_ADDRESS).getInt();
        for (int i = 0; i < CLIENT_ADDRESSES; i++) {
            InetAddress candidate = InetAddress.getByAddress(
                    ByteBuffer.allocate(Integer.BYTES).putInt(first + i).array());
            if (!candidate.equals(peer) && !sockets.containsKey(candidate) && tryBind(candidate, mtu)) {
                return candidate;
            }
        }
        throw new BindException("UDP port 4791 is taken on every loopback address; is Soft-RoCE loaded on this host?");
    }

    private boolean tryBind(InetAddress address, int mtu) throws IOException {
        try {
            Link usual = router.links(address).get(0);
            open(new Link(address, usual.mac(), usual.vlan(), mtu));
            return true;
        } catch (UdpSocket.PortTaken e) {
            return false;
        }
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return router.vlanPriority(local, trafficClass);
    }

    @Override
    public void send(Frame frame) {
        UdpSocket socket = sockets.get(frame.source());
        if (socket == null) {
            receiver.sendFailed();
        } else {
            socket.send(frame);
        }
    }

    @Override
    public void close() {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        loop.runOrExecute(() -> {
            if (followed != null) {
                followed.close();
            }
            sockets.values().forEach(UdpSocket::close);
            sockets.clear();
            loopbackSources.clear();
            closed.complete(true);
        });
        loop.await(closed);
        loop.close();
    }

    private final class Follower implements BoundLinks.Holder {
        @Override
        public boolean hold(Link link) throws IOException {
            try {
                open(link);
                return true;
            } catch (UdpSocket.AddressNotReady tentative) {
                return false;
            }
        }

        /** A loopback address may also have been bound by name, or be a client's. */
        @Override
        public void release(InetAddress address) {
            UdpSocket socket = address.isLoopbackAddress() ? null : sockets.remove(address);
            if (socket != null) {
                socket.close();
            }
        }

        @Override
        public void changed(Link link) {
            receiver.linkChanged(asOpened(link));
        }
    }
}
