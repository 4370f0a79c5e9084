package io.rocecm.host.rping;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.TransferException;
import io.rocecm.host.TaskTimers;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * One end of an rping, from its first ping to its disconnection, on the caller's thread. It makes its connection, or
 * goes on over one that it is given. A server takes one client: listen with this as the handler.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Those futures never fail.
public final class RpingRun implements RequestHandler {
    private static final Duration LAST_WAIT = Duration.ofSeconds(1);

    /** Which end this is. */
    public sealed interface Role {}

    /**
     * The end that pings.
     *
     * @param count zero for no end
     * @param timeout for each ping, and for disconnecting
     */
    public record Client(int size, long count, boolean validate, Duration timeout) implements Role {}

    /** The end that answers pings of up to this size. */
    public record Server(int largest) implements Role {}

    /** Hears how a run goes. */
    public interface Observer {
        void requested(ConnectionRequest request);

        void refused(ServiceAddress peer, Ending why);

        void established(Connection connection);

        /** Returns whether to go on. */
        boolean pinged(Connection connection, long sequence, byte[] bytes);

        void pingFailed(long sequence, String why);

        void disconnected(Connection connection, Ending ending);
    }

    private final Role role;
    private final TaskTimers timers;
    private final Observer observer;
    private final CompletableFuture<ConnectionRequest> requested = new CompletableFuture<>();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile CompletableFuture<?> awaited = requested;
    private long pings;

    public RpingRun(Role role, TaskTimers timers, Observer observer) {
        this.role = role;
        this.timers = timers;
        this.observer = observer;
    }

    /** Connects, and goes on as {@link #over}. */
    public boolean connect(Endpoint endpoint, ServiceAddress server, ConnectionOptions options)
            throws IOException, InterruptedException {
        try {
            return over(await(endpoint.connect(server, options)));
        } catch (CancellationException e) {
            return false;
        }
    }

    /** Accepts the first request, and goes on as {@link #over}. */
    public boolean accept(ConnectionOptions options) throws IOException, InterruptedException {
        try {
            ConnectionRequest request = await(requested);
            observer.requested(request);
            return over(await(request.accept(options)));
        } catch (CancellationException e) {
            return true;
        }
    }

    /** Pings or answers over an established connection, and then disconnects it. Returns whether all went well. */
    public boolean over(Connection connection) throws InterruptedException {
        observer.established(connection);
        try {
            return converse(connection);
        } finally {
            connection.disconnect().thenAccept(ending -> observer.disconnected(connection, ending));
        }
    }

    /** Ends the run early, from any thread. */
    public void stop() {
        stopped.complete(true);
        awaited.cancel(false);
    }

    public long pings() {
        return pings;
    }

    @Override
    public void onRequest(ConnectionRequest request) {
        if (!requested.complete(request)) {
            request.reject();
        }
    }

    @Override
    public void onRefused(ServiceAddress peer, Ending why) {
        observer.refused(peer, why);
    }

    private boolean converse(Connection connection) throws InterruptedException {
        try {
            if (role instanceof Client client) {
                ping(connection, client);
            } else {
                serve(connection, (Server) role);
            }
            return true;
        } catch (CancellationException e) {
            return !(role instanceof Client client && pings < client.count);
        } catch (TransferException e) {
            if (e.reason() == TransferException.Reason.FAILED) {
                return fail(requireNonNullElse(e.getMessage(), e.toString()));
            }
            CompletableFuture<Ending> ended = connection.disconnect();
            join(CompletableFuture.anyOf(ended, stopped));
            Ending ending = ended.getNow(Ending.of(EndReason.CANCELLED, "interrupted"));
            return (role instanceof Server && ending.reason() == EndReason.PEER_DISCONNECTED) || fail(ending.text());
        } catch (IOException | IllegalStateException e) {
            return fail(requireNonNullElse(e.getMessage(), e.toString()));
        }
    }

    /** A client that leaves ends this with a {@link TransferException}. */
    private void serve(Connection connection, Server server) throws IOException, InterruptedException {
        try (Rping.Server rping = new Rping.Server(connection, server.largest)) {
            boolean wanted = true;
            while (wanted) {
                wanted = report(connection, await(rping.answer()));
            }
        }
    }

    private void ping(Connection connection, Client client) throws IOException, InterruptedException {
        try (Rping.Client rping = new Rping.Client(connection, client.size)) {
            boolean wanted = true;
            while (wanted && (client.count == 0 || pings < client.count)) {
                byte[] sent = Rping.pattern(pings, client.size);
                byte[] back = awaitPing(connection, rping.ping(sent), client.timeout);
                if (client.validate && !Arrays.equals(sent, back)) {
                    throw new ProtocolException("data mismatch at byte " + Arrays.mismatch(sent, back));
                }
                wanted = report(connection, back);
            }
        }
        // A server ends only when it hears of this, so a lost DREQ must get the time to be resent.
        awaitAny(client.timeout, connection.disconnect(), stopped);
    }

    private byte[] awaitPing(Connection connection, CompletableFuture<byte[]> ping, Duration timeout)
            throws IOException, InterruptedException {
        Scheduler.Timer limit = timers.after(
                timeout,
                () -> ping.completeExceptionally(new IOException("no answer within " + timeout.toMillis() + " ms")));
        try {
            return await(ping);
        } catch (CancellationException e) {
            // The server may be reading our buffers. If they went before the DREQ, it would get an access error.
            awaitAny(LAST_WAIT, connection.disconnect());
            throw e;
        } finally {
            limit.cancel();
        }
    }

    private void awaitAny(Duration patience, CompletableFuture<?>... futures) {
        CompletableFuture<Object> first = CompletableFuture.anyOf(futures);
        Scheduler.Timer limit = timers.after(patience, () -> first.complete(false));
        join(first);
        limit.cancel();
    }

    private void join(CompletableFuture<?> future) {
        timers.drive(future);
        future.join();
    }

    private boolean report(Connection connection, byte[] bytes) {
        return observer.pinged(connection, pings++, bytes);
    }

    private boolean fail(String why) {
        observer.pingFailed(pings, why);
        return false;
    }

    /** Throws {@link CancellationException} once the run is stopped. */
    private <T> T await(CompletableFuture<T> future) throws IOException, InterruptedException {
        awaited = future;
        if (stopped.isDone()) {
            throw new CancellationException();
        }
        timers.drive(future);
        try {
            return future.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof IOException io ? io : new IOException(e.getMessage(), e);
        }
    }
}
