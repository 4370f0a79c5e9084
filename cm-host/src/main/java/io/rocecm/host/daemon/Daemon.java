package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.Fittings;
import io.rocecm.host.HostSurroundings;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.RoceSettings;
import io.rocecm.host.evidence.CaptureFolder;
import io.rocecm.host.evidence.EachFrameOnce;
import io.rocecm.host.socket.ClientSwitchboard;
import io.rocecm.host.socket.SocketFile;
import io.rocecm.transport.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An endpoint as a service on a Unix socket. docs/daemon.md has the protocol. */
public final class Daemon implements Closeable {
    private final DaemonSettings settings;
    private final SocketFile socket;
    private final OwnRefusals refusals = new OwnRefusals();
    private @Nullable Metrics metrics;
    private @Nullable CaptureFolder captures;
    private @Nullable ServedQueuePairs queuePairs;
    private @Nullable HostedEndpoint host;
    private @Nullable ClientHub opened;
    private @Nullable ClientSwitchboard switchboard;

    private Daemon(DaemonSettings settings) throws IOException {
        this.settings = settings;
        // First, so that a second daemon leaves the device and the files of the first alone.
        socket = SocketFile.bind(settings.socket(), settings.socketMode());
    }

    /**
     * Opens the socket and the endpoint. Clients are kept waiting until {@link #start}.
     *
     * @param surroundings must run the callbacks in place, on the loop
     */
    public static Daemon open(DaemonSettings settings, HostSurroundings surroundings, Observer... logs)
            throws IOException {
        Daemon daemon = new Daemon(settings);
        try {
            daemon.assemble(surroundings, logs);
            return daemon;
        } catch (IOException | RuntimeException e) {
            if (daemon.host != null) {
                daemon.host.startFailed();
            }
            daemon.close();
            throw e;
        }
    }

    private void assemble(HostSurroundings surroundings, Observer... logs) throws IOException {
        if (settings.metrics() != null) {
            metrics = new Metrics(settings.metrics());
        }
        if (settings.captureFolder() != null) {
            captures = new CaptureFolder(
                    settings.captureFolder(), settings.captureBytes(), surroundings.clock(), surroundings.operator());
        }
        host = HostedEndpoint.open(settings.endpoint(), surroundings, new Parts());
        List<Observer> observers =
                Stream.concat(Stream.of(logs), Stream.ofNullable(metrics)).toList();
        ClientHub hub = new ClientHub(
                settings, host, requireNonNull(queuePairs), refusals, captures, surroundings.clock(), observers);
        opened = hub;
        refusals.reportTo(hub);
        if (metrics != null) {
            metrics.watch(host, hub.queuePairs);
        }
        takeAddresses();
        switchboard = new ClientSwitchboard(socket, hub.loop, line -> Client.greet(hub, line));
    }

    /** The endpoint keeps an address once it has listened there. Peers are then refused, not ignored, until a client listens. */
    private void takeAddresses() throws IOException {
        if (settings.endpoint().protocol() instanceof RoceSettings roce) {
            for (InetAddress address : roce.route().addresses()) {
                host().endpoint()
                        .listen(ServiceAddress.of(address, 1), ConnectionRequest::reject)
                        .close();
            }
        }
    }

    public void start() {
        host().recording().start();
        ClientHub hub = requireNonNull(opened);
        hub.loop.execute(() -> hub.absentees.takeOver(hub));
        requireNonNull(switchboard).start();
    }

    public HostedEndpoint host() {
        return requireNonNull(host);
    }

    /** Ends what is not to be kept while the clients can still answer their steps, and then hangs up. */
    @Override
    public void close() throws IOException {
        Closeable scrapes = metrics;
        Closeable folder = captures;
        ClientSwitchboard clients = switchboard;
        try (socket;
                scrapes;
                folder;
                clients) {
            if (host != null) {
                host.close();
            }
        }
    }

    private final class Parts implements Fittings {
        @Override
        public QueuePairPort around(QueuePairPort device) {
            queuePairs = new ServedQueuePairs(
                    device, settings.endpoint().protocol() instanceof RoceSettings roce ? roce.qpns() : null);
            return queuePairs;
        }

        @Override
        public Transport around(Transport wire) {
            return (captures == null ? wire : wire.tappedBy(new EachFrameOnce(captures))).tappedBy(refusals);
        }
    }
}
