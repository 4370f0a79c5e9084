package io.rocecm.host;

import io.rocecm.api.internal.Callbacks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What this module's Jazzer targets share. */
final class Fuzzing {
    /** Relative to the run's folder, whose own path may be too long for a socket. */
    static final Path SOCKET = Path.of("fuzz.sock");

    /** One input's run. */
    interface Run {
        void run() throws IOException;
    }

    private Fuzzing() {}

    static void seed(byte[] input) throws IOException {
        Files.write(Files.createDirectories(Path.of("corpus")).resolve("seed" + Arrays.hashCode(input)), input);
    }

    static String sample(String name) throws IOException {
        return Files.readString(Path.of(System.getProperty("rocecm.root"), "testdata", "formats", name));
    }

    /** Also fails for a fault that the code catches and only logs, unless that is an {@link IOException}. */
    static void withoutFaults(Run run) {
        List<AssertionError> faults = new ArrayList<>();
        Callbacks.divertingReports(
                (what, fault) -> {
                    if (!(fault instanceof IOException)) {
                        faults.add(new AssertionError(what, fault));
                    }
                },
                () -> {
                    try {
                        run.run();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
        if (!faults.isEmpty()) {
            throw faults.get(0);
        }
    }
}
