package io.rocecm.iwarp.tcp;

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
public final class TcpEngine extends EndpointCore {
    final NioLoop loop;
    final Settings settings;
    final SocketOptions socketOptions;
    final Counters counters = new Counters();
    final @Nullable SegmentHandler segmentHandler;
    /** The two sets are confined to the loop. */
    final Set<TcpListener> listeners = new HashSet<>();

    final Set<TcpAttempt> running = new HashSet<>();

    private final int maxPrivateData;

    /** Starts the thread. */
    public static TcpEngine open(
            Settings settings,
            SocketOptions socketOptions,
            int maxPrivateData,
            QueuePairPort device,
            Executor callbacks,
            @Nullable SegmentHandler segmentHandler) {
        return new TcpEngine(new NioLoop(), settings, socketOptions, maxPrivateData, device, callbacks, segmentHandler);
    }

    /** From any thread. */
    public CompletableFuture<Void> attach(QueuePairPort port) {
        return CompletableFuture.runAsync(() -> port.attach(loop), loop);
    }

    private TcpEngine(
            NioLoop loop,
            Settings settings,
            SocketOptions socketOptions,
            int maxPrivateData,
            QueuePairPort device,
            Executor callbacks,
            @Nullable SegmentHandler segmentHandler) {
        super(loop, device, callbacks);
        this.loop = loop;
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
        TcpListener listener = new TcpListener(this, bindTo, backlog, new HandlerCalls(this, handler));
        if (!unlessClosed(() -> loop.execute(listener::start))) {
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
        TcpAttempt attempt = new TcpAttempt(this);
        return launch(attempt, () -> attempt.connect(peer, options));
    }

    private static int port(ServiceAddress address) {
        return address.port()
                .orElseThrow(() -> new IllegalArgumentException(
                        address + " has a service id, which only RoCE knows; iWARP needs a TCP port"));
    }

    public SortedMap<String, Long> counters() {
        return counters.snapshot();
    }

    /** Completes later than {@link #closeAsync}: only when every port is free again. */
    public CompletableFuture<Void> shutDown() {
        return closeAsync().thenCompose(done -> loop.terminated);
    }

    public void close() {
        loop.await(shutDown());
    }

    @Override
    protected void endAll(Ending ending) {
        List.copyOf(listeners).forEach(listener -> listener.stop(ending));
    }

    @Override
    protected void forgetAll() {
        List.copyOf(running).forEach(attempt -> attempt.wire().machine().stopWaiting());
    }

    @Override
    protected void closeTransport() {
        loop.close();
    }
}
