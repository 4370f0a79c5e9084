package io.rocecm.tools.live;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.PrivateData;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Faults;
import io.rocecm.tools.options.DataPeerOptions;
import io.rocecm.tools.options.DepthOptions;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.options.PeerOptions;
import io.rocecm.tools.options.SimOptions;
import io.rocecm.tools.options.StateOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm listen}. */
@Command(name = "listen", description = "Accept connections, until interrupted.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ListenCommand implements Callable<Integer>, RequestHandler {
    @ParentCommand
    private CommandContext rocecm;

    @Parameters(
            paramLabel = "ADDR:PORT",
            description = "Where to listen. 0.0.0.0 is every IPv4 address, and [::] every address.")
    private ServiceAddress address;

    @Option(
            names = "--data",
            paramLabel = "HEX",
            description = "Private data for each answer: up to 196 bytes, or 148 with --reject (iWARP: 251).")
    private PrivateData data = PrivateData.EMPTY;

    @Option(names = "--reject", description = "Reject every request.")
    private boolean reject;

    @Option(names = "--count", paramLabel = "N", description = "Exit once N connections have ended.")
    private long count = Long.MAX_VALUE;

    @Option(names = "--delay", paramLabel = "DURATION", description = "Wait this long before each answer.")
    private Duration delay = Duration.ZERO;

    @Option(
            names = "--hold",
            paramLabel = "DURATION",
            description = "Disconnect after this long (default: leave it to the peer).")
    private @Nullable Duration hold;

    @Option(
            names = "--backlog",
            paramLabel = "N",
            description = "Requests that may wait for an answer (default: 1024).")
    private int backlog = Endpoint.DEFAULT_BACKLOG;

    @Option(names = "--quiet", description = "Print only 'listening' and the totals.")
    private boolean quiet;

    @Mixin
    private DepthOptions depths;

    @Mixin
    private PeerOptions peers;

    @Mixin
    private DataPeerOptions offers;

    @Mixin
    private StateOptions state;

    @Mixin
    private LiveOptions live;

    @Mixin
    private SimOptions sim;

    private final CompletableFuture<Boolean> enough = new CompletableFuture<>();
    private final Set<Long> open = new HashSet<>();
    private CompletableFuture<Void> readerCheck = CompletableFuture.completedFuture(null);
    private ConnectionOptions options;
    private LiveSession session;
    private long established;
    private long failed;
    private long ended;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (count < 1) {
            throw new IllegalArgumentException("--count is " + count + ", but must be at least 1");
        }
        live.peers = peers.limits();
        live.state = state.settings();
        offers.applyTo(live);
        options = live.applyTo(depths.toBuilder()).privateData(data).build();
        CompletableFuture<Boolean> interrupted = rocecm.interrupt.watch();
        LiveSession.Callbacks callbacks =
                quiet && delay.isZero() ? LiveSession.Callbacks.ON_THE_LOOP : LiveSession.Callbacks.ON_OWN_THREAD;
        try (LiveSession opened = new LiveSession(
                live, rocecm, callbacks, live.simulation(sim, address.host(), rocecm), this::onAdopted)) {
            session = opened;
            checkData(session.endpoint().limits());
            session.listen(address, backlog, this, this::offerRegion);
            session.await(enough, interrupted);
        }
        if (quiet) {
            session.log.totals(established, failed);
        }
        if (ended == 0 && !live.counters && !session.drops().isEmpty()) {
            rocecm.console.warn("no request got through; dropped: " + session.drops());
        }
        return Exit.DONE;
    }

    private void offerRegion() {
        offers.offerRegion(session.host(), live).ifPresent(session.log::region);
    }

    /** Now, and not when the first request comes. */
    private void checkData(Endpoint.Limits limits) {
        int capacity = reject ? limits.rejectData() : limits.acceptData();
        if (data.size() > capacity) {
            session.startFailed();
            throw new IllegalArgumentException("private data is " + data.size() + " bytes, but a "
                    + (reject ? "rejection" : "reply") + " carries at most " + capacity);
        }
    }

    /** Callbacks share one thread, so a connection's events come in order. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // ended() never fails.
    public void onRequest(ConnectionRequest request) {
        if (!quiet) {
            session.log.request(request);
        }
        request.ended().thenAccept(ending -> Faults.escalating(() -> onEnded(request.number(), ending)));
        if (delay.isZero()) {
            answer(request);
        } else {
            session.afterUnless(request.ended(), delay, () -> answer(request));
        }
    }

    @Override
    public void onRefused(ServiceAddress peer, Ending why) {
        if (!quiet) {
            session.log.refused(peer, why);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure is reported through ended().
    private void answer(ConnectionRequest request) {
        if (reject) {
            request.reject(data);
        } else {
            request.accept(options).thenAccept(connection -> Faults.escalating(() -> onEstablished(connection)));
        }
    }

    private void onEstablished(Connection connection) {
        if (!quiet) {
            session.log.established(connection, false);
        }
        if (offers.echo) {
            session.host().echo(connection);
        }
        keep(connection);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // ended() never fails.
    private void onAdopted(LiveSession opening, Connection connection) {
        session = opening;
        if (!quiet) {
            session.log.adopted(connection);
        }
        keep(connection);
        connection.ended().thenAccept(ending -> Faults.escalating(() -> onEnded(connection.number(), ending)));
    }

    private void keep(Connection connection) {
        established++;
        open.add(connection.number());
        if (hold != null) {
            session.afterUnless(connection.ended(), hold, connection::close);
        }
    }

    private void onEnded(long number, Ending ending) {
        boolean wasEstablished = open.remove(number);
        failed += wasEstablished ? 0 : 1;
        if (!quiet && wasEstablished) {
            session.log.disconnected(number, ending);
        } else if (!quiet) {
            session.log.failed(number, ending);
        }
        if (++ended >= count) {
            enough.complete(true);
        } else if (!quiet && readerCheck.isDone()) {
            // Only writing this ending's line shows whether anybody still reads.
            readerCheck = rocecm.console.written().thenRun(this::endIfUnread);
        }
    }

    private void endIfUnread() {
        if (rocecm.console.readerHasGone()) {
            enough.complete(true);
        }
    }
}
