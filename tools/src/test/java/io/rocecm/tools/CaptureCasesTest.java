package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The inputs of {@code testdata/cases}, each of which stands for a kind of fault. */
class CaptureCasesTest {
    private static final Path CASES = Path.of(System.getProperty("rocecm.root"), "testdata", "cases");
    private static final Pattern PROBLEM = Pattern.compile("^  ((?:error|warning) [a-z-]+)", Pattern.MULTILINE);

    private static Invocation.Result run(String command, String file, String... options) {
        return Invocation.run(
                Stream.concat(Stream.of(command, CASES.resolve(file).toString()), Stream.of(options))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            nocm-retry.pcap | error stalled-transfer | 7 | 7 times
            nocm-stall.pcap.gz | error stalled-transfer | 2356 | 2949 packets
            nocm-large-dropped.pcap | error stalled-transfer | 6 | none of 4096 bytes: the link's MTU
            nocm-nak-loop.pcap | error unexpected-psn | 7 | PSN 7 where 1000 is due
            nocm-mtu.pcap | error mtu-mismatch, error fatal-nak | 0 | at 4096 bytes, and 192.0.2.2 at 1024
            nocm-v1-v2.pcap | error version-mismatch | 14 | GID index
            write-loss.pcap.gz | warning heavy-loss | 2679 | Most of the time passed in timeouts
            rnr.pcap.gz | warning receiver-not-ready | 378 | Most of the time passed in RNR waits
            rnr-no-retries.pcap | error receiver-not-ready | 0 | (rnrRetryCount) in its REP is 0
            nak-within-depth.pcap | error fatal-nak | 0 | 16 were agreed, so the responder is at fault
            ack-future.pcap.gz | error bad-ack | 0 | PSN 7932730
            opcode-order.pcap.gz | error bad-sequence | 0 | inside a WRITE
            icrc-check-off.pcap | error bad-icrc | 0 | this peer does not check
            new-id-stale.pcap | error stale-connection, warning retry-with-new-id | 0 | That retry is the cause
            never-answered.pcap | error unanswered | 0 | (1 abandoned)
            icmp-prohibited.pcap | error unanswered, error icmp-refusal | 0 | frames 2, 4, 6, 8
            arp-only.pcap | error no-rdma-traffic, warning unresolved-neighbour | 0 | address of 192.0.2.2
            pfc-storm.pcap | error stalled-transfer, warning paused | 7 | 00:fe paused priority 3 with 80 frames over 478 ms
            ecn-ce-no-cnp.pcap.gz | warning marks-without-notices | 0 | 120 data packets
            many-cnps.pcap | "" | 0 | congestion (100 times)
            mirror-stamped-macs.pcap | "" | 3 | 4096 bytes
            two-taps.pcapng.gz | "" | 0 | 1600 packets
            vxlan.pcap | "" | 0 | 1 connection (1 closed)
            """)
    void flows(String file, String problems, int resent, String words) {
        String text = String.join("\n", run("analyze", "flows/" + file).out());
        Invocation.Result json = run("analyze", "flows/" + file, "--json", "--summary", "--check");

        assertThat(PROBLEM.matcher(text)
                        .results()
                        .map(found -> found.group(1))
                        .distinct()
                        .collect(Collectors.joining(", ")))
                .isEqualTo(problems);
        assertThat(text).contains(words).doesNotContain("missed-frames", "restarted");
        assertThat(text.contains("packet-loss")).isEqualTo(resent > 0 && !file.startsWith("rnr"));
        assertThat(text.contains("duplicate-frames")).isEqualTo(file.startsWith("two-taps"));
        assertThat(json.out())
                .noneMatch(line -> line.contains("\"type\":\"flow\""))
                .last()
                .asString()
                .contains("\"resentPackets\":" + resent + ",");
        assertThat(json.status()).isEqualTo(problems.contains("error") ? 1 : 0);
    }

    @Test
    void aFlowInJson() {
        assertThat(run("analyze", "flows/nocm-stall.pcap.gz", "--json").out().get(0))
                .startsWith("{\"type\":\"flow\",\"source\":\"192.0.2.12\",\"destination\":\"192.0.2.11\",\"qpn\":35,"
                        + "\"packets\":2949,\"resentPackets\":2356,\"bytes\":607232,\"seconds\":2.3");
    }

    @Test
    void thePageShowsWhereTheStallBegan(@TempDir Path folder) throws IOException {
        run(
                "analyze",
                "flows/nocm-stall.pcap.gz",
                "--html",
                folder.resolve("page").toString());

        assertThat(Files.readString(folder.resolve("page"))).contains("Around frame 645", "<rect class=\"resent\"");
    }

    @Test
    void decodeChoosesAQueuePairWithItsAnswers() {
        assertThat(run("decode", "flows/nocm-mtu.pcap", "--qp", "0x42").out())
                .hasSize(3)
                .last()
                .asString()
                .contains("RC_ACKNOWLEDGE QP 33");
        assertThat(run("decode", "flows/nocm-mtu.pcap", "--qp", "16777216").status())
                .isEqualTo(2);
    }

    @Test
    void framesBehindTimeStamps() {
        assertThat(run("decode", "text/display-time.hex", "--json").out())
                .satisfiesExactly(
                        line -> assertThat(line).contains("\"time\":0.000001200", "\"REQ\""),
                        line -> assertThat(line).contains("\"time\":0.000003400", "\"REP\""));
    }

    @Test
    void beats() {
        assertThat(run("decode", "text/axis64.hex").err()).contains("--beat-bytes 8");
        assertThat(run("decode", "text/axis64.hex", "--beat-bytes", "8", "--json")
                        .out())
                .singleElement()
                .asString()
                .contains("\"REQ\"", "\"icrc\":\"valid\"");
    }

    @Test
    void aSwappedFrameIsReported() {
        assertThat(run("decode", "text/one-bad-of-two.hex").err()).contains("frame 2");
        assertThat(run("analyze", "text/one-bad-of-two.hex").out()).contains("  warning unreadable-frame, frame 2");
    }
}
