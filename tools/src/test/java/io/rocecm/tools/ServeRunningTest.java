package io.rocecm.tools;

import static io.rocecm.tools.ServeTest.failureOf;
import static io.rocecm.tools.SocketClient.JSON;
import static io.rocecm.tools.SocketClient.about;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.ServiceAddress;
import io.rocecm.tools.Invocation.Result;
import java.io.IOException;
import java.io.InputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the daemon's operator sees. */
@Timeout(60)
class ServeRunningTest {
    private static final String TIME = "\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}Z ";

    @RegisterExtension
    final Served served = new Served();

    private Result refusedStart(String options) {
        Result result = Invocation.run(served.commandLine(options).split(" "));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).hasLineCount(1);
        return result;
    }

    private String socketMode() throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(served.socket));
    }

    @ParameterizedTest
    @CsvSource({"'',rw-------", "--socket-mode 660,rw-rw----"})
    void theSocketIsPrivateUnlessToldOtherwise(String options, String mode) throws Exception {
        served.start(options);
        assertThat(socketMode()).isEqualTo(mode);
    }

    @Test
    void onlyASocketOnWhichNobodyAnswersIsReplaced() throws Exception {
        Files.writeString(served.socket, "precious");
        assertThat(refusedStart("").err()).contains("is not a socket");
        assertThat(served.socket).hasContent("precious");

        Files.delete(served.socket);
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(served.socket))
                .close();
        assertThat(served.run("status").err()).contains("no daemon answers on " + served.socket);
        served.start("");
        assertThat(refusedStart("").err()).contains("another program answers on it");
        served.client().assertNoEvent();
    }

    @Test
    void statusShowsAllAndDisconnectEndsOne() throws Exception {
        served.start("");
        SocketClient client = served.client();
        client.ok("name", "'name':'camera'");
        client.ok("listen", "'address':'" + served.address + "'");
        long dmaBefore = client.ok("status", "").get("freeDmaBytes").asLong();
        Served.Pair pair = served.establish(client, 7471, "'qpn':9");
        client.ok("connect", "'address':'" + served.host + ":1','from':'" + served.host + "'");
        client.next("rejected");

        JsonNode status = JSON.readTree(served.run("status --json").out().get(0));
        assertThat(status.at("/connections/0/receivePsn")).isEqualTo(pair.ours().get("receivePsn"));
        assertThat(status.get("freeDmaBytes").asLong()).isBetween(dmaBefore - 100_000, dmaBefore - 64 * 512);
        assertThat(String.join("\n", served.run("status").out()))
                .containsPattern("Queue pairs: 25[23] of 254 free\nDMA memory: \\d+ bytes free\n")
                .contains("Listeners: 1\n  " + served.address + ", client camera\n")
                .containsPattern("Connections: 1\n  #1 peer 127.*, QPN 9, its QPN \\d+, client camera")
                .contains("  sent.rep 1\n")
                .containsPattern(TIME + "#2 peer " + served.host
                        + ":1.*\n(    [\\d.]+ s  .*\n)*    [\\d.]+ s  received REJ -> ");
        assertThat(served.client().ok("status", "").get("failures")).isEmpty();

        assertThat(served.run("disconnect 7").status()).isOne();
        assertThat(served.run("disconnect 1").status()).isZero();
        assertThat(pair.theirs().ended().join().reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        client.next("disconnected");
    }

    @Test
    void theLogHasATimeAPeerAndAQpnAlsoForOurOwnRefusals() throws Exception {
        served.start("--address " + served.host + " --mtu 1024");
        assertThat(failureOf(served.call(7471)).reason()).isEqualTo(EndReason.NO_LISTENER);
        SocketClient client = served.listener(7471);
        served.peer.connect(
                ServiceAddress.parse(served.address),
                ConnectionOptions.builder().mtu(1024).build());
        client.ok("accept", about(client.next("request")));
        client.ok("disconnect", about(client.next("established")));
        client.next("disconnected");
        served.call(7471);
        assertThat(client.next("rejected").get("reason").asInt()).isEqualTo(26);

        List<String> log = served.daemon.awaitOutput("(26)").lines();
        assertThat(log.get(0)).matches(TIME + "serving on " + served.socket);
        assertThat(log.subList(1, 6))
                .allMatch(line -> line.matches(TIME + "(#\\d )?peer 127[\\d.]+:[1-9]\\d*, .*QPN \\d+.*"));
        assertThat(log.get(1)).endsWith(served.address + " (8): nothing listens there");
        assertThat(log.get(5)).contains("its MTU of 4096 is above ours of 1024");
    }

    @Test
    void metricsCountConnectionsEndingsDropsAndSetUps() throws Exception {
        served.start("--json --device none --metrics " + served.host + ":19791");
        SocketClient client = served.listener(7471);
        InetAddress host = ServiceAddress.parseHost(served.host);
        try (DatagramSocket socket = new DatagramSocket(0, host)) {
            socket.send(new DatagramPacket(new byte[280], 280, host, 4791));
        }
        served.establish(client, 7471, "");
        served.establish(client, 7471, "").theirs().close();
        client.next("disconnected");

        try (InputStream page =
                URI.create("http://" + served.host + ":19791/metrics").toURL().openStream()) {
            assertThat(new String(page.readAllBytes(), UTF_8).lines())
                    .contains(
                            "rocecm_connections 1.0",
                            "rocecm_endings_total{reason=\"peer-disconnected\"} 1.0",
                            "rocecm_drops_total{cause=\"bad-icrc\"} 1.0",
                            "rocecm_setup_seconds_count 2")
                    .allMatch(line -> line.matches("(# \\w+ )?rocecm_.*"));
        }
        JsonNode last =
                JSON.readTree(served.daemon.awaitOutput("disconnected").lines().get(5));
        assertThat(last.fieldNames()).toIterable().contains("time", "peer", "localQpn", "client", "cause");
    }

    @Test
    void theRingOfFramesIsBoundedAndSurvivesARestartAndATornRecord() throws Exception {
        Path ring = served.folder.resolve("captures/cm.pcap");
        String options = "--device none --capture-size 64K --capture-dir " + ring.getParent();
        served.start(options);
        cycle(served.listener(1), 1, 100);
        assertThat(Invocation.run(("serve --socket " + served.socket + "2 " + options).split(" "))
                        .err())
                .contains("another daemon records in");
        served.daemon.interrupt();
        assertThat(Files.size(ring)).isBetween(30_000L, 65_536L);
        Files.write(ring, new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 99, 0, 0, 0, 99, 0, 0, 0, 1}, APPEND);

        served.start(options);
        cycle(served.listener(2), 2, 1);
        served.daemon.interrupt();
        Result analysis = Invocation.run("analyze", "--json", ring.toString());
        assertThat(analysis.err()).isEmpty();
        assertThat(String.join("\n", analysis.out())).contains("\"port\":1,", "\"port\":2,");
    }

    @Test
    void aConnectionBetweenTwoClientsIsRecordedOnce() throws Exception {
        Path ring = served.folder.resolve("captures/cm.pcap");
        Path pcap = served.folder.resolve("all.pcap");
        served.start("--device none --pcap " + pcap + " --capture-dir " + ring.getParent());
        SocketClient server = served.listener(7471);
        SocketClient client = served.client();
        client.ok("connect", "'address':'" + served.address + "','from':'" + Invocation.freshLoopback() + "'");
        server.ok("accept", about(server.next("request")));
        server.next("established");
        client.ok("disconnect", about(client.next("established")));
        client.next("disconnected");
        served.daemon.interrupt();

        for (Path file : List.of(ring, pcap)) {
            assertThat(Invocation.run("analyze", file.toString()).out())
                    .anyMatch(line -> line.startsWith("5 frames, 1 connection (1 closed), 0 retransmissions."));
        }
    }

    private void cycle(SocketClient client, int port, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            served.establish(client, port, "").theirs().disconnect().join();
            client.next("disconnected");
        }
    }

    @Test
    void aFatalQueuePairLeavesADumpThatRegsExplains() throws Exception {
        FileDevice device = FileDevice.in(served.folder);
        Path folder = Files.createDirectory(served.folder.resolve("captures"));
        Files.writeString(folder.resolve("cm.pcap"), "not a capture");
        served.start(device.options() + " --drain-timeout 1ms --capture-dir " + folder);
        SocketClient client = served.listener(7471);
        served.establish(client, 7471, "'qpn':6");
        device.makeFatal(6);
        assertThat(client.next("disconnected").get("cause").asText()).isEqualTo("queue-pair-failed");
        List<String> log = served.daemon.interrupt().out();

        try (Stream<Path> files = Files.list(folder)) {
            String dump = files.map(Path::toString)
                    .filter(name -> name.endsWith("-qp6.txt"))
                    .findAny()
                    .orElseThrow();
            assertThat(log).anyMatch(line -> line.endsWith("its registers are in " + dump));
            assertThat(Invocation.run("regs", dump).out()).anyMatch(line -> line.startsWith("error fatal-queue-pair"));
        }
        assertThat(folder.resolve("cm.pcap.damaged")).hasContent("not a capture");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void optionsComeFromAFileAndTheCommandLineWins(Charset encoding) throws Exception {
        Path file = served.folder.resolve("rocecm.conf");
        Files.writeString(
                file,
                "\uFEFF# Ours\r\nsocket = /nowhere\r\n\r\n  device\tnone # for now\r\n--qpns=\"4-9\"\r\n"
                        + "socket-mode = 0640\r\njson\r\nquiet = false",
                encoding);
        served.start("--config " + file);

        assertThat(served.daemon.lines().get(0)).startsWith("{\"event\":\"serving\"");
        assertThat(socketMode()).isEqualTo("rw-r-----");
        JsonNode status = served.client().ok("status", "");
        assertThat(status.get("queuePairs").asInt()).isEqualTo(6);
        assertThat(status.has("freeDmaBytes")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            devise = none  | line 2: 'devise' is not an option
            device         | line 2: device needs a value
            device =       | line 2: 'device =' is not NAME
            quiet = yes    | line 2: quiet is true or false
            config = other | line 2: 'config' is not an option
            mtu = big      | --mtu: 'big' is not a whole number
            send-depth = 8 | --send-depth needs an ERNIC
            """)
    void aBadFileOfOptionsIsExplained(String line, String message) throws Exception {
        Path file = Files.writeString(served.folder.resolve("rocecm.conf"), "device none\n" + line);
        assertThat(refusedStart("--config=" + file).err()).contains(message);
        assertThat(served.socket).doesNotExist();
    }

    @Test
    void aFileOfOptionsMustExistAndBeText() throws Exception {
        Path file = served.folder.resolve("rocecm.conf");
        assertThat(refusedStart("--config " + file).err()).contains(file + ": no such file");
        Files.writeString(file, "quiet", UTF_16LE);
        assertThat(refusedStart("--config " + file).err()).contains("is not UTF-8 text");
    }
}
