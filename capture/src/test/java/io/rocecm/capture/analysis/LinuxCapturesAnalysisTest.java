package io.rocecm.capture.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The recordings of two Linux hosts, against what those hosts reported. */
class LinuxCapturesAnalysisTest {
    private static final Path ROOT = Path.of(System.getProperty("rocecm.root"));
    private static final Path LINUX = ROOT.resolve("testdata/linux");
    private static final Pattern QUEUE_PAIR = Pattern.compile(
            "QP qpn=(\\d+) \\S+ sq_psn=(\\d+) \\S+ mtu=(\\d+) max_rd_atomic=(\\d+) max_dest_rd_atomic=(\\d+)");
    /** The outcomes that occur, the retransmissions, and the problems. */
    private static final Map<String, String> EXPECTED =
            """
            accept-ipv4 {CLOSED=1} 0 []
            accept-ipv6 {CLOSED=1} 0 []
            accept-vlan {CLOSED=1} 0 []
            client-gives-up {ABANDONED=1} 0 [warning abandoned]
            cmtime-100 {CLOSED=100} 0 []
            lost-drep {CLOSED=1} 1 []
            lost-rep {CLOSED=1} 1 []
            lost-req {CLOSED=1} 2 []
            lost-rtu {CLOSED=1} 2 []
            nvme-connect {CLOSED=2} 0 []
            nvme-reject {REJECTED=1} 0 [error consumer-reject]
            reject-consumer {REJECTED=1} 0 [error consumer-reject]
            reject-no-listener {REJECTED=1} 0 [error no-listener]
            rping {CLOSED=1} 0 []
            server-disconnects {CLOSED=1} 0 []
            sidr {RESOLVED=1} 0 []
            sidr-no-listener {REJECTED=1} 0 [error no-listener]
            slow-accept-mra {CLOSED=1} 1 []
            stale-after-reboot {CLOSED=1, REJECTED=1} 0 [error stale-connection]
            unanswered {UNANSWERED=1} 15 [error unanswered]
            """.lines().map(line -> line.split(" ", 2)).collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));

    private final List<ConnectionReport> connections = new ArrayList<>();

    static Stream<String> names() throws IOException {
        try (Stream<Path> files = Files.list(LINUX)) {
            return files
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("roce-.*\\.pcap"))
                    .map(name -> name.substring(5, name.length() - 5))
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    private static byte[] capture(String name) throws IOException {
        return Files.readAllBytes(LINUX.resolve("roce-" + name + ".pcap"));
    }

    private Analysis analyze(byte[] capture) throws IOException {
        connections.clear();
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(capture))) {
            return new Analyzer().withSteps().onConnection(connections::add).analyze(reader);
        }
    }

    private static String digest(Analysis analysis) {
        Map<Outcome, Long> occurring = new EnumMap<>(analysis.outcomes());
        occurring.values().removeIf(count -> count == 0);
        return occurring + " " + analysis.retransmissions() + " " + Scene.problems(analysis);
    }

    /** The capture with each frame cut at a snap length, and written so many times. */
    private static byte[] rewritten(byte[] capture, int snapLength, int times) {
        ByteBuffer in = ByteBuffer.wrap(capture).order(ByteOrder.LITTLE_ENDIAN);
        ByteBuffer out = ByteBuffer.allocate(capture.length * times)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(capture, 0, 24);
        for (int at = 24; at < capture.length; at += 16 + in.getInt(at + 8)) {
            int length = Math.min(in.getInt(at + 8), snapLength);
            for (int i = 0; i < times; i++) {
                out.put(capture, at, 8).putInt(length).put(capture, at + 12, 4 + length);
            }
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    @ParameterizedTest
    @MethodSource("names")
    void givesWhatLinuxReported(String name) throws IOException {
        assertThat(digest(analyze(capture(name)))).isEqualTo(EXPECTED.get(name));
        String[] logs = Files.readString(LINUX.resolve("roce-" + name + ".txt")).split("(?m)^server:$", 2);
        assertAgreed(logs[0], connections.get(0).client());
        assertAgreed(logs[1], connections.get(0).server());
        java.util.regex.Matcher rejected =
                Pattern.compile("REJECTED status=(\\d+)").matcher(logs[0]);
        if (rejected.find()) {
            assertThat(connections.get(connections.size() - 1).rejectReason())
                    .hasValue(Integer.parseInt(rejected.group(1)));
        }
    }

    private static void assertAgreed(String log, ConnectionReport.End end) {
        QUEUE_PAIR
                .matcher(log)
                .results()
                .forEach(found -> assertThat(end.terms().values())
                        .containsExactlyElementsOf(IntStream.rangeClosed(1, 5)
                                .mapToObj(group -> Long.valueOf(found.group(group)))
                                .toList()));
    }

    @ParameterizedTest
    @MethodSource("names")
    void mirrorCopiesChangeNothing(String name) throws IOException {
        assertThat(digest(analyze(rewritten(capture(name), 65535, 2)))).isEqualTo(EXPECTED.get(name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rping", "nvme-connect", "accept-vlan", "lost-rtu", "sidr", "server-disconnects"})
    void noSnapLengthOrEarlyEndMakesAnError(String name) throws IOException {
        byte[] capture = capture(name);
        Map<Outcome, Long> outcomes = analyze(capture).outcomes();
        for (int snapLength = 68; snapLength < 330; snapLength++) {
            Analysis analysis = analyze(rewritten(capture, snapLength, 1));
            assertThat(Scene.problems(analysis))
                    .as("snap length %d", snapLength)
                    .isSubsetOf("warning truncated-capture");
            if (snapLength >= 128) {
                assertThat(analysis.outcomes()).as("snap length %d", snapLength).isEqualTo(outcomes);
            }
        }
        for (int length = capture.length - 1; length > capture.length / 2; length -= 331) {
            assertThat(analyze(Arrays.copyOf(capture, length)).count(Severity.ERROR))
                    .as("%d bytes", length)
                    .isZero();
        }
    }

    @Test
    void anNvmeHostsQueuesAreShown() throws IOException {
        analyze(capture("nvme-connect"));
        assertThat(connections)
                .extracting(connection -> connection.client().terms().get(Term.NVME_QUEUE))
                .containsExactlyInAnyOrder(0L, 1L);
    }

    @Test
    void aCutOrDamagedFileSaysSo() throws IOException {
        byte[] capture = capture("accept-ipv4");
        assertThat(digest(analyze(Arrays.copyOf(capture, capture.length - 9))))
                .isEqualTo("{CLOSED=1} 0 [warning truncated-capture]");
        capture[24 + 3 * 338 + 11] = 0x7F;
        assertThat(digest(analyze(capture))).isEqualTo("{OPEN=1} 0 [error damaged-capture]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rping", "stale-after-reboot", "slow-accept-mra", "sidr", "nvme-reject"})
    void noContentMakesItFail(String name) throws IOException {
        Random random = new Random(1);
        List<byte[]> frames = new ArrayList<>();
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(capture(name)))) {
            while (reader.next()) {
                frames.add(reader.frame().toByteArray());
            }
        }
        for (int run = 0; run < 200; run++) {
            Scene scene = new Scene();
            for (int i = 0; i < 60; i++) {
                byte[] frame = frames.get(random.nextBoolean() ? i % frames.size() : random.nextInt(frames.size()))
                        .clone();
                if (random.nextInt(3) == 0) {
                    frame[random.nextInt(Math.min(frame.length, 140))] ^= (byte) (1 << random.nextInt(8));
                }
                // Without its ICRC, a changed frame is not set aside as damaged.
                scene.add(Arrays.copyOf(frame, frame.length - 4 * random.nextInt(2)));
            }
            assertThat(scene.outcomes()).hasSize((int) scene.analysis().connections());
            assertThat(scene.connections)
                    .extracting(ConnectionReport::number)
                    .isEqualTo(IntStream.rangeClosed(1, scene.connections.size())
                            .mapToObj(Long::valueOf)
                            .toList());
        }
    }

    @Test
    void theManualListsEveryFinding() throws IOException {
        assertThat(Files.readAllLines(ROOT.resolve("docs/analyze.md")).stream()
                        .filter(line -> line.matches("\\| `[a-z-]+` \\| (error|warning|note) \\|.*"))
                        .map(line -> line.split(" ?\\| ?", -1))
                        .map(cells -> List.of(cells[1], cells[2])))
                .containsExactlyElementsOf(Arrays.stream(FindingCode.values())
                        .map(code ->
                                List.of("`" + code.id() + "`", code.severity().id()))
                        .toList());
    }
}
