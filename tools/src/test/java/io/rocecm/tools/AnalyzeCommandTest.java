package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class AnalyzeCommandTest {
    private static final Path LINUX = Path.of(System.getProperty("rocecm.root"), "testdata", "linux");

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Interrupt interrupt = new Interrupt();

    @TempDir
    private Path scratch;

    private static Path capture(String name) {
        return LINUX.resolve("roce-" + name + ".pcap");
    }

    private int analyze(Object... args) {
        out.reset();
        err.reset();
        return Rocecm.run(
                new Console(out, err),
                interrupt,
                Stream.concat(Stream.of("analyze"), Stream.of(args))
                        .map(Object::toString)
                        .toArray(String[]::new));
    }

    private String printed() {
        return out.toString(StandardCharsets.UTF_8);
    }

    @Test
    void jsonHasConnectionsThenFindingsThenTheSummary() {
        assertThat(analyze(capture("reject-no-listener"), "--json")).isZero();
        List<String> lines = printed().lines().toList();
        assertThat(lines).hasSize(3);
        assertThat(lines.get(0)).startsWith("""
                {"type":"connection","connection":1,"protocol":"roce","client":"192.0.2.12","server":"192.0.2.11","port":7487,\
                "outcome":"rejected","rejectReason":8,"retransmissions":0,"frames":[1,2],""");
        assertThat(lines.get(1)).startsWith("""
                {"type":"finding","code":"no-listener","severity":"error","frames":[2],"count":1,"message":"Nothing""");
        assertThat(lines.get(2))
                .startsWith("{\"type\":\"summary\",\"frames\":2,\"connections\":1,")
                .contains("\"rejected\":1", "\"errors\":1");

        assertThat(analyze(capture("reject-no-listener"), "--json", "--summary", "--check"))
                .isOne();
        assertThat(printed().lines()).containsExactly(lines.get(1), lines.get(2));
        assertThat(analyze(capture("lost-rtu"), "--check")).isZero();
    }

    @Test
    void connectionsThatAreAlikeAreCounted() {
        analyze(capture("cmtime-100"));
        assertThat(printed()).contains("And 90 more like this", "p99");
    }

    @Test
    void thePageHasADiagramForEachConnectionAndKeepsTextAsText() throws IOException {
        byte[] refusal = Files.readAllBytes(capture("reject-consumer"));
        byte[] markup = "<script>\"&{}".getBytes(StandardCharsets.US_ASCII);
        System.arraycopy(markup, 0, refusal, refusal.length - 4 - 148, markup.length);
        Path input = Files.write(scratch.resolve("<b>.pcap"), refusal);
        Path page = scratch.resolve("page.html");
        assertThat(analyze(input, "--html", page)).isZero();
        assertThat(Files.readString(page))
                .contains("&#60;script&#62;&#34;&#38;{}", "&#60;b&#62;.pcap")
                .doesNotContain("<script", "<b>", "://", "light-dark(");

        assertThat(analyze(capture("cmtime-100"), "--summary", "--html", page)).isZero();
        assertThat(Files.readString(page).split("<svg", -1)).hasSize(101);
    }

    @Test
    void noCaptureIsOverwritten() throws IOException {
        Path input = Files.copy(capture("rping"), scratch.resolve("in.pcap"));
        Path link = Files.createSymbolicLink(scratch.resolve("link.html"), input);
        assertThat(analyze(input, "--html", link)).isEqualTo(Exit.UNUSABLE);
        assertThat(analyze(capture("sidr"), "--html", input)).isEqualTo(Exit.UNUSABLE);
        assertThat(err.toString(StandardCharsets.UTF_8)).contains("would overwrite");
        assertThat(input).hasSameBinaryContentAs(capture("rping"));
    }

    @Test
    void unusableArgumentsAreNamed() throws IOException {
        for (Path bad : List.of(
                scratch, scratch.resolve("absent"), Files.writeString(scratch.resolve("notes"), "no capture"))) {
            assertThat(analyze(bad)).isEqualTo(Exit.UNUSABLE);
            assertThat(err.toString(StandardCharsets.UTF_8)).startsWith("rocecm: " + bad + ": ");
            assertThat(printed()).isEmpty();
        }
        assertThat(analyze(capture("rping"), "--html", "/dev/full")).isEqualTo(Exit.UNUSABLE);
        assertThat(err.toString(StandardCharsets.UTF_8)).startsWith("rocecm: /dev/full: ");
        assertThat(analyze(capture("rping"), "--html", scratch.resolve("absent/page.html")))
                .isEqualTo(Exit.UNUSABLE);
    }

    @Test
    @Timeout(60)
    void aLivePipeReportsAsItGoesAndOnASignal() throws IOException, InterruptedException {
        InputStream before = System.in;
        try (PipedOutputStream tcpdump = new PipedOutputStream()) {
            System.setIn(new PipedInputStream(tcpdump, 1 << 16));
            tcpdump.write(Files.readAllBytes(capture("rping")));
            CompletableFuture<Integer> status = CompletableFuture.supplyAsync(() -> analyze("-", "--json"));
            while (!printed().contains("\"outcome\":\"closed\"")) {
                Thread.sleep(20);
            }
            assertThat(status).isNotDone();
            interrupt.raise();
            assertThat(status.join()).isZero();
            assertThat(printed()).contains("\"type\":\"summary\"");
        } finally {
            System.setIn(before);
        }
    }

    @Test
    @Timeout(60)
    void aSignalInsideAFrameIsNoFaultOfTheCapture() throws IOException {
        byte[] file = Files.readAllBytes(capture("rping"));
        InputStream before = System.in;
        try {
            // After the file come empty records without end, and no read stops between two of them.
            System.setIn(new SequenceInputStream(
                    new ByteArrayInputStream(Arrays.copyOf(file, file.length + 1)), new InputStream() {
                        @Override
                        public int read() {
                            return 0;
                        }

                        @Override
                        public int read(byte[] target, int offset, int length) {
                            interrupt.raise();
                            Arrays.fill(target, offset, offset + 16, (byte) 0);
                            return 16;
                        }
                    }));
            assertThat(analyze("-")).isZero();
        } finally {
            System.setIn(before);
        }
        assertThat(printed()).contains("1 closed", "0 errors, 0 warnings");
        assertThat(err.toString(StandardCharsets.UTF_8)).contains("interrupted after frame");
    }
}
