package io.rocecm.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process that we started. Its output goes to files, so that reading it takes no time from the measure. */
final class Child implements AutoCloseable {
    static final Path ROOT = Path.of(System.getProperty("rocecm.root", "."));
    static final Path ROCECM = ROOT.resolve("rocecm");
    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    /** A guard against hangs, above the soak's length. */
    private static final Duration PATIENCE = Duration.ofMinutes(20);

    private final List<String> command;
    private final Path out = Files.createTempFile("rocecm-", ".out");
    private final Path err = Files.createTempFile("rocecm-", ".err");
    private final long began = System.nanoTime();
    private final Process process;

    private Child(List<String> command) throws IOException {
        this.command = command;
        process = new ProcessBuilder(command)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
    }

    static Child start(Object... words) throws IOException {
        return new Child(Arrays.stream(words).map(String::valueOf).toList());
    }

    /** One of our classes, in a JVM with the collector that {@code rocecm} uses. Running out of memory ends it. */
    static Child java(String options, Class<?> main, Object... arguments) throws IOException {
        List<Object> words = new ArrayList<>(List.of(JAVA, "-cp", System.getProperty("java.class.path")));
        words.addAll(List.of("-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError", "--enable-native-access=ALL-UNNAMED"));
        words.addAll(List.of("-Dio.netty.machineId=02:00:00:00:00:00", "-Drocecm.root=" + ROOT));
        words.addAll(List.of(options.split(" ")));
        words.add(main.getName());
        words.addAll(List.of(arguments));
        return start(words.toArray());
    }

    /** Waits for a successful end. To what it printed are added its {@code seconds} and {@code errorLines}. */
    Figures finish() throws IOException, InterruptedException {
        try (Child self = this) {
            boolean ended = self.process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            double seconds = seconds();
            if (!ended || process.exitValue() != 0) {
                throw failure(ended ? "exited with status " + process.exitValue() : "did not end");
            }
            Figures figures = Figures.parse(output() + "\n" + errors());
            figures.add("seconds", seconds);
            figures.add("errorLines", (double) errors().lines().count());
            return figures;
        }
    }

    /** Waits until it has printed a word. */
    void await(String word) throws IOException, InterruptedException {
        while (!output().contains(word)) {
            if (process.waitFor(5, TimeUnit.MILLISECONDS) || seconds() > PATIENCE.toSeconds()) {
                throw failure("never printed '" + word + "'");
            }
        }
    }

    /** Sends SIGTERM, and waits for a successful end. */
    void terminate() throws IOException, InterruptedException {
        process.destroy();
        if (!process.waitFor(1, TimeUnit.MINUTES) || process.exitValue() != 0) {
            throw failure("did not end well after SIGTERM");
        }
    }

    /** The most that has been resident so far. */
    double peakMegabytes() throws IOException {
        String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
        return Figures.parse(status.replaceAll(":\\s+", "=")).max("VmHWM") * 1024 / 1e6;
    }

    double seconds() {
        return (System.nanoTime() - began) / 1e9;
    }

    String output() throws IOException {
        return Files.readString(out);
    }

    String errors() throws IOException {
        return Files.readString(err);
    }

    private IOException failure(String what) throws IOException {
        String said = (output() + errors()).strip();
        return new IOException(
                String.join(" ", command) + " " + what + ":\n" + said.substring(Math.max(said.length() - 4000, 0)));
    }

    /** SIGKILL, for it and whatever it started. */
    @Override
    public void close() throws IOException {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        Files.deleteIfExists(out);
        Files.deleteIfExists(err);
    }
}
