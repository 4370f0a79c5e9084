package io.rocecm.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Too much on the daemon's socket, the bench's socket and the journal's disk, with the heap that a board of 512 MiB gives. */
@Timeout(300)
class OverloadIT {
    private static final String ROCECM = "export JAVA_OPTS='-Xmx128m -XX:TieredStopAtLevel=1'; rocecm=$1\n";
    private static final String STATUS = "{\"op\":\"status\",\"id\":1}\n";
    private static final int CLIENTS = 120;

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    static Stream<Named<String>> floodsOfTheDaemon() {
        return Stream.of(
                Named.of("requests", STATUS.repeat(10_000)),
                Named.of("short bad lines", " ".repeat(60_000) + "x\n".repeat(60_000)),
                Named.of("wide lines", ("{\"x\":[" + "{},".repeat(20_000) + "{}]}\n").repeat(5)),
                Named.of("a line without end", "x".repeat(1 << 20)));
    }

    @ParameterizedTest
    @MethodSource("floodsOfTheDaemon")
    void theDaemonOutlivesClientsThatFloodItAndNeverRead(String flood) throws IOException {
        Program daemon = start("exec $rocecm serve --socket socket --device none --quiet");
        daemon.awaitLine("serving");
        List<SocketChannel> clients = new ArrayList<>();
        try (SocketChannel bystander = connect()) {
            while (clients.size() < CLIENTS) {
                clients.add(connect());
            }

            clients.stream().map(client -> send(client, flood)).toList().forEach(CompletableFuture::join);

            bystander.write(UTF_8.encode(STATUS));
            assertThat(linesOf(bystander).skip(1).findFirst().orElseThrow()).startsWith("{\"id\":1,\"ok\":true");
            assertThat(daemon.terminate()).isZero();
            assertThat(daemon.errors()).isEmpty();
        } finally {
            for (SocketChannel client : clients) {
                client.close();
            }
        }
    }

    static Stream<Named<String>> floodsOfASimulation() {
        return Stream.of(
                Named.of("a line without end", "frame " + "00".repeat(1 << 20)),
                Named.of("a turn without end", ("frame " + "00".repeat(60_000) + "\n").repeat(1200)));
    }

    @ParameterizedTest
    @MethodSource("floodsOfASimulation")
    void aBenchThatSaysTooMuchIsToldTheLimit(String flood) throws IOException {
        Program listener = simulation();

        try (SocketChannel bench = connect()) {
            send(bench, flood).join();

            assertThat(listener.awaitExit()).isEqualTo(2);
            assertThat(listener.errors()).hasSize(2).last().asString().contains("the limit of");
        }
    }

    @Test
    void aSignalEndsASimulationWhoseBenchHasStoppedReading() throws IOException {
        Program listener = simulation();

        try (SocketChannel bench = connect()) {
            // Each turn draws a line, and all of them are far more than a socket holds.
            send(bench, "time 1\n".repeat(200_000));
            listener.awaitLine("listening");

            assertThat(listener.terminate()).isZero();
        }
    }

    @Test
    void aFullDiskCostsNewConnectionsOnlyUntilThereIsRoom() {
        String script = """
                mkdir disk; mount -t tmpfs -o size=256k tmpfs disk; at=127.0.0.1:7471
                listen() { : >out; $rocecm listen $at --device none --state disk/journal --json >out & listener=$!
                           until grep -q listening out; do kill -0 $listener; sleep 0.05; done; }
                listen
                $rocecm connect $at --hold 1h --from 127.0.0.2 >held & holder=$!
                until grep -q established out; do sleep 0.05; done
                cat /dev/zero >disk/filler || true
                $rocecm bench $at --connections 200 --json || true
                kill -9 $listener; wait $listener || true
                listen; grep adopted out
                rm disk/filler
                $rocecm connect $at --json || $rocecm connect $at --json
                kill $holder; wait $holder; cat held
                kill $listener; wait $listener || echo "ENDED status=$?"
                """;

        Program run = start(script).awaitSuccess();

        assertThat(run.await("summary").number("failed")).isPositive();
        assertThat(run.events("adopted")).anyMatch(event -> event.text("peer").startsWith("127.0.0.2:"));
        assertThat(run.events("established")).hasSize(1);
        assertThat(run.await("ENDED").number("status")).isEqualTo(2);
        assertThat(run.errors()).anyMatch(line -> line.contains("journal cannot be written"));
    }

    private Program start(String script) {
        return lab.isolated(folder, ROCECM + script, Lab.ROCECM);
    }

    private Program simulation() {
        Program listener = start("exec $rocecm listen 192.0.2.1:7471 --via sim:socket");
        listener.awaitLine("waiting");
        return listener;
    }

    private SocketChannel connect() throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(folder.resolve("socket")));
    }

    private static Stream<String> linesOf(SocketChannel socket) {
        return new BufferedReader(Channels.newReader(socket, UTF_8)).lines();
    }

    /** Completes when all has been taken, or the other end has hung up. */
    private static CompletableFuture<Void> send(SocketChannel socket, String text) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        socket.write(ByteBuffer.wrap(text.getBytes(UTF_8)));
                    } catch (IOException hungUp) {
                        // That is one of the right answers.
                    }
                },
                task -> new Thread(task).start());
    }
}
