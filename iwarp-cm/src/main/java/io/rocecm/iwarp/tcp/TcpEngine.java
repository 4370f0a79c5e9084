package io.rocecm.iwarp.tcp;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.EndpointCore;
import io.rocecm.api.internal.HandlerCalls;
import io.rocecm.iwarp.SegmentHandler;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.fsm.MpaSettings;
import io.rocecm.iwarp.socket.Acceptor;
import io.rocecm.iwarp.socket.Sockets;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** An iWARP endpoint. The public methods are those of {@link Endpoint}, and thread-safe. */
public final class TcpEngine implements EndpointCore.Steering {
    final Sockets sockets;
    final Scheduler loop;
    final EndpointCore core;
    final MpaSettings settings;
    final PeerAdmission admission;
    final SendLimits sendLimits;
    final MpaCounters counters = new MpaCounters();
    final @Nullable SegmentHandler segmentHandler;
    /** The two sets are confined to the loop. They keep their order, so that a simulation can be repeated. */
    final Set<TcpListener> listeners = new LinkedHashSet<>();

    final Set<TcpAttempt> running = new LinkedHashSet<>();

    private final int maxPrivateData;

    /** The most private data in a frame, and the most bytes that may wait to be sent on a connection. */
    public record Sizes(int maxPrivateData, long maxUnsent) {}

    public TcpEngine(
            Sockets sockets,
            MpaSettings settings,
            Sizes sizes,
            PeerAdmission admission,
            QueuePairPort device,
            @Nullable Executor callbacks,
            @Nullable SegmentHandler segmentHandler) {
        this.sockets = sockets;
        loop = sockets.loop();
        core = new EndpointCore(loop, device, callbacks, this);
        this.settings = settings;
        this.admission = admission;
        this.segmentHandler = segmentHandler;
        maxPrivateData = sizes.maxPrivateData();
        sendLimits = new SendLimits(sizes.maxUnsent());
    }

    /** Gives the device its loop, on that loop. The future is done when this returns. */
    public CompletableFuture<Void> attach(QueuePairPort port) {
        CompletableFuture<Void> turn = new CompletableFuture<>();
        CompletableFuture<Void> attached = turn.thenRun(() -> port.attach(loop));
        loop.execute(() -> turn.complete(null));
        sockets.await(attached);
        // A task of the loop cannot wait for a later one, but may do the work itself.
        turn.complete(null);
        return attached;
    }

    /** The same for every frame, so that what fits does not depend on the peer. */
    public int privateDataCapacity() {
        return maxPrivateData - (settings.revision() < MpaFrame.ENHANCED_REVISION ? 0 : EnhancedSetup.SIZE);
    }

    public Listener listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException {
        Checks.inRange("backlog", backlog, 1, Integer.MAX_VALUE);
        HandlerCalls calls = new HandlerCalls(core, handler);
        Acceptor acceptor = sockets.listen(ServiceAddress.of(address.host(), port(address)));
        TcpListener listener = new TcpListener(this, acceptor, backlog, calls);
        if (!core.unlessClosed(() -> loop.execute(listener::start))) {
            acceptor.discard();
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
        return core.closeAsync().thenCompose(done -> sockets.closed());
    }

    public void close() {
        sockets.await(shutDown());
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
        sockets.close();
    }
}
