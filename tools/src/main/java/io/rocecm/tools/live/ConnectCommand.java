package io.rocecm.tools.live;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.TransportChoice;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Faults;
import io.rocecm.tools.options.DepthOptions;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.options.SimOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm connect}. */
@Command(name = "connect", description = "Connect, report what was agreed, and disconnect.")
@SuppressWarnings({"NullAway.Init", "FutureReturnValueIgnored"}) // picocli fills the fields; outcomes reach 'outcome'.
public final class ConnectCommand implements Callable<Integer> {
    /** The endpoint numbers its attempts from 1, and this command makes one. */
    private static final long NUMBER = 1;

    @ParentCommand
    private CommandContext rocecm;

    @Parameters(paramLabel = "ADDR:PORT", description = "The listener: HOST:PORT or [V6]:PORT.")
    private ServiceAddress peer;

    @Option(names = "--from", paramLabel = "ADDR", description = "Our address (default: by the route).")
    private @Nullable InetAddress from;

    @Option(
            names = "--data",
            paramLabel = "HEX",
            description = "Private data for the request: up to 56 bytes (iWARP: 251).")
    private PrivateData data = PrivateData.EMPTY;

    @Option(names = "--hold", paramLabel = "DURATION", description = "Stay connected this long, such as 250ms or 5s.")
    private Duration hold = Duration.ZERO;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description =
                    "Give up connecting, or disconnecting, after this long (default: when the retries run out, 77s).")
    private @Nullable Duration timeout;

    @Option(
            names = "--response-timeout",
            paramLabel = "DURATION",
            description = "Time for either end to answer one message (default: 4.3s).")
    private Duration responseTimeout = ConnectionOptions.defaults().responseTimeout();

    @Option(
            names = "--ack-timeout",
            paramLabel = "DURATION",
            description = "How long either queue pair waits for an ACK (default: 537ms).")
    private Duration ackTimeout = ConnectionOptions.defaults().ackTimeout();

    @Option(names = "--cm-retries", paramLabel = "N", description = "Times to resend a message: 0 to 15 (default: 15).")
    private int cmRetries = ConnectionOptions.defaults().cmRetries();

    @Option(names = "--traffic-class", paramLabel = "N", description = "The IP traffic class: 0 to 255 (default: 0).")
    private int trafficClass;

    @Mixin
    private DepthOptions depths;

    @Mixin
    private LiveOptions live;

    @Mixin
    private SimOptions sim;

    private final CompletableFuture<Integer> outcome = new CompletableFuture<>();
    private final CompletableFuture<Boolean> outOfPatience = new CompletableFuture<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        ConnectionOptions options = options();
        CompletableFuture<Boolean> interrupted = rocecm.interrupt.watch();
        try (LiveSession session = new LiveSession(
                live, rocecm, LiveSession.Callbacks.ON_OWN_THREAD, live.simulation(sim, from, rocecm))) {
            Endpoint endpoint = session.endpoint();
            session.betweenCallbacks(() -> endpoint.connect(peer, options)
                    .whenComplete(
                            (connection, failure) -> Faults.escalating(() -> onOutcome(session, connection, failure))));
            // By then one lost message has been made good, so silence is more than bad luck.
            Duration silence =
                    responseTimeout.plus(options.ackTimeout()).multipliedBy(3).dividedBy(2);
            session.after(silence, () -> explainSilence(session, endpoint.counters()));
            session.await(outcome, outOfPatience, interrupted);
        }
        return outcome.getNow(Exit.FAILED);
    }

    private ConnectionOptions options() {
        ConnectionOptions.Builder options = live.applyTo(depths.toBuilder())
                .privateData(data)
                .responseTimeout(responseTimeout)
                .ackTimeout(ackTimeout)
                .cmRetries(cmRetries)
                .trafficClass(trafficClass);
        if (from != null) {
            options.from(from);
        }
        if (timeout != null) {
            options.timeout(timeout);
        }
        return options.build();
    }

    /** The retries take over a minute, which would look like a hang. */
    private void explainSilence(LiveSession session, Map<String, Long> counters) {
        boolean answered =
                Stream.of("rep", "mra", "rej").anyMatch(type -> counters.getOrDefault("received." + type, 0L) > 0);
        if (live.via.kind() != TransportChoice.Kind.IWARP && !answered && !outcome.isDone()) {
            rocecm.console.warn("no answer from " + peer + " yet; still trying" + dropped(session));
        }
    }

    private static String dropped(LiveSession session) {
        String drops = session.drops();
        return drops.isEmpty() ? "" : " (dropped: " + drops + ")";
    }

    private void onOutcome(LiveSession session, Connection connection, @Nullable Throwable failure) {
        if (failure == null) {
            onEstablished(session, connection);
        } else if (failure instanceof ConnectionException typed) {
            onFailed(session, typed.ending());
        } else {
            outcome.completeExceptionally(failure);
        }
    }

    private void onFailed(LiveSession session, Ending ending) {
        if (ending.reason() == EndReason.ADDRESS_UNAVAILABLE) {
            rocecm.console.warn(ending.text());
            session.recording().spare();
            outcome.complete(Exit.UNUSABLE);
        } else {
            session.log.failed(NUMBER, ending);
            outcome.complete(Exit.FAILED);
        }
    }

    private void onEstablished(LiveSession session, Connection connection) {
        live.warnIfDeviceIsForgotten(peer.host(), rocecm);
        session.log.established(connection, true);
        connection.ended().thenAccept(ending -> Faults.escalating(() -> onEnded(session, ending)));
        session.afterUnless(connection.ended(), hold, connection::close);
        if (timeout != null) {
            session.afterUnless(connection.ended(), hold.plus(timeout), () -> outOfPatience.complete(true));
        }
    }

    private void onEnded(LiveSession session, Ending ending) {
        session.log.disconnected(NUMBER, ending);
        outcome.complete(
                switch (ending.reason()) {
                    case DISCONNECTED, PEER_DISCONNECTED, ENDPOINT_CLOSED -> Exit.DONE;
                    default -> Exit.FAILED;
                });
    }
}
