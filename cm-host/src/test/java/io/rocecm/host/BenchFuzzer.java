package io.rocecm.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.sim.Bench;
import io.rocecm.transport.sim.BenchLoop;
import io.rocecm.transport.sim.BenchWire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Jazzer's target: whatever a bench says, an endpoint that listens and connects ends with a reason. An input that starts
 * with a zero is one frame in binary, since few changes to hex are still hex.
 */
public final class BenchFuzzer {
    private static final List<InetAddress> OURS =
            Stream.of("192.0.2.1", "2001:db8::1").map(ServiceAddress::parseHost).toList();
    private static final List<String> PEERS = List.of("192.0.2.50:7471", "[2001:db8::50]:7471");

    private BenchFuzzer() {}

    /** Seeds the corpus with the bench's lines of the sample, and with each of their frames. */
    public static void fuzzerInitialize() throws IOException {
        for (String run : Fuzzing.sample("bench-1.txt").split("\n\\$ ")) {
            List<String> lines = run.lines()
                    .filter(line -> line.startsWith("> ") && !line.startsWith("> value"))
                    .map(line -> line.substring(2))
                    .toList();
            Fuzzing.seed(lines.stream()
                    .collect(Collectors.joining("\n", "time 0\nvalue 0x1F\n", "\n"))
                    .getBytes(ISO_8859_1));
            for (String line : lines) {
                if (line.startsWith("frame ")) {
                    Fuzzing.seed(HexFormat.of().parseHex(line.replace("frame ", "00")));
                }
            }
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        byte[] lines = input.length == 0 || input[0] != 0
                ? input
                : "time 0\nvalue 0\ntime 1\nframe %s\ntime 2\ntime 9000000000\n"
                        .formatted(HexFormat.of().formatHex(input, 1, input.length))
                        .getBytes(ISO_8859_1);
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(Fuzzing.SOCKET);
        Files.deleteIfExists(Fuzzing.SOCKET);
        try (ServerSocketChannel server =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                SocketChannel design = SocketChannel.open(address)) {
            // The socket holds the whole input, and what we say is thrown away.
            design.write(ByteBuffer.wrap(lines));
            design.shutdownOutput().shutdownInput();
            Fuzzing.withoutFaults(() -> serve(server));
        }
    }

    private static void serve(ServerSocketChannel server) throws IOException {
        CompletableFuture<String> ended = new CompletableFuture<>();
        Bench bench = new Bench(ended::complete);
        BenchLoop loop = new BenchLoop(bench);
        bench.accept(server);
        bench.read(0);
        RouteSettings route = new RouteSettings(OURS, null, null, null, null, null, null);
        try (Endpoint endpoint = RoceEndpoint.open(new BenchWire(bench, loop, route.station(), warning -> {}))) {
            endpoint.listen(7471, ConnectionRequest::accept);
            PEERS.forEach(peer -> endpoint.connect(ServiceAddress.parse(peer)));
            loop.await(ended);
        }
        bench.end(0, () -> true);
    }
}
