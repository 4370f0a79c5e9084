package io.rocecm.tools.capture;

import io.rocecm.capture.file.CaptureReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The captures that {@code analyze} and {@code decode} read. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class CaptureFiles {
    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "pcap, pcapng or hex, compressed or not; - is standard input. Several are merged by time.")
    List<String> names;

    @Option(
            names = "--beat-bytes",
            paramLabel = "N",
            description = "The hex is beats of a bus of N bytes, first byte lowest.")
    int beatBytes = 1;

    boolean areSeveral() {
        return names.size() > 1;
    }

    String name() {
        return areSeveral() ? names.get(0) + " and " + (names.size() - 1) + " more" : CaptureInput.nameOf(names.get(0));
    }

    /** {@code watcher} may wrap each stream that is opened. */
    CaptureReader open(UnaryOperator<InputStream> watcher) throws IOException {
        if (!areSeveral()) {
            return CaptureReader.open(
                    watcher.apply(names.contains("-") ? System.in : Files.newInputStream(Path.of(names.get(0)))),
                    beatBytes);
        }
        if (names.contains("-")) {
            throw new IllegalArgumentException("standard input cannot be read together with files");
        }
        return CaptureReader.merge(names.stream().map(Path::of).toList(), beatBytes, watcher);
    }

    /** Their bytes together, or -1 for a pipe. */
    long size() throws IOException {
        long size = 0;
        for (String name : names) {
            if (name.equals("-") || !Files.isRegularFile(Path.of(name))) {
                return -1;
            }
            size += Files.size(Path.of(name));
        }
        return size;
    }

    static CaptureFiles of(String name) {
        CaptureFiles files = new CaptureFiles();
        files.names = List.of(name);
        return files;
    }
}
