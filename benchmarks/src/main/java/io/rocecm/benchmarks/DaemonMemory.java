package io.rocecm.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The most that {@code serve} has had resident, while one client with steps holds every queue pair of the model. */
final class DaemonMemory {
    private static final int FULL_DEVICE = 254;

    private DaemonMemory() {}

    static void holdingAFullDevice(Report report, Size size) throws IOException, InterruptedException {
        // The first run may build something.
        Child.start(Child.ROCECM, "--version").finish();
        report.check("`serve` holding 254 connections, resident", new Amount(peak(false), "MB"), Target.atMost(80));
        report.note("The same with `--metrics` and `--capture-dir`", new Amount(peak(true), "MB"));
    }

    private static double peak(boolean watched) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("rocecm-");
        Path socket = folder.resolve("socket");
        ServiceAddress address = Loopback.pick();
        List<Object> command = new ArrayList<>(List.of(Child.ROCECM, "serve", "--socket", socket));
        if (watched) {
            command.addAll(List.of("--metrics", address, "--capture-dir", folder));
        }
        try (Child daemon = Child.start(command.toArray());
                Endpoint peer = RoceEndpoint.open(UdpTransport.open())) {
            daemon.await("serving");
            try (SocketChannel client = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
                fill(client, peer, address);
                if (watched) {
                    URI.create("http://" + address + "/metrics")
                            .toURL()
                            .openStream()
                            .close();
                }
                Thread.sleep(2000);
                return daemon.peakMegabytes();
            }
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private static void fill(SocketChannel client, Endpoint peer, ServiceAddress address) throws IOException {
        BufferedReader lines = new BufferedReader(Channels.newReader(client, UTF_8));
        ask(client, "listen", "\"address\":\"" + address + "\"");
        lines.readLine();
        lines.readLine();
        List<CompletableFuture<Connection>> attempts =
                Stream.generate(() -> peer.connect(address)).limit(FULL_DEVICE).toList();
        for (int established = 0; established < FULL_DEVICE; ) {
            String line = Objects.requireNonNull(lines.readLine(), "the daemon has hung up");
            String connection = line.replaceFirst(".*(\"connection\":\\d+).*", "$1");
            if (line.contains("\"request\"")) {
                ask(client, "accept", connection + ",\"steps\":true");
            } else if (line.contains("\"prepare\"")) {
                ask(client, "prepared", connection);
            } else if (line.contains("\"established\"")) {
                established++;
            } else if (!line.contains("\"ok\":true")) {
                throw new IOException("the daemon says " + line);
            }
        }
        attempts.forEach(CompletableFuture::join);
    }

    private static void ask(SocketChannel client, String op, String fields) throws IOException {
        client.write(UTF_8.encode("{\"op\":\"" + op + "\",\"id\":1," + fields + "}\n"));
    }
}
