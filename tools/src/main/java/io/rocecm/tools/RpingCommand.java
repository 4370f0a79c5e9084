package io.rocecm.tools;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.TransferException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm rping}. The protocol is in {@link Rping}. */
@Command(name = "rping", description = "Ping by RDMA READ and WRITE, with librdmacm's rping or with itself.")
@SuppressWarnings({"NullAway.Init", "FutureReturnValueIgnored"}) // picocli fills the fields; those futures never fail.
final class RpingCommand implements Callable<Integer>, RequestHandler {
    private static final int WORD_BYTES = 64;

    @ParentCommand
    private Rocecm rocecm;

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
            names = "--any-length",
            description = "Allow sizes that are not multiples of 64. The model then takes them; v3 and v4 silicon is"
                    + " documented not to.")
    private boolean anyLength;

    @Mixin
    private LiveOptions live;

    private final CompletableFuture<ConnectionRequest> requested = new CompletableFuture<>();
    private Session session;
    private volatile CompletableFuture<?> awaited = requested;
    private CompletableFuture<Boolean> interrupted;
    private long pings;

    @Override
    public Integer call() throws IOException, InterruptedException {
        check();
        live.anyLength = anyLength;
        ConnectionOptions.Builder options =
                live.applyTo(ConnectionOptions.builder().maxReadsOut(1).maxReadsIn(1));
        interrupted = rocecm.interrupt.watch();
        interrupted.thenRun(() -> awaited.cancel(false));
        int status;
        try (Session opened = new Session(live, rocecm.console)) {
            session = opened;
            status = run(session.open(), options);
        }
        if (live.json && status != Exit.UNUSABLE) {
            rocecm.console.line(session.log.event("totals").with("pings", pings));
        }
        return status;
    }

    private void check() {
        require(server != client, "give either -s or -c");
        require(server || address != null, "a client needs the server's address: give -a");
        require(client || from == null, "-I is for a client; a server's address is -a");
        require(count >= 0, "-C is " + count + ", but must be 0 or more");
        require(!timeout.isZero(), "--timeout must be above 0");
        require(
                size == null || (size >= Rping.SMALLEST && size <= Rping.LARGEST),
                "-S is " + size + ", but must be " + Rping.SMALLEST + " to " + Rping.LARGEST);
        require(live.via.kind() != Carrier.Kind.IWARP, "rping needs an ERNIC, so it cannot go with --via iwarp");
        require(live.device != Places.Builtin.NONE, "rping moves data, so it cannot go with --device none");
        require(
                live.device == Places.Builtin.MODEL || live.driver.dma != null,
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

    private int run(Endpoint endpoint, ConnectionOptions.Builder options) throws IOException, InterruptedException {
        Connection connection;
        try {
            connection = server ? accept(endpoint, options.build()) : connect(endpoint, options);
        } catch (ConnectionException e) {
            if (e.reason() == EndReason.ADDRESS_UNAVAILABLE) {
                session.spareRecording();
                throw e;
            }
            session.log.failed(server ? requested.join().number() : 1, e.ending());
            return Exit.FAILED;
        } catch (CancellationException e) {
            return server ? Exit.DONE : Exit.FAILED;
        }
        session.log.established(connection, client);
        try {
            return converse(connection);
        } finally {
            connection.disconnect().thenAccept(ending -> session.log.disconnected(connection.number(), ending));
        }
    }

    private Connection connect(Endpoint endpoint, ConnectionOptions.Builder options)
            throws IOException, InterruptedException {
        if (from != null) {
            options.from(from);
        }
        return await(endpoint.connect(place(), options.timeout(timeout).build()));
    }

    private Connection accept(Endpoint endpoint, ConnectionOptions options) throws IOException, InterruptedException {
        session.betweenCallbacks(() -> {
            Listener listener = endpoint.listen(place(), this);
            session.startRecording();
            session.log.listening(listener.address());
            return listener;
        });
        ConnectionRequest request = await(requested);
        session.log.request(request);
        return await(request.accept(options));
    }

    private ServiceAddress place() {
        return address == null ? ServiceAddress.wildcard(port) : ServiceAddress.of(address, port);
    }

    @Override
    public void onRequest(ConnectionRequest request) {
        if (!requested.complete(request)) {
            request.reject();
        }
    }

    @Override
    public void onRefused(ServiceAddress peer, Ending why) {
        session.log.refused(peer, why);
    }

    private int converse(Connection connection) throws InterruptedException {
        try {
            if (server) {
                serve(connection);
            } else {
                ping(connection);
            }
            return Exit.DONE;
        } catch (CancellationException e) {
            return client && pings < count ? Exit.FAILED : Exit.DONE;
        } catch (TransferException e) {
            if (e.reason() == TransferException.Reason.FAILED) {
                return fail(requireNonNullElse(e.getMessage(), e.toString()));
            }
            CompletableFuture<Ending> ended = connection.disconnect();
            CompletableFuture.anyOf(ended, interrupted).join();
            Ending ending = ended.getNow(Ending.of(EndReason.CANCELLED, "interrupted"));
            return server && ending.reason() == EndReason.PEER_DISCONNECTED ? Exit.DONE : fail(ending.text());
        } catch (IOException | IllegalStateException e) {
            return fail(requireNonNullElse(e.getMessage(), e.toString()));
        }
    }

    /** A client that leaves ends this with a {@link TransferException}. */
    private void serve(Connection connection) throws IOException, InterruptedException {
        try (Rping.Server rping = new Rping.Server(connection, requireNonNullElse(size, Rping.LARGEST))) {
            while (!rocecm.console.isClosed()) {
                report(connection, "server ping data: ", await(rping.answer()));
            }
        }
    }

    private void ping(Connection connection) throws IOException, InterruptedException {
        int bytes = requireNonNullElse(size, WORD_BYTES);
        try (Rping.Client rping = new Rping.Client(connection, bytes)) {
            while ((count == 0 || pings < count) && !rocecm.console.isClosed()) {
                byte[] sent = Rping.pattern(pings, bytes);
                byte[] back = awaitPing(connection, rping.ping(sent));
                if (validate && !Arrays.equals(sent, back)) {
                    throw new ProtocolException("data mismatch at byte " + Arrays.mismatch(sent, back));
                }
                report(connection, "ping data: ", back);
            }
        }
        // A server ends only when it hears of this, so a lost DREQ must get the time to be resent.
        CompletableFuture.anyOf(connection.disconnect(), interrupted)
                .completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private byte[] awaitPing(Connection connection, CompletableFuture<byte[]> ping)
            throws IOException, InterruptedException {
        try {
            return await(ping.orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS));
        } catch (CancellationException e) {
            // The server may be reading our buffers. If they went before the DREQ, it would get an access error.
            CompletableFuture.anyOf(connection.disconnect())
                    .completeOnTimeout(false, 1, TimeUnit.SECONDS)
                    .join();
            throw e;
        }
    }

    private void report(Connection connection, String label, byte[] bytes) {
        if (live.json) {
            JsonLine line = session.log
                    .event("ping")
                    .with("connection", connection.number())
                    .with("sequence", pings)
                    .with("bytes", bytes.length);
            rocecm.console.line(verbose ? line.with("data", HexFormat.of().formatHex(bytes)) : line);
        } else if (verbose) {
            rocecm.console.line(label + Rping.text(bytes));
        }
        pings++;
    }

    private int fail(String why) {
        rocecm.console.warn("ping " + pings + " failed: " + why);
        return Exit.FAILED;
    }

    /** Throws {@link CancellationException} after a signal. */
    private <T> T await(CompletableFuture<T> future) throws IOException, InterruptedException {
        awaited = future;
        if (interrupted.isDone()) {
            throw new CancellationException();
        }
        try {
            return future.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TimeoutException) {
                throw new IOException("no answer within " + timeout.toMillis() + " ms", e);
            }
            throw e.getCause() instanceof IOException io ? io : new IOException(e.getMessage(), e);
        }
    }
}
