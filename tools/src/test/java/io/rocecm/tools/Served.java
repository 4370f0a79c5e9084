package io.rocecm.tools;

import static io.rocecm.tools.SocketClient.about;

import com.fasterxml.jackson.databind.JsonNode;
import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A daemon on a loopback address of its own, its clients, and a peer. */
final class Served implements BeforeEachCallback, AfterEachCallback {
    final String host = Invocation.freshLoopback();
    final String address = host + ":7471";
    Path folder;
    Path socket;
    Endpoint peer;
    Invocation daemon;
    private final List<SocketClient> clients = new ArrayList<>();

    /** A connection as both ends see it. */
    record Pair(JsonNode ours, Connection theirs) {}

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        folder = Files.createTempDirectory("served");
        socket = folder.resolve("cm.sock");
        peer = RoceEndpoint.open(UdpTransport.open());
    }

    String commandLine(String options) {
        return ("serve --socket " + socket + " " + options).strip();
    }

    Invocation start(String options) throws InterruptedException {
        daemon = Invocation.start(commandLine(options).split(" ")).awaitOutput("serving");
        return daemon;
    }

    SocketClient client() throws IOException {
        SocketClient client = new SocketClient(socket);
        clients.add(client);
        return client;
    }

    SocketClient listener(int port) throws IOException {
        SocketClient client = client();
        client.ok("listen", "'address':'" + host + ":" + port + "'");
        return client;
    }

    CompletableFuture<Connection> call(int port) {
        return peer.connect(ServiceAddress.parse(host + ":" + port));
    }

    /** The peer connects, and the client accepts on these terms. */
    Pair establish(SocketClient client, int port, String terms) throws IOException {
        CompletableFuture<Connection> theirs = call(port);
        client.ok("accept", about(client.next("request")) + (terms.isEmpty() ? "" : ",") + terms);
        if (terms.contains("'steps':true")) {
            client.step("prepare", "prepared");
        }
        return new Pair(client.next("established"), theirs.join());
    }

    /** Runs {@code status} or {@code disconnect}. */
    Invocation.Result run(String command) {
        return Invocation.run((command + " --socket " + socket).split(" "));
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        for (SocketClient client : clients) {
            client.close();
        }
        if (daemon != null) {
            daemon.interrupt();
        }
        peer.close();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
