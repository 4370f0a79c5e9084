package io.rocecm.capture.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.PcapWriter;
import io.rocecm.codec.frame.Aeth;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SeveralFilesTest {
    @TempDir
    private Path folder;

    private final List<FlowReport> flows = new ArrayList<>();

    /** Frames 20 and 21 are PSNs 10 and 11, which are then resent. */
    private static List<byte[]> transfer() {
        Scene scene = new Scene();
        IntStream.range(0, 10).forEach(psn -> scene.send(psn).ack(psn));
        scene.send(10).send(11).answer(Aeth.NAK_SEQUENCE_ERROR, 10);
        IntStream.range(10, 20).forEach(psn -> scene.send(psn).ack(psn));
        return scene.frames;
    }

    private Path write(String name, long skewMillis, IntStream indexes) throws IOException {
        return write(name, transfer(), skewMillis, indexes);
    }

    private Path write(String name, List<byte[]> frames, long skewMillis, IntStream indexes) throws IOException {
        try (PcapWriter writer = PcapWriter.create(folder.resolve(name))) {
            for (int i : indexes.toArray()) {
                writer.write(Instant.ofEpochMilli(1_000_000 + skewMillis + 2L * i), frames.get(i));
            }
        }
        return folder.resolve(name);
    }

    private Analysis analyze(Path... files) throws IOException {
        try (CaptureReader reader = CaptureReader.merge(List.of(files), 1, UnaryOperator.identity())) {
            return new Analyzer().onFlow(flows::add).analyze(reader);
        }
    }

    @Test
    void rotatedFilesInAnyOrder() throws IOException {
        Analysis analysis = analyze(write("b", 0, IntStream.range(22, 43)), write("a", 0, IntStream.range(0, 22)));

        assertThat(analysis.findings())
                .extracting(Finding::code)
                .doesNotContain(FindingCode.DUPLICATE_FRAMES, FindingCode.MISSED_FRAMES);
        assertThat(flows).extracting(FlowReport::packets).containsExactly(22L);
        assertThat(flows.get(0).resentPackets()).isEqualTo(2);
    }

    /** A step back of 2 ms gives a file's first frame the time of the last one before it. */
    @ParameterizedTest
    @ValueSource(longs = {0, 2, 3})
    void filesRotatedDuringAStallAreNotFromTwoTaps(long stepBackMillis) throws IOException {
        Scene scene = new Scene();
        IntStream.range(0, 20).forEach(psn -> scene.send(psn).ack(psn));
        IntStream.range(0, 50).forEach(sent -> scene.send(20 + sent % 10));

        Analysis analysis = analyze(
                write("c", scene.frames, -2 * stepBackMillis, IntStream.range(65, 90)),
                write("b", scene.frames, -stepBackMillis, IntStream.range(50, 65)),
                write("a", scene.frames, 0, IntStream.range(0, 50)));

        assertThat(analysis.findings()).extracting(Finding::code).doesNotContain(FindingCode.DUPLICATE_FRAMES);
        assertThat(flows).extracting(FlowReport::resentPackets).containsExactly(40L);
    }

    @ParameterizedTest
    @ValueSource(longs = {-60_000, -5, 0, 5, 60_000})
    void lossBetweenTwoTaps(long skewMillis) throws IOException {
        Path near = write("near", 0, IntStream.range(0, 43));
        Path far = write("far", skewMillis, IntStream.range(0, 43).filter(i -> i != 20));

        assertThat(analyze(far, near).findings())
                .extracting(Finding::message)
                .contains("1 packet from 192.0.2.1 to 192.0.2.2 passed " + near + " but not " + far
                        + ", so the loss is between those taps.");
        assertThat(flows).extracting(FlowReport::resentPackets).containsExactly(2L);
    }
}
