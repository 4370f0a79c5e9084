package io.rocecm.tools.live;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.DeviceChoice;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.output.JsonLine;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm bench}. */
@Command(name = "bench", description = "Measure connect-and-disconnect cycles against a listener.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BenchCommand implements Callable<Integer> {
    private static final int MAX_CONNECTIONS = 50_000_000;
    private static final int MAX_IN_FLIGHT = 100_000;
    /** A shorter run is taken for a check, not a measurement. */
    private static final int WORTH_WARMING_UP = 10_000;

    private static final int WARM_UP_RUN = 2000;

    @ParentCommand
    private CommandContext rocecm;

    @Parameters(paramLabel = "ADDR:PORT", description = "The listener, such as 'rocecm listen --quiet --device none'.")
    private ServiceAddress peer;

    @Option(names = "--connections", paramLabel = "N", description = "Cycles to measure (default: 100000).")
    private int connections = 100_000;

    @Option(names = "--in-flight", paramLabel = "N", description = "Cycles at once (default: 32).")
    private int inFlight = 32;

    @Option(
            names = "--warm-up",
            paramLabel = "DURATION",
            description = "Run unmeasured cycles for this long first (default: until the JIT compiler is idle, at most"
                    + " 20s; none below 10000 connections).")
    private @Nullable Duration warmUp;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Give up if the first connection takes this long (default: 10s).")
    private Duration timeout = Duration.ofSeconds(10);

    @Option(names = "--from", paramLabel = "ADDR", description = "Our address (default: by the route).")
    private @Nullable InetAddress from;

    @Mixin
    private LiveOptions live = new LiveOptions();

    private volatile boolean answered;

    BenchCommand() {
        live.device = DeviceChoice.Builtin.NONE;
    }

    @Override
    public Integer call() throws IOException {
        requireWithin("--connections", connections, MAX_CONNECTIONS);
        requireWithin("--in-flight", inFlight, MAX_IN_FLIGHT);
        Cycles measured;
        try (LiveSession session = new LiveSession(live, rocecm, LiveSession.Callbacks.ON_THE_LOOP)) {
            Supplier<CompletableFuture<Connection>> connect = connector(session.endpoint());
            boolean warms = warmUp == null ? connections >= WORTH_WARMING_UP : !warmUp.isZero();
            measured = warms ? warmUp(session, connect) : null;
            if (measured == null || measured.isPromising()) {
                measured = await(Cycles.start(connect, connections, inFlight));
            }
            if (!answered) {
                session.recording().spare();
            }
        }
        return report(measured.result().join());
    }

    /** Many short runs, since the JIT compiler would start again on meeting a run's end for the first time. Returns the last. */
    @SuppressWarnings("FutureReturnValueIgnored") // Stopping cannot fail.
    private Cycles warmUp(LiveSession session, Supplier<CompletableFuture<Connection>> connect) {
        CompletableFuture<Void> warm = new CompletableFuture<>();
        if (warmUp == null) {
            CompilerWatch.whenIdle(session, () -> warm.complete(null));
        } else {
            session.after(warmUp, () -> warm.complete(null));
        }
        Cycles run;
        do {
            run = Cycles.start(connect, Math.max(WARM_UP_RUN, inFlight), inFlight);
            // Not on warm alone, which would keep every finished run.
            CompletableFuture.anyOf(warm, run.result()).thenRun(run::stop);
        } while (await(run).isFaultless() && !warm.isDone());
        return run;
    }

    /** Returns when the cycles are done, or at a signal. */
    private Cycles await(Cycles cycles) {
        CompletableFuture.anyOf(cycles.result(), rocecm.interrupt.watch()).join();
        return cycles;
    }

    /** Only until the listener has answered once is there a time limit, whose timer would itself be measured. */
    private Supplier<CompletableFuture<Connection>> connector(Endpoint endpoint) {
        ConnectionOptions.Builder builder = live.applyTo(ConnectionOptions.builder());
        if (from != null) {
            builder.from(from);
        }
        ConnectionOptions unlimited = builder.build();
        ConnectionOptions limited = builder.timeout(timeout).build();
        return () -> answered
                ? endpoint.connect(peer, unlimited)
                : endpoint.connect(peer, limited)
                        .whenComplete((connection, failure) -> answered = answered || failure == null);
    }

    private int report(Cycles.Result result) {
        Optional<Ending> failure = result.firstFailure();
        failure.ifPresent(ending -> rocecm.console.warn("the first failure: " + ending));
        if (failure.isPresent() && failure.get().reason() == EndReason.ADDRESS_UNAVAILABLE) {
            return Exit.UNUSABLE;
        }
        if (live.json) {
            rocecm.console.line(new JsonLine()
                    .with("type", "summary")
                    .with("connections", result.attempted())
                    .with("failed", result.failed())
                    .with("perSecond", result.perSecond())
                    .with("p50Micros", result.percentileMicros(50))
                    .with("p99Micros", result.percentileMicros(99)));
        } else {
            rocecm.console.line(String.format(
                    "%d connections, %d failed, %d per second; a cycle takes %d us at the median and %d us at the 99th percentile",
                    result.attempted(),
                    result.failed(),
                    result.perSecond(),
                    result.percentileMicros(50),
                    result.percentileMicros(99)));
        }
        return failure.isEmpty() ? Exit.DONE : Exit.FAILED;
    }

    private static void requireWithin(String option, int value, int max) {
        if (value < 1 || value > max) {
            throw new IllegalArgumentException(option + " is " + value + ", but must be 1 to " + max);
        }
    }
}
