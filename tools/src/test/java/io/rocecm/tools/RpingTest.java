package io.rocecm.tools;

import static io.rocecm.tools.Invocation.freshLoopback;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.tools.Invocation.Result;
import io.rocecm.tools.cli.Exit;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command against itself, over UDP on loopback. */
class RpingTest {
    private final String host = freshLoopback();

    @Test
    void printsWhatTheStockToolPrints() throws InterruptedException {
        Invocation server = serve("-v");
        Result client = ping("-vV -C 2").result();

        String second = "ping data: rdma-ping-1: BCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrs";
        assertThat(client.out()).hasSize(4).contains(second).endsWith("#1 disconnected");
        assertThat(server.result().out()).contains("server " + second);
        assertThat(client.status() + server.result().status()).isZero();
        assertThat(client.err() + server.result().err()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-S 65472",
                "-S 65535 --any-length --mtu 256",
                "-S 26 --generation v1 --via qp1",
                "-S 3072 --generation v4 --via qp1 --interrupts --send-depth 2 --receive-depth 2"
            })
    void movesDataThatTheAnalyserFindsSound(String options, @TempDir Path scratch) throws InterruptedException {
        String pcap = scratch.resolve("rping.pcap").toString();
        Invocation server = serve(options + " --json");
        Result client = ping(options + " -V -C 3 --json --pcap " + pcap).result();

        for (Result end : new Result[] {client, server.result()}) {
            assertThat(end.status()).as(end.err()).isZero();
            assertThat(end.out())
                    .map(line -> line.split("\"")[3])
                    .endsWith("established", "ping", "ping", "ping", "disconnected", "totals");
        }
        Result analysis = Invocation.run("analyze", pcap, "--check");
        assertThat(analysis.status()).as(analysis.out().toString()).isZero();
    }

    @Test
    void aSignalEndsAnEndlessRunCleanly() throws InterruptedException {
        Invocation server = serve("");
        assertThat(ping("-v").awaitOutput("rdma-ping-3:").interrupt().status()).isZero();
        assertThat(server.result().status()).isZero();
        assertThat(serve("").interrupt().status()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"-S 64, -S 128, the client offers 128 bytes", "'', -S 100 --any-length, takes only multiples of 64"})
    void aPingThatTheServerCannotTakeFailsBothEnds(String ofServer, String ofClient, String why)
            throws InterruptedException {
        Invocation server = serve(ofServer);
        assertThat(ping(ofClient).result().status()).isOne();
        assertThat(server.result().status()).isOne();
        assertThat(server.result().err()).contains(why);
    }

    @ParameterizedTest
    @CsvSource({"2, data mismatch at byte 0", "1, no answer within"})
    void aServerThatMovesNoDataIsFoundOut(int answers, String why) throws Exception {
        ErnicModel model = ErnicModel.create(Generation.V3);
        Ernic device = Ernic.builder(model.registers()).dma(model.dma()).open();
        try (Endpoint idler = RoceEndpoint.builder(model.share(UdpTransport.open()))
                .device(device)
                .open()) {
            CompletableFuture<Connection> accepted = new CompletableFuture<>();
            idler.listen(
                    ServiceAddress.parse(host + ":7174"),
                    request -> accepted.complete(request.accept().get()));
            Invocation client = ping("-V -C 1 --timeout " + (answers == 1 ? "3s" : "1m"));
            DataPath data = DataPath.of(accepted.get());
            for (int i = 0; i < answers; i++) {
                data.receive().get();
                data.send(new byte[16]).get();
            }
            assertThat(client.result().status()).isOne();
            assertThat(client.result().err()).contains("ping 0 failed: " + why);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "-V, either -s or -c",
        "-s -c, either -s or -c",
        "-c, give -a",
        "-s -S 25, 26 to 65535",
        "-s -S 100, multiples of 64",
        "-s -C -1, 0 or more",
        "-s --via iwarp, cannot go with --via iwarp",
        "-s --device none, --device none",
        "-s --device /nonexistent, --dma"
    })
    void badUsageIsOneLine(String options, String why) {
        Result result = Invocation.run(("rping " + options).split(" "));
        assertThat(result.status()).isEqualTo(Exit.UNUSABLE);
        assertThat(result.err()).hasLineCount(1).contains(why);
    }

    private Invocation serve(String options) throws InterruptedException {
        return Invocation.start(("rping -s -a " + host + " " + options).split(" +"))
                .awaitOutput("listening");
    }

    private Invocation ping(String options) {
        return Invocation.start(("rping -c -a " + host + " -I " + freshLoopback() + " " + options).split(" +"));
    }
}
