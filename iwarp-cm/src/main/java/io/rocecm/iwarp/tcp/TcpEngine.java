package io.rocecm.iwarp.tcp;

import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.EndpointCore;
import io.rocecm.api.internal.HandlerCalls;
import io.rocecm.api.internal.ThreadLoop;
import io.rocecm.iwarp.SegmentHandler;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.fsm.Settings;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** An iWARP endpoint on the kernel's TCP. The public methods are those of {@link Endpoint}, and thread-safe. */
public final class TcpEngine implements EndpointCore.Steering {
    final EventLoop netty;
    final ThreadLoop loop;
    final EndpointCore core;
    final Settings settings;
    final SocketOptions socketOptions;
    final Counters counters = new Counters();
    final @Nullable SegmentHandler segmentHandler;
    /** The two sets are confined to the loop. */
    final Set<TcpListener> listeners = new HashSet<>();

    final Set<TcpAttempt> running = new HashSet<>();

    private final int maxPrivateData;

    /** From any thread. */
    public CompletableFuture<Void> attach(QueuePairPort port) {
        return CompletableFuture.runAsync(() -> port.attach(loop), loop);
    }

    /** Starts the thread. */
    public TcpEngine(
            Settings settings,
            SocketOptions socketOptions,
            int maxPrivateData,
            QueuePairPort device,
            @Nullable Executor callbacks,
            @Nullable SegmentHandler segmentHandler) {
        netty = new MultiThreadIoEventLoopGroup(1, ThreadLoop.THREADS, NioIoHandler.newFactory()).next();
        loop = new ThreadLoop(netty);
        core = new EndpointCore(loop, device, callbacks, this);
        this.settings = settings;
        this.socketOptions = socketOptions;
        this.maxPrivateData = maxPrivateData;
        this.segmentHandler = segmentHandler;
    }

    /** The same for every frame, so that what fits does not depend on the peer. */
    public int privateDataCapacity() {
        return maxPrivateData - (settings.revision() < MpaFrame.ENHANCED_REVISION ? 0 : EnhancedSetup.SIZE);
    }

    public Listener listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException {
        Checks.inRange("backlog", backlog, 1, Integer.MAX_VALUE);
        InetSocketAddress bindTo = new InetSocketAddress(address.host(), port(address));
        TcpListener listener = new TcpListener(this, bindTo, backlog, new HandlerCalls(core, handler));
        if (!core.unlessClosed(() -> loop.execute(listener::start))) {
            listener.discard();
            throw new IllegalStateException("the endpoint is closed");
        }
        return listener;
    }

    public CompletableFuture<Connection> connect(ServiceAddress address, ConnectionOptions options) {
        Checks.fits(options.privateData(), privateDataCapacity(), "an MPA request");
        int port = Checks.inRange("port", port(address), 1, 0xFFFF);
        InetAddress host = address.host();
        if (host.isAnyLocalAddress()) {
            host = ServiceAddress.parseHost(host instanceof Inet4Address ? "127.0.0.1" : "::1");
        }
        ServiceAddress peer = ServiceAddress.of(host, port);
        Checks.canConnect(options.from().orElse(host), peer);
        TcpAttempt client = new TcpAttempt(this);
        return core.launch(client.attempt, () -> client.connect(peer, options));
    }

    private static int port(ServiceAddress address) {
        return address.port()
                .orElseThrow(() -> new IllegalArgumentException(
                        address + " has a service id, which only RoCE knows; iWARP needs a TCP port"));
    }

    public List<Connection> connections() {
        return core.connections();
    }

    public SortedMap<String, Long> counters() {
        return counters.snapshot();
    }

    /** Completes only when every port is free again. */
    public CompletableFuture<Void> shutDown() {
        return core.closeAsync().thenCompose(done -> loop.terminated());
    }

    public void close() {
        loop.await(shutDown());
    }

    @Override
    public void endAll(Ending ending) {
        List.copyOf(listeners).forEach(listener -> listener.stop(ending));
    }

    @Override
    public void stopWaitingForPeers() {
        List.copyOf(running).forEach(attempt -> attempt.wire().machine().stopWaiting());
    }

    @Override
    public void closeTransport() {
        loop.close();
    }
}
