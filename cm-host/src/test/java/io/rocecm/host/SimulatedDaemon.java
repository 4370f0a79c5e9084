package io.rocecm.host;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.host.daemon.Daemon;
import io.rocecm.host.daemon.DaemonSettings;
import io.rocecm.host.daemon.Observer;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For the fuzzers: a daemon, one client and a peer that accepts, on a simulated clock and network. No input can send a packet. */
final class SimulatedDaemon implements AutoCloseable {
    static final ServiceAddress OURS = ServiceAddress.parse("192.0.2.1:7471");
    static final ServiceAddress PEER = ServiceAddress.parse("192.0.2.2:7471");

    final SimulatedLoop loop = new SimulatedLoop();
    final Endpoint peer;
    final SocketChannel client;
    private final Daemon daemon;
    private final ByteBuffer input = ByteBuffer.allocate(1 << 16);
    private final StringBuilder heard = new StringBuilder();

    /** With a journal, the connections are kept at the end. */
    SimulatedDaemon(Path socket, DeviceChoice.Builtin device, @Nullable Path journal) throws IOException {
        MemoryNetwork network = new MemoryNetwork(loop);
        peer = RoceEndpoint.open(network.attach(PEER.host()));
        peer.listen(PEER, ConnectionRequest::accept);
        DaemonSettings settings = new DaemonSettings(
                PlainSettings.of(device, journal == null ? null : new StateSettings(journal, true)),
                socket,
                0b110_000_000,
                null,
                null,
                0,
                Duration.ofMinutes(1),
                ConnectionOptions.defaults(),
                device == DeviceChoice.Builtin.MODEL ? ErnicOptions::builder : null);
        HostSurroundings surroundings = new HostSurroundings(
                (wire, route) -> network.attach(OURS.host()),
                () -> Instant.EPOCH.plusNanos(loop.nanoTime()),
                Runnable::run,
                new DeafOperator(),
                null);
        daemon = Daemon.open(settings, surroundings, new Observer() {});
        daemon.start();
        client = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        client.configureBlocking(false);
    }

    /** Sends a line that is not blank, and gives what the daemon says up to its reply. */
    List<String> ask(String line) throws IOException {
        ByteBuffer request = StandardCharsets.ISO_8859_1.encode(line + "\n");
        List<String> lines = new ArrayList<>();
        while (lines.isEmpty() || lines.get(lines.size() - 1).startsWith("{\"event\"")) {
            client.write(request);
            int end = heard.indexOf("\n");
            if (end >= 0) {
                lines.add(heard.substring(0, end));
                heard.delete(0, end + 1);
            } else if (!listen()) {
                throw new AssertionError("the daemon hung up on " + line);
            }
        }
        loop.runFor(Duration.ofMillis(1));
        return lines;
    }

    /** Returns when the daemon has taken the client for dead. */
    void leave() throws IOException {
        client.shutdownOutput();
        while (listen()) {
            heard.setLength(0);
        }
    }

    /** The socket's thread is real, so this gives it a turn. False once the daemon has hung up. */
    private boolean listen() throws IOException {
        Thread.yield();
        loop.runFor(Duration.ZERO);
        int count = client.read(input.clear());
        heard.append(StandardCharsets.ISO_8859_1.decode(input.flip()));
        return count >= 0;
    }

    @Override
    public void close() throws IOException {
        try (client) {
            daemon.close();
        }
    }
}
