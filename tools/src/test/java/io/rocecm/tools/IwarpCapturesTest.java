package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IwarpCapturesTest {
    private static final Path ROOT = Path.of(System.getProperty("rocecm.root"));

    private static String capture(String name) {
        return ROOT.resolve("testdata/linux/iwarp-" + name + ".pcap").toString();
    }

    @Test
    void theManualShowsWhatDecodePrints() throws IOException {
        assertThat(Files.readAllLines(ROOT.resolve("docs/captures.md")))
                .containsSequence(run("decode", capture("accept-ipv4")).out());
    }

    @Test
    void decodeHasFieldsFiltersAndHex(@TempDir Path scratch) throws IOException {
        assertThat(run("decode", capture("accept-ipv6"), "--json").out().get(0))
                .contains(
                        "\"encapsulation\":\"iwarp\"",
                        "\"port\":7472",
                        "\"ird\":8,\"ord\":4,\"privateData\":\"68656c6c6f\"")
                .doesNotContain("icrc");
        assertThat(run("decode", capture("rping"), "--cm", "--port", "7475").out())
                .hasSize(4);
        Path hex = Files.write(
                scratch.resolve("rping.hex"),
                run("decode", capture("rping"), "--hex").out());
        assertThat(run("decode", hex.toString(), "--hex").out()).isEqualTo(Files.readAllLines(hex));
    }

    @Test
    void diffComparesRequests() {
        assertThat(run("diff", capture("accept-ipv4"), capture("reject-consumer"))
                        .status())
                .isZero();
        assertThat(run("diff", capture("accept-ipv4"), capture("rping")).out())
                .anyMatch(line -> line.startsWith("! MPA ird"));
    }

    @Test
    void aRefusedSynIsRejected() {
        assertThat(run("analyze", capture("no-listener"), "--json").out().get(0))
                .contains(
                        "\"protocol\":\"iwarp\"",
                        "\"port\":7473,\"outcome\":\"rejected\",\"retransmissions\":0,\"frames\":[1,2]");
        assertThat(run("analyze", capture("no-listener"), "--check").status()).isOne();
    }

    @Test
    void replaySaysThatItLeavesIwarpOut() {
        assertThat(run("replay", capture("rping")).err()).contains("does not replay iWARP");
    }
}
