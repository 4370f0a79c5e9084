package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Invocation.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
    @Test
    void drawsTheHandshakeWithEachQueuePairEnabledBeforeItsMessage(@TempDir Path scratch) {
        String pcap = scratch.resolve("demo.pcap").toString();
        Result demo = run("demo", "--pcap", pcap);

        assertThat(demo.status()).isZero();
        assertThat(String.join("\n", demo.out()))
                .containsSubsequence(
                        "REQ",
                        "server  QP 8  SQPSN",
                        "enable",
                        "REP",
                        "client  QP 2  SQPSN",
                        "enable",
                        "RTU",
                        "established",
                        "READ  64 bytes",
                        "WRITE  64 bytes",
                        "back: rdma-ping-0: ABC",
                        "DREQ",
                        "DREP");
        assertThat(run("decode", pcap, "--cm").out())
                .extracting(line -> line.replaceAll(".*#1  (\\w+).*", "$1"))
                .containsExactly("REQ", "REP", "RTU", "DREQ", "DREP");
        assertThat(run("analyze", pcap, "--check").out()).last().asString().endsWith("0 errors, 0 warnings.");
    }

    @Test
    void jsonNamesTheSideOfEachEvent() {
        assertThat(run("demo", "--json").out())
                .allMatch(
                        line -> line.matches("\\{\"event\":\"\\w+\",\"time\":[0-9.]+,\"side\":\"(client|server)\".*}"))
                .filteredOn(line -> line.contains("\"established\""))
                .hasSize(2);
    }
}
