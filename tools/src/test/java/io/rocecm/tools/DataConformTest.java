package io.rocecm.tools;

import static io.rocecm.tools.Invocation.freshLoopback;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Invocation.Result;
import io.rocecm.tools.cli.Exit;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code conform} on the data path, with {@code listen} and the ERNIC model as its peer. */
class DataConformTest {
    private final String address = freshLoopback() + ":7471";

    private Result conform(String listenOptions, String options) throws Exception {
        Invocation peer = Invocation.start(("listen " + address + " --region 8192 --echo " + listenOptions).split(" +"))
                .awaitOutput("listening");
        try {
            String region = "--" + peer.lines().get(0);
            return Invocation.run(String.join(" ", "conform", address, "--from", freshLoopback(), region, options)
                    .split(" +"));
        } finally {
            peer.interrupt();
        }
    }

    @Test
    @Tag("slow")
    void theModelMissesOnlyWhatErnicLacks() throws Exception {
        Result run = conform("--any-length", "--suite data --echo");

        assertThat(run.status()).as(run.toString()).isEqualTo(Exit.DONE);
        assertThat(run.out().stream()
                        .filter(line -> line.matches("warned +\\S+( +try .)?"))
                        .map(line -> line.split(" +")[1]))
                .containsExactly("data-send-empty", "data-send-immediate", "data-write-immediate");
        assertThat(run.out().stream().filter(line -> line.startsWith("passed"))).hasSizeGreaterThan(65);
    }

    @Test
    void theModelPassesGeneratedTests() throws Exception {
        assertThat(conform("--any-length", "--suite all --echo --generate 50 --seed 1")
                        .out())
                .contains("passed   generated-50", "50 passed, 0 failed, 0 warned, 0 skipped");
    }

    @Test
    void aGeneratedFailureIsSavedAsAScenario(@TempDir Path folder) throws Exception {
        // Without --any-length the model refuses odd lengths, as ERNIC may.
        Result run = conform("", "--suite data --generate 3 --seed 1 --save " + folder);

        assertThat(run.status()).as(run.toString()).isEqualTo(Exit.FAILED);
        assertThat(Invocation.run("conform", "--list", folder.toString()).out())
                .anyMatch(line -> line.startsWith("generated-"));
    }

    @ParameterizedTest
    @CsvSource({
        "--region 0:1, ADDRESS:KEY:BYTES",
        "--region 0:0x100000000:64, 32 bits",
        "--region 0:key:64, not a whole number",
        "--peer-qpn 5, --own-qpn",
        "--peer-qpn 5 --own-qpn 6 --peer-psn 0x1000000, 0 to 0xffffff",
        "--generate 0, 1 to 100000",
        "--generate 1, need a region",
        "--generate 1 --listen, leave out --listen",
        "--save found, needs --generate",
        "--seed 1, --seed needs"
    })
    void badUsageIsOneLine(String options, String why) {
        Result result = Invocation.run(("conform " + address + " --suite data " + options).split(" "));

        assertThat(result.status()).isEqualTo(Exit.UNUSABLE);
        assertThat(result.err()).hasLineCount(1).contains(why);
    }
}
