package io.rocecm.iwarp;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link StalledPeers} in JVMs of 64 MB. They spend most of their time waiting, so they run side by side. */
class SmallHeapTest {
    @Test
    void stalledPeersHarmNeitherOtherConnectionsNorClosing(@TempDir Path logs) throws Exception {
        Map<StalledPeers.Stall, Process> children = new EnumMap<>(StalledPeers.Stall.class);
        try {
            for (StalledPeers.Stall stall : StalledPeers.Stall.values()) {
                children.put(stall, start(stall, logs.resolve(stall.name())));
            }
            for (StalledPeers.Stall stall : children.keySet()) {
                boolean ended = children.get(stall).waitFor(2, TimeUnit.MINUTES);
                assertThat(Files.readString(logs.resolve(stall.name())))
                        .as(stall.name())
                        .endsWith("survived\n");
                assertThat(ended).as(stall.name()).isTrue();
            }
        } finally {
            children.values().forEach(Process::destroyForcibly);
        }
    }

    private static Process start(StalledPeers.Stall stall, Path log) throws Exception {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        StalledPeers.class.getName(),
                        stall.name())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }
}
