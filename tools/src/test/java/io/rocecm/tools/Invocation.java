package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;

/** One run of the command inside the test's own process. */
final class Invocation {
    record Result(int status, List<String> out, String err) {}

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Interrupt interrupt = new Interrupt();
    private final CompletableFuture<Integer> status;

    private Invocation(Executor where, String... args) {
        status = CompletableFuture.supplyAsync(() -> Rocecm.run(new Console(out, err), interrupt, args), where);
    }

    static Result run(String... args) {
        return new Invocation(Runnable::run, args).result();
    }

    static Invocation start(String... args) {
        return new Invocation(task -> new Thread(task).start(), args);
    }

    /** An address of our own for UDP port 4791, since other builds may be running on this host. */
    static String freshLoopback() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return "127.%d.%d.%d".formatted(random.nextInt(64, 255), random.nextInt(256), random.nextInt(1, 255));
    }

    Invocation awaitOutput(String text) throws InterruptedException {
        return await(out, text);
    }

    Invocation awaitError(String text) throws InterruptedException {
        return await(err, text);
    }

    private Invocation await(ByteArrayOutputStream stream, String text) throws InterruptedException {
        while (!status.isDone() && !stream.toString(StandardCharsets.UTF_8).contains(text)) {
            Thread.sleep(5);
        }
        assertThat(stream.toString(StandardCharsets.UTF_8))
                .as(err.toString(StandardCharsets.UTF_8))
                .contains(text);
        return this;
    }

    /** What it has printed so far. */
    List<String> lines() {
        return out.toString(StandardCharsets.UTF_8).lines().toList();
    }

    /** As after SIGINT. */
    Result interrupt() {
        interrupt.raise();
        return result();
    }

    Result result() {
        return new Result(status.join(), lines(), err.toString(StandardCharsets.UTF_8));
    }
}
