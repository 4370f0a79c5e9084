package io.rocecm.testkit.conform;

import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.internal.Psn;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A transport as one blocking thread sees it. Waiting goes through the loop, so it takes real time on a real loop and none on
 * a simulated one.
 */
final class BlockingTransport implements Transport.Receiver {
    /** Far more than a peer sends between two steps; a flood beyond it is dropped. */
    private static final int BACKLOG = 4096;

    /** A packet from {@code peer} to {@code local}, and when the loop saw it. */
    record Arrival(Packet packet, InetAddress peer, InetAddress local, long time) {}

    private final Transport transport;
    private final Loop loop;
    private final Queue<Arrival> arrivals = new ArrayBlockingQueue<>(BACKLOG);
    private volatile CompletableFuture<Boolean> wakeUp = new CompletableFuture<>();
    private volatile @Nullable String trouble;
    private volatile boolean ethernet;
    private int nextPsn;

    BlockingTransport(Transport transport) {
        this.transport = transport;
        loop = transport.loop();
    }

    /** Binds the address that leads to the peer, and returns it. */
    InetAddress openTowards(@Nullable InetAddress from, InetAddress peer) throws IOException {
        CompletableFuture<Route> route = new CompletableFuture<>();
        loop.execute(() -> {
            transport.start(this);
            relay(transport.route(from, peer), route);
        });
        InetAddress local = result(route).local();
        bind(local);
        return local;
    }

    void openAt(InetAddress local) throws IOException {
        loop.execute(() -> transport.start(this));
        bind(local);
    }

    private void bind(InetAddress local) throws IOException {
        CompletableFuture<List<Link>> bound = new CompletableFuture<>();
        loop.execute(() -> {
            try {
                bound.complete(transport.bind(local));
            } catch (IOException | RuntimeException e) {
                bound.completeExceptionally(e);
            }
        });
        result(bound);
    }

    private static <T> void relay(CompletionStage<T> from, CompletableFuture<T> to) {
        from.handle((value, failure) -> failure == null ? to.complete(value) : to.completeExceptionally(failure));
    }

    private <T> T result(CompletableFuture<T> future) throws IOException {
        loop.await(future);
        try {
            return future.join();
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw cause instanceof IOException io ? io : new IOException(cause.getMessage(), cause);
        }
    }

    /** A scheduler with a simulated clock is its own workers. */
    Pace.Clock clock() {
        return loop.workers().equals(loop) ? Pace.Clock.SIMULATED : Pace.Clock.REAL;
    }

    long now() {
        return loop.nanoTime();
    }

    int nextPsn() {
        nextPsn = Psn.plus(nextPsn, 1);
        return nextPsn;
    }

    void send(InetAddress local, InetAddress peer, CmPacket message) {
        send(message.toFrame(addressed(local, peer)));
    }

    FrameBuilder addressed(InetAddress local, InetAddress peer) {
        return Frame.builder().addresses(local, peer).sourcePort(transport.sourcePort());
    }

    void send(Frame frame) {
        loop.execute(() -> transport.send(frame));
    }

    /** Whether the peer's frames have come whole, so that the IP and UDP headers are not a socket's. */
    boolean carriesEthernet() {
        return ethernet;
    }

    @Nullable
    Arrival poll() {
        return arrivals.poll();
    }

    /** Returns at the deadline, when something has arrived or {@code giveUp} holds, and sometimes sooner. */
    void sleep(long deadline, BooleanSupplier giveUp) {
        CompletableFuture<Boolean> woken = new CompletableFuture<>();
        wakeUp = woken;
        if (!arrivals.isEmpty() || giveUp.getAsBoolean()) {
            return;
        }
        loop.execute(() -> {
            Scheduler.Timer timer = loop.schedule(Duration.ofNanos(deadline - now()), () -> woken.complete(true));
            CompletionStage<Boolean> stage = woken;
            stage.thenRunAsync(timer::cancel, loop);
        });
        loop.await(woken);
    }

    /** Safe from any thread. */
    void wake() {
        wakeUp.complete(true);
    }

    /** The last thing that went wrong below the CM since the previous call. */
    Optional<String> takeTrouble() {
        Optional<String> last = Optional.ofNullable(trouble);
        trouble = null;
        return last;
    }

    /** Returns when what is queued has been sent. */
    void flush() {
        CompletableFuture<Boolean> flushed = new CompletableFuture<>();
        loop.execute(() -> flushed.complete(true));
        loop.await(flushed);
    }

    void close() {
        flush();
        transport.close();
    }

    @Override
    public void received(Frame frame) {
        Packet packet = Packet.of(frame);
        ethernet = frame.ethernet().isPresent();
        // A flood of data must leave room for the CM's messages.
        if (packet instanceof CmPacket || arrivals.size() < BACKLOG / 2) {
            arrivals.offer(new Arrival(packet, frame.ip().source(), frame.ip().destination(), now()));
            wake();
        }
    }

    @Override
    public void undecodable(DecodeError error) {
        trouble = "a packet came that could not be read (" + error + ")";
    }

    @Override
    public void sendFailed() {
        trouble = "this host could not send a packet";
    }
}
