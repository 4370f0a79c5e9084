package io.rocecm.interop;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The Linux guest and its namespace. All tests share it; it boots on first use and goes when the JVM does. */
final class Guest {
    private static final String NUMBER = "11";
    private static final int BAR_BYTES = 4 << 20;
    private static @Nullable Guest shared;
    private static @Nullable AssertionError bootFailure;

    final Path share;
    final Path bar;

    private final Path folder;
    private final String namespace = Objects.requireNonNullElse(
            System.getenv("LAB_NS"), "rocecm-" + ProcessHandle.current().pid());

    private Guest() throws IOException {
        folder = Files.createTempDirectory("rocecm-lab");
        share = Files.createDirectory(folder.resolve("share"));
        bar = folder.resolve("bar");
        try (RandomAccessFile file = new RandomAccessFile(bar.toFile(), "rw")) {
            file.setLength(BAR_BYTES);
        }
    }

    static synchronized Guest shared() {
        if (bootFailure != null) {
            throw new AssertionError("the lab did not start", bootFailure);
        }
        if (shared == null) {
            try {
                shared = new Guest();
                Runtime.getRuntime().addShutdownHook(new Thread(shared::tearDown));
                // If the launcher has anything to build, it must do so where Maven has a network.
                run(new ProcessBuilder(Lab.ROCECM, "--version"));
                shared.boot();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (AssertionError e) {
                bootFailure = e;
                throw e;
            }
        }
        return shared;
    }

    void boot() {
        run(script("up", NUMBER));
    }

    void cutPower() {
        run(script("crash", NUMBER));
    }

    ProcessBuilder stream(String command) {
        return script("stream", NUMBER, command);
    }

    ProcessBuilder inNamespace(List<String> command) {
        ProcessBuilder builder = script("host");
        builder.command().addAll(command);
        return builder;
    }

    private void tearDown() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        run(script("down"));
        run(new ProcessBuilder("rm", "-rf", folder.toString()));
    }

    ProcessBuilder script(String... arguments) {
        ProcessBuilder builder =
                new ProcessBuilder(Lab.ROOT.resolve("interop/linux-peer").toString());
        builder.command().addAll(List.of(arguments));
        builder.environment()
                .putAll(Map.of("LAB_NS", namespace, "LAB_SHARE", share.toString(), "LAB_BAR", bar.toString()));
        return builder;
    }

    static void run(ProcessBuilder command) {
        new Program(String.join(" ", command.command()), command)
                .follow()
                .patience(Duration.ofMinutes(12))
                .awaitSuccess();
    }
}
