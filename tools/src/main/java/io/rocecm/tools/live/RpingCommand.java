package io.rocecm.tools.live;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.Generation;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.PeerLimits;
import io.rocecm.host.TransportChoice;
import io.rocecm.host.rping.Rping;
import io.rocecm.host.rping.RpingRun;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.options.PeerOptions;
import io.rocecm.tools.options.SimOptions;
import io.rocecm.tools.output.JsonLine;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm rping}. The protocol is in {@link RpingRun}. */
@Command(name = "rping", description = "Ping by RDMA READ and WRITE, with librdmacm's rping or with itself.")
@SuppressWarnings({"NullAway.Init", "FutureReturnValueIgnored"}) // picocli fills the fields; those futures never fail.
public final class RpingCommand implements Callable<Integer>, RpingRun.Observer {
    private static final int WORD_BYTES = 64;

    @ParentCommand
    private CommandContext rocecm;

    @Option(names = "-s", description = "Be the server, for one client.")
    private boolean server;

    @Option(names = "-c", description = "Be the client.")
    private boolean client;

    @Option(names = "-a", paramLabel = "ADDR", description = "The server's address (a server's default: all).")
    private @Nullable InetAddress address;

    @Option(names = "-p", paramLabel = "PORT", description = "The server's port (default: 7174).")
    private int port = Rping.PORT;

    @Option(names = "-I", paramLabel = "ADDR", description = "The client's own address (default: by the route).")
    private @Nullable InetAddress from;

    @Option(names = "-C", paramLabel = "COUNT", description = "The client's number of pings (default: no end).")
    private long count;

    @Option(
            names = "-S",
            paramLabel = "BYTES",
            description = "The size of a ping: 26 to 65535 (default: 64). For a server, the most (default: any).")
    private @Nullable Integer size;

    @Option(names = "-V", description = "The client checks what comes back.")
    private boolean validate;

    @Option(names = "-v", description = "Show the data of each ping.")
    private boolean verbose;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "The client's patience for connecting, each ping and disconnecting (default: 30s).")
    private Duration timeout = Duration.ofSeconds(30);

    @Option(
            names = "--ack-timeout",
            paramLabel = "DURATION",
            description = "How long either queue pair waits for an ACK (default: 537ms).")
    private @Nullable Duration ackTimeout;

    @Option(
            names = "--any-length",
            description = "Allow sizes that are not multiples of 64. The model then takes them; v3 and v4 silicon is"
                    + " documented not to.")
    private boolean anyLength;

    @Mixin
    private PeerOptions peers;

    @Mixin
    private LiveOptions live;

    @Mixin
    private SimOptions sim;

    private LiveSession session;
    private long number = 1;

    @Override
    public Integer call() throws IOException, InterruptedException {
        check();
        live.anyLength = anyLength;
        live.peers = peers.limits();
        ConnectionOptions.Builder options =
                live.applyTo(ConnectionOptions.builder().maxReadsOut(1).maxReadsIn(1));
        Optional.ofNullable(ackTimeout).ifPresent(options::ackTimeout);
        CompletableFuture<Boolean> interrupted = rocecm.interrupt.watch();
        RpingRun rping;
        boolean wentWell;
        try (LiveSession opened = new LiveSession(
                live,
                rocecm,
                LiveSession.Callbacks.ON_OWN_THREAD,
                live.simulation(sim, server ? address : from, rocecm))) {
            session = opened;
            rping = new RpingRun(role(), session, this);
            interrupted.thenRun(rping::stop);
            wentWell = run(rping, options);
        }
        if (live.json) {
            rocecm.console.line(session.log.event("totals").with("pings", rping.pings()));
        }
        return wentWell ? Exit.DONE : Exit.FAILED;
    }

    private void check() {
        require(server != client, "give either -s or -c");
        require(server || address != null, "a client needs the server's address: give -a");
        require(client || from == null, "-I is for a client; a server's address is -a");
        require(client || ackTimeout == null, "--ack-timeout is for a client, whose request sets it for both ends");
        require(server || peers.limits().equals(PeerLimits.NONE), "--allow and --max-per-peer are for a server");
        require(count >= 0, "-C is " + count + ", but must be 0 or more");
        require(!timeout.isZero(), "--timeout must be above 0");
        require(
                size == null || (size >= Rping.SMALLEST && size <= Rping.LARGEST),
                "-S is " + size + ", but must be " + Rping.SMALLEST + " to " + Rping.LARGEST);
        require(
                live.via.kind() != TransportChoice.Kind.IWARP,
                "rping needs an ERNIC, so it cannot go with --via iwarp");
        require(live.device != DeviceChoice.Builtin.NONE, "rping moves data, so it cannot go with --device none");
        require(
                live.device == DeviceChoice.Builtin.MODEL || live.driver.dma != null,
                "rping needs memory for its rings and buffers; give --dma");
        require(!live.driver.hardwareHandshake, "rping rings the doorbells itself, so leave out --hardware-handshake");
        require(
                size == null || size % WORD_BYTES == 0 || anyLength || live.driver.generation == Generation.V1,
                "-S is " + size + ", but a " + live.driver.generation + " ERNIC moves only multiples of " + WORD_BYTES
                        + " bytes; --any-length lifts that in the model");
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private RpingRun.Role role() {
        return server
                ? new RpingRun.Server(requireNonNullElse(size, Rping.LARGEST))
                : new RpingRun.Client(requireNonNullElse(size, WORD_BYTES), count, validate, timeout);
    }

    private boolean run(RpingRun rping, ConnectionOptions.Builder options) throws IOException, InterruptedException {
        ServiceAddress place = address == null ? ServiceAddress.wildcard(port) : ServiceAddress.of(address, port);
        try {
            if (server) {
                session.listen(place, Endpoint.DEFAULT_BACKLOG, rping);
                return rping.accept(options.build());
            }
            Optional.ofNullable(from).ifPresent(options::from);
            return rping.connect(
                    session.endpoint(), place, options.timeout(timeout).build());
        } catch (ConnectionException e) {
            if (e.reason() == EndReason.ADDRESS_UNAVAILABLE) {
                session.recording().spare();
                throw e;
            }
            session.log.failed(number, e.ending());
            return false;
        }
    }

    @Override
    public void requested(ConnectionRequest request) {
        number = request.number();
        session.log.request(request);
    }

    @Override
    public void refused(ServiceAddress peer, Ending why) {
        session.log.refused(peer, why);
    }

    @Override
    public void established(Connection connection) {
        if (client) {
            live.warnIfDeviceIsForgotten(connection.peer().host(), rocecm);
        }
        session.log.established(connection, client);
    }

    @Override
    public boolean pinged(Connection connection, long sequence, byte[] bytes) {
        if (live.json) {
            JsonLine line = session.log
                    .event("ping")
                    .with("connection", connection.number())
                    .with("sequence", sequence)
                    .with("bytes", bytes.length);
            rocecm.console.line(verbose ? line.with("data", HexFormat.of().formatHex(bytes)) : line);
        } else if (verbose) {
            rocecm.console.line((server ? "server ping data: " : "ping data: ") + Rping.text(bytes));
        }
        return !rocecm.console.isClosed();
    }

    @Override
    public void pingFailed(long sequence, String why) {
        rocecm.console.warn("ping " + sequence + " failed: " + why);
    }

    @Override
    public void disconnected(Connection connection, Ending ending) {
        session.log.disconnected(connection.number(), ending);
    }
}
