package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FullDiskTest {
    private static final Path FULL = Path.of("/dev/full");

    private final String address = Invocation.freshLoopback() + ":7471";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "demo",
                "demo --pcap /dev/full",
                "decode PCAP",
                "analyze PCAP",
                "analyze PCAP --json --html /dev/full",
                "replay PCAP",
                "diff PCAP:1 PCAP:1",
                "conform --list",
                "vectors DIR",
                "connect ADDR --timeout 1ms",
                "--help",
                "--version"
            })
    void standardOutputThatIsLostIsOneLineAndStatus2(String line) throws IOException {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        try (OutputStream full = Files.newOutputStream(FULL)) {
            assertThat(Rocecm.run(new Console(full, err), new Interrupt(), words(line)))
                    .isEqualTo(Exit.UNUSABLE);
        }
        assertThat(err.toString(UTF_8)).hasLineCount(1).contains(": cannot be written: ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"demo --pcap", "replay PCAP --pcap", "analyze PCAP --html", "connect ADDR --timeout 1ms --pcap"})
    void aFileThatIsLostIsNamedInOneLineWithStatus2(String line) {
        Invocation.Result result = run(words(line + " " + FULL));

        assertThat(result.status()).isEqualTo(Exit.UNUSABLE);
        assertThat(result.err()).hasLineCount(1).startsWith("rocecm: /dev/full: cannot be written: ");
    }

    @Test
    void aListenerSaysSoOnceAndKeepsItsConnections() throws Exception {
        try (Launched listener = Launched.start(ProcessBuilder.Redirect.to(FULL.toFile()), "listen " + address)) {
            assertThat(listener.readError()).startsWith("rocecm: standard output: cannot be written: ");
            Invocation held =
                    Invocation.start("connect", address, "--hold", "1h").awaitOutput("established");
            assertThat(run("connect", address).status()).isZero();
            assertThat(run("connect", address).status()).isZero();

            assertThat(listener.signal().status()).isEqualTo(Exit.UNUSABLE);
            assertThat(listener.restOfErrors()).isEmpty();
            assertThat(held.result().status()).isZero();
        }
    }

    @Test
    void soDoesOneThatCannotRecord() throws InterruptedException {
        Invocation listener =
                Invocation.start("listen", address, "--pcap", FULL.toString()).awaitOutput("listening");
        assertThat(run("connect", address).status()).isZero();
        Invocation.Result result = listener.interrupt();

        assertThat(result.status()).isEqualTo(Exit.UNUSABLE);
        assertThat(result.err()).hasLineCount(1).startsWith("rocecm: /dev/full: cannot be written: ");
    }

    private String[] words(String line) {
        String pcap = folder.resolve("demo.pcap").toString();
        run("demo", "--pcap", pcap);
        return Stream.of(line.split(" "))
                .map(word -> word.replace("PCAP", pcap)
                        .replace("DIR", folder.toString())
                        .replace("ADDR", address))
                .toArray(String[]::new);
    }
}
