package io.rocecm.tools.daemon;

import io.rocecm.host.TaskTimers;
import io.rocecm.host.json.JsonObject;
import io.rocecm.host.socket.Caller;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Option;

/** Which daemon a command talks to. */
@SuppressWarnings("NullAway.Init") // picocli fills the field.
final class SocketOption {
    private static final TaskTimers TIMERS = (delay, task) -> {
        CompletableFuture<Void> timer = CompletableFuture.runAsync(
                task, CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS));
        return () -> timer.cancel(false);
    };

    @Option(names = "--socket", required = true, paramLabel = "PATH", description = "The daemon's socket.")
    private Path socket;

    /** Asks about every client's connections. Returns the reply, which may be a refusal. */
    Map<String, Object> ask(String op, JsonObject request) throws IOException {
        return Caller.ask(socket, op, fields -> request.writeTo(fields.with("all", true)), TIMERS);
    }

    static void requireOk(Map<String, Object> reply) throws IOException {
        if (!Boolean.TRUE.equals(reply.get("ok"))) {
            throw new IOException(String.valueOf(reply.get("text")));
        }
    }
}
