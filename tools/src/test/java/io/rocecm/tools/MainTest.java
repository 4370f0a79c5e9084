package io.rocecm.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MainTest {
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Console console = new Console(OutputStream.nullOutputStream(), err);

    @Test
    void aCommandThatFinishesAfterASignalKeepsItsStatus() {
        assertThat(Main.awaitStatus(CompletableFuture.completedFuture(Exit.DONE), 1, console))
                .isEqualTo(Exit.DONE);
        assertThat(err.size()).isZero();
    }

    @Test
    void oneThatIsCutShortSaysSo() throws InterruptedException {
        assertThat(Main.awaitStatus(new CompletableFuture<>(), 1, console)).isEqualTo(Exit.FAILED);
        while (err.size() == 0) {
            Thread.sleep(10);
        }
        assertThat(err.toString(UTF_8)).contains("the output is incomplete");
    }
}
