package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
@SuppressWarnings("FutureReturnValueIgnored")
class ReplayCommandTest {
    private static final Path LINUX = Path.of(System.getProperty("rocecm.root"), "testdata", "linux");

    private record Result(int status, List<String> out, String err) {
        String last() {
            return out.get(out.size() - 1);
        }
    }

    private final Interrupt interrupt = new Interrupt();
    private final String host = ThreadLocalRandom.current()
            .ints(3, 100, 250)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(".", "127.", ""));

    @TempDir
    private Path scratch;

    private static String capture(String name) {
        return LINUX.resolve("roce-" + name + ".pcap").toString();
    }

    private Result replay(String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Rocecm.run(
                new Console(out, err),
                interrupt,
                Stream.concat(Stream.of("replay"), Stream.of(args)).toArray(String[]::new));
        return new Result(
                status, out.toString(StandardCharsets.UTF_8).lines().toList(), err.toString(StandardCharsets.UTF_8));
    }

    @Test
    void theStatusAndTheSummaryTellOfDifferences() {
        Result clean = replay(capture("cmtime-100"), "--as", "client", "--json");
        assertThat(clean.status()).isZero();
        assertThat(clean.last()).startsWith("{\"type\":\"summary\",\"connections\":100,\"differences\":0,");
        Result lossy = replay(capture("lost-rtu"));
        assertThat(lossy.status()).isEqualTo(1);
        assertThat(lossy.out().get(1)).startsWith("  difference, frame 8: ");
        assertThat(lossy.last()).isEqualTo("1 connection, 1 difference");
    }

    @ParameterizedTest
    @CsvSource({
        "accept-ipv4, v3",
        "accept-vlan, v4",
        "nvme-connect, v3",
        "cmtime-100, v1",
        "stale-after-reboot, v3",
        "lost-rep, v3",
        "client-gives-up, v3"
    })
    void tracingRegistersChangesNoResult(String name, String generation) {
        for (String role : List.of("server", "client")) {
            List<String> traced = replay(
                            capture(name), "--as", role, "--json", "--trace-regs", "--generation", generation)
                    .out();
            assertThat(traced).anyMatch(line -> line.contains("\"type\":\"register\""));
            assertThat(traced.stream().filter(line -> !line.contains("\"type\":\"register\"")))
                    .isEqualTo(replay(capture(name), "--as", role, "--json").out());
        }
    }

    /** The values are those that the Linux client reported for its queue pair. */
    @Test
    void theRegistersHoldTheCapturedPeersValues() {
        assertThat(replay(capture("accept-ipv4"), "--as", "client", "--trace-regs", "--json")
                        .out())
                .anyMatch(line -> line.contains("\"SQPSN\"") && line.contains("\"value\":2723306,"))
                .anyMatch(line -> line.contains("\"DESTQPCONF\"") && line.contains("\"value\":18,"));
    }

    @Test
    void ourOwnRecordingReplaysClean() {
        String recording = scratch.resolve("ours.pcap").toString();
        assertThat(replay(capture("nvme-connect"), "--pcap", recording).status())
                .isZero();
        assertThat(replay(recording).last()).isEqualTo("2 connections, 0 differences");
    }

    @Test
    void theInputIsNeverOverwritten() throws IOException {
        Path input = Files.copy(Path.of(capture("rping")), scratch.resolve("in.pcap"));
        for (Path alias : List.of(
                input,
                Files.createSymbolicLink(scratch.resolve("soft"), input),
                Files.createLink(scratch.resolve("hard"), input))) {
            assertThat(replay(input.toString(), "--pcap", alias.toString()).err())
                    .contains("would overwrite");
            assertThat(replay(input.toString(), "--pcap", alias.toString(), "--to", host)
                            .status())
                    .isEqualTo(2);
        }
        Path notes = Files.writeString(scratch.resolve("notes"), "no capture");
        assertThat(replay(notes.toString(), "--pcap", input.toString()).status())
                .isEqualTo(2);
        // Like a pipe, a device does not tell where its bytes come from.
        assertThat(replay("/dev/null", "--pcap", input.toString()).err()).contains("remove it first");
        assertThat(input).hasSameBinaryContentAs(Path.of(capture("rping")));
    }

    @Test
    void contradictionsAreRefused() {
        assertThat(replay(capture("rping"), "--at-once").err()).contains("need --to");
        assertThat(replay(capture("rping"), "--to", host, "--as", "server").err())
                .contains("cannot go with");
        assertThat(replay(capture("rping"), "--to", host, "--count", "0").err()).contains("1 to 100000, not 0");
        assertThat(replay(capture("rping"), "--to", host, "--from", "::1").err())
                .contains("one is IPv4 and one IPv6");
    }

    @Test
    void livePlaysEveryClientAgainstAListener() throws IOException {
        try (Endpoint server = RoceEndpoint.open(UdpTransport.open())) {
            server.listen(ServiceAddress.parse(host + ":7479"), ConnectionRequest::accept);
            Result all = replay(capture("cmtime-100"), "--to", host, "--at-once");
            assertThat(all.last()).isEqualTo("100 connections, 0 differences");
            assertThat(all.status()).isZero();
            assertThat(replay(capture("accept-ipv6"), "--to", host + ":7479", "--trace-regs")
                            .out())
                    .anyMatch(line -> line.contains("SQPSN"))
                    .anyMatch(line -> line.contains("established"));
            Result refused = replay(capture("rping"), "--to", host);
            assertThat(refused.out().get(1)).contains("failed where the captured one did not", "nothing listens");
            assertThat(refused.status()).isEqualTo(1);
            assertThat(replay(capture("rping"), "--to", host, "--from", host).status())
                    .isEqualTo(2);
        }
    }

    @Test
    void aSignalEndsTheLiveConnections() throws IOException {
        try (Endpoint server = RoceEndpoint.open(UdpTransport.open())) {
            CompletableFuture<Ending> ended = new CompletableFuture<>();
            server.listen(ServiceAddress.parse(host + ":7483"), request -> {
                request.ended().thenAccept(ended::complete);
                request.accept().thenRun(interrupt::raise);
            });
            Result result = replay(capture("lost-rtu"), "--to", host);
            assertThat(result.out().get(0)).endsWith("the endpoint was closed; we sent REQ, RTU, DREQ");
            assertThat(result.status()).isEqualTo(1);
            assertThat(ended.join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        }
    }
}
