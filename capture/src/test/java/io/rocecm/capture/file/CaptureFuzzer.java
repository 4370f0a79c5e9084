package io.rocecm.capture.file;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Jazzer's target: any file is refused with a {@link CaptureFormatException}, or goes through the decoder, the analyzer and
 * its reports without an exception, and without a control character in what they print.
 */
public final class CaptureFuzzer {
    /** Room for a handshake and some data. Longer seeds only slow the search. */
    private static final int SEED_BYTES = 4096;

    private CaptureFuzzer() {}

    /** Seeds the corpus with the start of each recording of Linux, and with the other containers. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        for (Path recording : recordings()) {
            Files.write(corpus.resolve(recording.getFileName()), startOf(recording));
        }
        Files.write(corpus.resolve("pcapng"), CaptureReaderTest.mixedPcapng());
        Files.write(
                corpus.resolve("gzip"),
                CaptureReaderTest.gzip(startOf(recordings().get(0))));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        Examination examination = new Examination();
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(input))) {
            while (reader.next()) {
                examination.add(reader.frame());
            }
            reader.truncation().ifPresent(Examination::print);
        } catch (CaptureFormatException e) {
            Examination.print(e.getMessage());
        }
        examination.finish();
    }

    static List<Path> recordings() throws IOException {
        List<Path> recordings = new ArrayList<>();
        Path directory = Path.of(System.getProperty("rocecm.root"), "testdata", "linux");
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.pcap")) {
            files.forEach(recordings::add);
        }
        recordings.sort(null);
        return recordings;
    }

    static byte[] startOf(Path recording) throws IOException {
        byte[] whole = Files.readAllBytes(recording);
        return Arrays.copyOf(whole, Math.min(whole.length, SEED_BYTES));
    }
}
