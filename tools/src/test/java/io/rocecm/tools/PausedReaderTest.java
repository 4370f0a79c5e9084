package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static java.lang.ProcessBuilder.Redirect.PIPE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Readers that pause or leave. */
class PausedReaderTest {
    /** Their lines, and their frames, are several times what a pipe holds. */
    private static final int CONNECTIONS = 500;

    private final String address = Invocation.freshLoopback() + ":7471";

    @TempDir
    private Path folder;

    @Test
    void aListenerServesAndEndsThoughNobodyReadsItsOutputOrItsCapture() throws Exception {
        Path fifo = fifo();
        try (Launched listener = Launched.start(PIPE, "listen " + address + " --json --device none --pcap " + fifo);
                InputStream capture = new FileInputStream(fifo.toFile())) {
            assertThat(listener.readLine()).contains("listening");
            assertThat(load().status()).isZero();

            assertThat(listener.signal().status()).isZero();

            List<String> lines = listener.restOfOutput();
            assertThat(lines).isNotEmpty().allMatch(line -> line.matches("\\{.*}"));
            assertThat(listener.restOfErrors())
                    .containsExactly(
                            "rocecm: " + fifo + " was not read in time; frames dropped: "
                                    + (5 * CONNECTIONS - wholeFrames(capture)),
                            "rocecm: standard output was not read in time; lines dropped: "
                                    + (3 * CONNECTIONS - lines.size()));
        }
    }

    @Test
    void readersThatComeBackLoseNothing() throws Exception {
        Path fifo = fifo();
        try (Launched listener = Launched.start(
                PIPE, "listen " + address + " --device none --count " + CONNECTIONS + " --pcap " + fifo)) {
            assertThat(listener.readLine()).contains("listening");
            assertThat(load().status()).isZero();

            try (InputStream capture = new FileInputStream(fifo.toFile())) {
                assertThat(wholeFrames(capture)).isEqualTo(5 * CONNECTIONS);
            }
            assertThat(listener.restOfOutput()).hasSize(3 * CONNECTIONS);
            assertThat(listener.status()).isZero();
            assertThat(listener.restOfErrors()).isEmpty();
        }
    }

    @Test
    void aListenerEndsQuietlyOnceItsReaderHasGone() throws Exception {
        try (Launched listener = Launched.start(PIPE, "listen " + address)) {
            assertThat(listener.readLine()).contains("listening");
            listener.stopReading();

            assertThat(run("connect", address).status()).isZero();
            assertThat(listener.status()).isZero();
            assertThat(listener.restOfErrors()).isEmpty();
        }
    }

    @Test
    void soDoesACommandWithoutPeers() throws Exception {
        try (Launched demo = Launched.start(PIPE, "demo")) {
            demo.stopReading();

            assertThat(demo.status()).isZero();
            assertThat(demo.restOfErrors()).isEmpty();
        }
    }

    private Invocation.Result load() {
        return run("bench", address, "--connections", "" + CONNECTIONS, "--in-flight", "4");
    }

    private Path fifo() throws IOException, InterruptedException {
        Path fifo = folder.resolve("frames");
        assertThat(new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor())
                .isZero();
        return fifo;
    }

    private static int wholeFrames(InputStream capture) throws IOException {
        try (CaptureReader reader = CaptureReader.open(capture)) {
            int frames = 0;
            while (reader.next()) {
                frames++;
            }
            assertThat(reader.truncation()).isEmpty();
            return frames;
        }
    }
}
