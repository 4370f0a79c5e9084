package io.rocecm.capture.file;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Named;

/** Jazzer's target: any text is read as frames, or is refused in one line. {@link CaptureFuzzer} covers what follows the reading. */
public final class HexFuzzer {
    private HexFuzzer() {}

    /** Seeds the corpus with the first frame of each recording of Linux, taking the notations in turn. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        List<UnaryOperator<String>> notations =
                HexInputTest.notations().map(Named::getPayload).toList();
        List<Path> recordings = CaptureFuzzer.recordings();
        for (int i = 0; i < Math.max(recordings.size(), notations.size()); i++) {
            String text = CaptureReaderTest.read(CaptureFuzzer.startOf(recordings.get(i % recordings.size()))).stream()
                    .limit(1)
                    .map(frame -> HexFormat.of().formatHex(frame.toByteArray()))
                    .map(notations.get(i % notations.size()))
                    .collect(Collectors.joining());
            Files.writeString(corpus.resolve("seed" + i), text);
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        read(input, 1);
    }

    static void read(byte[] text, int beatBytes) throws IOException {
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(text), beatBytes)) {
            for (long number = 1; reader.next(); number++) {
                if (reader.frame().copy().number() != number) {
                    throw new AssertionError("frames are numbered from 1, without gaps");
                }
            }
            reader.truncation().ifPresent(Examination::print);
            reader.skippedText().ifPresent(Examination::print);
        } catch (CaptureFormatException e) {
            Examination.print(e.getMessage());
        }
    }
}
