package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Invocation.Result;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.StandardStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecodeAndDiffTest {
    private static final Path LINUX = Path.of(System.getProperty("rocecm.root"), "testdata", "linux");
    private static final String STALE =
            LINUX.resolve("roce-stale-after-reboot.pcap").toString();
    private static final String RPING = LINUX.resolve("roce-rping.pcap").toString();
    private static final String NVME = LINUX.resolve("roce-nvme-reject.pcap").toString();

    @TempDir
    private Path scratch;

    private static Result runWithInput(byte[] input, String... args) {
        InputStream before = System.in;
        System.setIn(new ByteArrayInputStream(input));
        try {
            return run(args);
        } finally {
            System.setIn(before);
        }
    }

    @Test
    void filtersCombineAndFollowTheConnection() {
        assertThat(run("decode", STALE, "--connection", "1").out())
                .extracting(line -> line.replaceAll(".*#1  (\\w+).*", "$1"))
                .containsExactly("REQ", "REP", "RTU", "DREQ", "DREP");
        assertThat(run("decode", RPING, "--port", "1,7488", "--address", "192.0.2.11"))
                .isEqualTo(run("decode", RPING));
        assertThat(run("decode", RPING, "--address", "127.0.0.1").out()).isEmpty();
        assertThat(run("decode", RPING, "--cm").out()).hasSize(5);
        assertThat(run("decode", RPING, "--port", "1").err()).contains("no packet passes the filters");
        assertThat(run("decode", RPING, "--port", "70000").status()).isEqualTo(2);
    }

    @Test
    void jsonHasNumbersHexAndMeanings() {
        assertThat(run("decode", NVME, "--json").out().get(0))
                .startsWith("{\"type\":\"packet\",\"frame\":1,")
                .containsPattern("\"time\":\\d+\\.\\d{9},")
                .contains(
                        "\"port\":4420",
                        "\"icrc\":\"valid\"",
                        "\"pathMtu\":3,",
                        "\"serviceId\":\"0000000001061144\"",
                        "\"srq\":false",
                        "\"hostSendQueueSize\":31",
                        "\"REQ.pathMtu\":\"1024 bytes\"");
    }

    @Test
    void hexReadsBackFromStandardInput() {
        byte[] hex = String.join("\n", run("decode", NVME, "--hex").out()).getBytes(StandardCharsets.UTF_8);

        assertThat(runWithInput(hex, "decode", "-", "--fields").out())
                .filteredOn(line -> !line.contains("#1"))
                .hasSizeGreaterThan(100)
                .isSubsetOf(run("decode", NVME, "--fields").out());
        assertThat(runWithInput(hex, "diff", "-", NVME + ":REJ").out()).endsWith("No difference.");
        assertThat(runWithInput(hex, "diff", "-").status()).isEqualTo(1);
    }

    @Test
    void aCutFileWarnsAndBadInputIsRefusedByName() throws IOException {
        byte[] whole = Files.readAllBytes(Path.of(NVME));
        Result cut = runWithInput(Arrays.copyOf(whole, 400), "decode", "-");
        Path notes = Files.writeString(scratch.resolve("notes.txt"), "nothing here");

        assertThat(cut.status()).isZero();
        assertThat(cut.out()).hasSize(1);
        assertThat(cut.err()).contains("standard input: The capture ends inside the record at offset 362");
        assertThat(run("decode", notes.toString()).err()).contains("notes.txt: line 1, column 1: not a capture");
        assertThat(run("decode", scratch.toString()).status()).isEqualTo(2);
        assertThat(run("diff", scratch.resolve("gone").toString()).err()).contains("gone: no such file");
    }

    @Test
    void stopsQuietlyWhenItsReaderHasGone() {
        OutputStream closed = new OutputStream() {
            @Override
            public void write(int oneByte) throws IOException {
                throw new StandardStream.ReaderGoneException(new IOException());
            }
        };
        ByteArrayOutputStream err = new ByteArrayOutputStream();

        assertThat(Rocecm.run(new Console(closed, err), new Interrupt(), "decode", RPING))
                .isZero();
        assertThat(err.size()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "S, 11, 28, 0",
        "S 12 29, 12, 29, 1",
        "S:req S:REQ, 11, 28, 0",
        "S:28 S, 28, 11, 0",
        "R S:REP, 2, 12, 0",
        "S N, 11, 1, 1",
        "R:4 R:10, 4, 10, 1"
    })
    void diffPicksItsPackets(String operands, int left, int right, int status) {
        Map<Character, String> files = Map.of('S', STALE, 'R', RPING, 'N', NVME);
        Stream<String> words = Arrays.stream(operands.split(" "))
                .map(word -> files.containsKey(word.charAt(0)) ? files.get(word.charAt(0)) + word.substring(1) : word);
        Result result = run(Stream.concat(Stream.of("diff", "--json"), words).toArray(String[]::new));

        assertThat(result.out()).last().asString().contains("\"leftFrame\":" + left + ",\"rightFrame\":" + right + ",");
        assertThat(result.status()).isEqualTo(status);
    }

    @Test
    void diffMarksWhatMayMatterAndNamesWhatIsMissing() {
        assertThat(run("diff", STALE, NVME).out())
                .anyMatch(line -> line.matches("! REQ serviceId .*port 7510.*port 4420\\)"))
                .anyMatch(line -> line.matches("  REQ localQpn +17 +127 +harmless: .*"));
        assertThat(run("diff", STALE + ":MRA", NVME).err()).contains("has no MRA");
        assertThat(run("diff", STALE, "1", "11").err()).contains("has no RDMA packet in frame 1");
    }
}
