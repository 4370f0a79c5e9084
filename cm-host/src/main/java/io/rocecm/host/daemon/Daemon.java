package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.Fittings;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.RoceSettings;
import io.rocecm.host.Surroundings;
import io.rocecm.host.socket.SocketFile;
import io.rocecm.host.socket.Switchboard;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An endpoint as a service on a Unix socket. docs/daemon.md has the protocol. */
public final class Daemon implements AutoCloseable {
    private final DaemonSettings settings;
    private final SocketFile socket;
    private @Nullable QueuePairs queuePairs;
    private @Nullable HostedEndpoint host;
    private @Nullable Switchboard switchboard;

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
    public static Daemon open(DaemonSettings settings, Surroundings surroundings, Observer log) throws IOException {
        Daemon daemon = new Daemon(settings);
        try {
            daemon.assemble(surroundings, log);
            return daemon;
        } catch (IOException | RuntimeException e) {
            if (daemon.host != null) {
                daemon.host.recording().spare();
            }
            daemon.close();
            throw e;
        }
    }

    private void assemble(Surroundings surroundings, Observer log) throws IOException {
        host = HostedEndpoint.open(settings.endpoint(), surroundings, new Parts());
        Hub hub = new Hub(settings, host, requireNonNull(queuePairs), surroundings.clock(), List.of(log));
        if (settings.endpoint().protocol() instanceof RoceSettings roce) {
            for (InetAddress address : roce.route().addresses()) {
                // The endpoint keeps the address, so peers are refused, and not ignored, until a client listens.
                hub.endpoint
                        .listen(ServiceAddress.of(address, 1), ConnectionRequest::reject)
                        .close();
            }
        }
        switchboard = new Switchboard(socket, hub.loop, line -> Client.greet(hub, line));
    }

    public void start() {
        host().recording().start();
        requireNonNull(switchboard).start();
    }

    public HostedEndpoint host() {
        return requireNonNull(host);
    }

    /** Disconnects every peer while the clients can still answer their steps, and then hangs up. */
    @Override
    public void close() throws IOException {
        Switchboard clients = switchboard;
        try (socket;
                clients) {
            if (host != null) {
                host.close();
            }
        }
    }

    private final class Parts implements Fittings {
        @Override
        public QueuePairPort around(QueuePairPort device) {
            queuePairs = new QueuePairs(
                    device, settings.endpoint().protocol() instanceof RoceSettings roce ? roce.qpns() : null);
            return queuePairs;
        }
    }
}
