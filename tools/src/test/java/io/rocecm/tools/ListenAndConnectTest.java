package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ServiceAddress;
import io.rocecm.tools.Invocation.Result;
import io.rocecm.tools.options.Values;
import java.lang.management.ManagementFactory;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListenAndConnectTest {
    private final String address = Invocation.freshLoopback() + ":7471";

    @TempDir
    private Path scratch;

    @Test
    void bothEndsReportTheSameConnection() throws Exception {
        Invocation listener = listen("--count", "1", "--data", "CA:FE", "--json", "--max-reads-in", "3");
        Result client = run("connect", address, "--data", "0x6869", "--json", "--mtu", "512");
        Result server = listener.result();

        assertThat(List.of(client.status(), server.status())).containsOnly(0);
        assertThat(values(server, "event")).containsExactly("listening", "request", "established", "disconnected");
        assertThat(values(client, "event")).containsExactly("established", "disconnected");
        assertThat(values(server, "privateData")).containsExactly("6869" + "00".repeat(54));
        assertThat(values(client, "privateData")).containsExactly("cafe" + "00".repeat(194));
        assertThat(values(client, "sendPsn")).hasSize(1).isEqualTo(values(server, "receivePsn"));
        assertThat(values(client, "maxReadsOut")).containsExactly("3");
        assertThat(values(server, "mtu")).containsExactly("512");
        assertThat(client.err() + server.err()).isEmpty();
    }

    @Test
    void theTraceEnablesLastAndTheCaptureHasTheFiveMessages() throws Exception {
        Invocation listener = listen("--count", "1", "--quiet");
        String pcap = scratch.resolve("with space.pcap").toString();
        Result client = run("connect", address, "--trace-regs", "--pcap", pcap, "--qpns", "5-6");

        assertThat(client.out().stream().takeWhile(line -> !line.contains("established")))
                .anyMatch(line -> line.matches("QP 5 +DESTQPCONF .* qpn=2"))
                .last()
                .asString()
                .matches("QP 5 +QPCONF .* enable .*");
        assertThat(run("decode", pcap).out())
                .extracting(line -> line.replaceAll(".*#1  (\\w+).*", "$1"))
                .containsExactly("REQ", "REP", "RTU", "DREQ", "DREP");
        assertThat(listener.result().out()).containsExactly("listening on " + address, "1 established, 0 failed");
    }

    @Test
    void rejectionsHaveStatus1AndReadLikeAdvice() throws Exception {
        Invocation listener = listen("--reject", "--data", "0bad", "--mtu", "1024", "--json");
        Result wrongPort = run("connect", address.replace(":7471", ":1"));
        Result tooLarge = run("connect", address);
        Result refused = run("connect", address, "--mtu", "1024", "--json");
        Result server = listener.interrupt();

        assertThat(List.of(wrongPort.status(), tooLarge.status(), refused.status(), server.status()))
                .containsExactly(1, 1, 1, 0);
        assertThat(wrongPort.out())
                .containsExactly("#1 rejected (8): nothing listens on " + address.replace(":7471", ":1"));
        assertThat(tooLarge.out()).singleElement().asString().contains("(26)", "4096", "1024");
        assertThat(values(refused, "privateData")).containsExactly("0bad" + "00".repeat(146));
        assertThat(values(server, "reason")).containsExactly("26", "28");
    }

    @Test
    void silenceIsUnreachable() {
        Result result = run("connect", address, "--timeout", "50ms", "--json");
        assertThat(result.status()).isOne();
        assertThat(values(result, "event")).containsExactly("unreachable");
    }

    @Test
    void aSignalDisconnectsThePeer() throws Exception {
        Invocation listener = listen("--json");
        Invocation client = Invocation.start("connect", address, "--hold", "1h", "--json");
        Result server = listener.awaitOutput("established").interrupt();
        assertThat(values(server, "cause")).containsExactly("endpoint-closed");
        assertThat(values(client.result(), "cause")).containsExactly("peer-disconnected");
        assertThat(client.result().status()).isZero();
    }

    @Test
    void aRequestThatIsWithdrawnDuringTheDelayEndsAtOnce() throws Exception {
        Invocation listener = listen("--delay", "1h", "--count", "1", "--json");
        Invocation client = Invocation.start("connect", address);
        listener.awaitOutput("request");
        assertThat(client.interrupt().status()).isOne();
        assertThat(values(listener.result(), "cause")).containsExactly("abandoned");
    }

    @Test
    void aBusyAddressIsOneLineAndStatus2() throws Exception {
        Invocation listener = listen();
        String host = address.replace(":7471", "");
        for (Result result : List.of(run("listen", host + ":1"), run("connect", address, "--from", host))) {
            assertThat(result.status()).isEqualTo(2);
            assertThat(result.err()).hasLineCount(1).contains("UDP port 4791 on " + host + " is in use");
        }
        listener.interrupt();
    }

    @Test
    void aRefusedCommandLeavesAnOldCaptureAloneAndOneThatRunsReplacesIt() throws Exception {
        Path old = Files.writeString(scratch.resolve("old.pcap"), "precious".repeat(100));
        Invocation listener = listen();
        for (String refused : List.of(
                "listen @",
                "listen @ --mtu 9",
                "connect @ --from #",
                "bench @ --from #",
                "rping -c -a # -I #",
                "connect @ --data " + "00".repeat(57))) {
            String typed = refused.replace("@", address).replace("#", address.replace(":7471", ""));
            String[] arguments = Stream.concat(Stream.of(typed.split(" ")), Stream.of("--pcap", old.toString()))
                    .toArray(String[]::new);
            assertThat(run(arguments).status()).isEqualTo(2);
            assertThat(old).as(refused).hasContent("precious".repeat(100));
        }
        listener.interrupt();
        Invocation recorder = Invocation.start("listen", Invocation.freshLoopback() + ":1", "--pcap", old.toString())
                .awaitOutput("listening");
        assertThat(old).hasSize(24);
        recorder.interrupt();
    }

    @ParameterizedTest
    @CsvSource({"--hold,--connections 300", "--delay,--in-flight 300 --timeout 1h"})
    void aTimerDoesNotOutliveItsConnection(String timer, String load) throws Exception {
        long before = pendingTimers();
        Invocation listener = listen(timer, "1h", "--device", "none");

        Invocation bench = Invocation.start(("bench " + address + " --warm-up 0 " + load).split(" "));
        listener.awaitOutput("#100 request");
        bench.interrupt();
        for (int tries = 0; tries < 300 && pendingTimers() - before >= 50; tries++) {
            Thread.sleep(100);
        }
        long kept = pendingTimers() - before;
        listener.interrupt();

        assertThat(kept).isLessThan(50);
    }

    /** Those of this JVM that survive a collection. */
    private static long pendingTimers() throws JMException {
        String histogram = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {null},
                        new String[] {String[].class.getName()});
        return Docs.find("(\\d+) +\\d+ +java\\S+ScheduledFutureTask", histogram).stream()
                .mapToLong(Long::parseLong)
                .sum();
    }

    @Test
    void aListenerThatOnlyDroppedFramesSaysWhy() throws Exception {
        Invocation listener = listen("--device", "none");
        InetAddress host = ServiceAddress.parse(address).host();
        try (DatagramSocket socket = new DatagramSocket(0, host)) {
            socket.send(new DatagramPacket(new byte[280], 280, host, 4791));
        }
        // Answered without a request, and only after the datagram before it was read.
        assertThat(run("connect", address.replace(":7471", ":1")).status()).isOne();
        assertThat(listener.interrupt().err()).contains("no request got through; dropped: bad-icrc 1");
    }

    @Test
    void aLongSilenceIsExplained() throws InterruptedException {
        Result result = Invocation.start("connect", address, "--response-timeout", "1ms")
                .awaitError("still trying")
                .interrupt();

        assertThat(result.err()).hasLineCount(1).contains("no answer from " + address + " yet");
    }

    @Test
    void valuesMayBePastedWithInvisibleSpaceAndNumbersMayBeHex() {
        Result result =
                run("connect", "\ufeff" + address + "\u00a0", "--timeout", "500us\u200b", "--traffic-class", "0x68\r");
        assertThat(result.out()).containsExactly("#1 timed out: no connection with " + address + " within 0.5 ms");
        assertThat(List.of(Values.number("0x68"), Values.number("0104"))).containsOnly(104L);
    }

    static Stream<Arguments> badUsage() {
        return Stream.of(
                Arguments.of("connect @ --data " + "00".repeat(57), "57 bytes, but a RoCE request carries at most 56"),
                Arguments.of("listen @ --data " + "00".repeat(197), "197 bytes, but a reply carries at most 196"),
                Arguments.of("listen @ --reject --data " + "00".repeat(149), "at most 148"),
                Arguments.of("listen @ --data abc", "--data: 'abc' has an odd number of hex digits"),
                Arguments.of("listen @ --data \u001b[2J", "'\\u001b[2J' is not hex"),
                Arguments.of("listen @ --count 0", "at least 1"),
                Arguments.of("listen @ --mtu 1500", "256, 512, 1024, 2048 or 4096"),
                Arguments.of("listen @ --qpns 9-3", "QPN is 3"),
                Arguments.of("listen 127.0.0.1", "has no port"),
                Arguments.of("connect @ --hold 5", "with its unit"),
                Arguments.of("connect @ --guid 12", "16 hex digits"),
                Arguments.of("connect 0.0.0.0:1", "not the address of one host"),
                Arguments.of("connect 255.255.255.255:1", "not the address of one host"),
                Arguments.of("connect @ --timeout 0", "timeout is 0 s, but must be above 0"),
                Arguments.of("listen @ --count 1e3", "--count: '1e3' is not a whole number"),
                Arguments.of("listen @ --backlog 4294967297", "too large"),
                Arguments.of("connect [::1]:1", "use 127.0.0.1"),
                Arguments.of("demo --pcap no/such/folder/x", "no such file or directory"),
                Arguments.of("conect", "did you mean"));
    }

    @ParameterizedTest
    @MethodSource("badUsage")
    void badUsageIsOneLineAndStatus2(String arguments, String message) {
        Result result = run(arguments.replace("@", address).split(" "));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).hasLineCount(1).startsWith("rocecm: ").contains(message);
    }

    @ParameterizedTest
    @CsvSource({"250ms,PT0.25S", "5S,PT5S", "1.5m,PT1M30S", "' 2 s ',PT2S", ".5s,PT0.5S", "0,PT0S"})
    void durationsAreReadAsTyped(String typed, Duration duration) {
        assertThat(Values.duration(typed)).isEqualTo(duration);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cafe", "0xCAFE", "ca:fe", " ca fe\r\n", "0xca, 0xfe", "CA-FE"})
    void hexIsReadAsTyped(String typed) {
        assertThat(Values.hex(typed)).hasToString("cafe");
    }

    private Invocation listen(String... options) throws InterruptedException {
        return Invocation.start(Stream.concat(Stream.of("listen", address), Stream.of(options))
                        .toArray(String[]::new))
                .awaitOutput("listening");
    }

    private static List<String> values(Result result, String field) {
        return Pattern.compile("\"" + field + "\":\"?([^\",}]*)")
                .matcher(String.join("\n", result.out()))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
