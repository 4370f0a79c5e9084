package io.rocecm.tools.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.internal.Outlet;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class ConsoleTest {
    private static final String LINE = "x".repeat(999);
    private static final int LINES = 2 * Outlet.BACKLOG_BYTES / 1000;

    private final CompletableFuture<Boolean> resumed = new CompletableFuture<>();
    private final ByteArrayOutputStream read = new ByteArrayOutputStream();
    private final ByteArrayOutputStream paused = new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            resumed.join();
            super.write(bytes, offset, length);
        }
    };

    @Test
    void resultsPastTheBacklogAreDroppedWholeAndCounted() {
        flood(new Console(paused, read), Console::line);

        List<String> kept = paused.toString(UTF_8).lines().toList();
        assertThat(Set.copyOf(kept)).containsOnly(LINE);
        assertThat(paused.size()).isBetween(Outlet.BACKLOG_BYTES * 9 / 10, Outlet.BACKLOG_BYTES);
        assertThat(read.toString(UTF_8).lines())
                .containsExactly(
                        "rocecm: standard output is not being read, so lines are being dropped",
                        "rocecm: standard output was not read in time; lines dropped: " + (LINES - kept.size()));
    }

    @Test
    void soAreWarnings() {
        flood(new Console(read, paused), Console::warn);

        List<String> kept = paused.toString(UTF_8).lines().toList();
        assertThat(kept.get(kept.size() - 1))
                .isEqualTo("rocecm: standard error was not read in time; lines dropped: " + (LINES - kept.size() + 1));
    }

    private void flood(Console console, BiConsumer<Console, String> print) {
        console.stopWaiting();
        for (int i = 0; i < LINES; i++) {
            print.accept(console, LINE);
        }
        resumed.complete(true);
        assertThat(console.finish(CompletableFuture::new, false)).isTrue();
    }
}
