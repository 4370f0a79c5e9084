package io.rocecm.benchmarks;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One round of threads that connect, cancel and disconnect at random, and that close the listener and both endpoints
 * under each other. Arguments: the protocol, and the rounds.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every future of the endpoints is kept in promised.
final class Scramble {
    /** What one or more rounds came to. */
    record Tally(int futures, int established, int unfinished) {}

    private static final int THREADS = 8;
    private static final int STEPS = 60;
    private static final int ROUNDS_AT_ONCE = 4;
    private static final long PATIENCE_SECONDS = 60;

    private final Queue<CompletableFuture<?>> promised = new ConcurrentLinkedQueue<>();
    private final AtomicInteger established = new AtomicInteger();
    private final Endpoint server;
    private final Endpoint client;
    private final Listener listener;

    private Scramble(String protocol, boolean callbacksOnTheLoop) throws IOException {
        server = open(protocol, callbacksOnTheLoop);
        client = open(protocol, callbacksOnTheLoop);
        listener = server.listen(Loopback.pick(), this::decide);
    }

    static void check(Report report, Size size) throws IOException, InterruptedException {
        for (String protocol : List.of("RoCE", "iWARP")) {
            Figures run = Child.java("-Xmx64m", Scramble.class, protocol, size.of(100, 4))
                    .finish();
            String crowd = THREADS * ROUNDS_AT_ONCE + " threads connecting, cancelling and closing on " + protocol;
            report.check(crowd + ": connections made", new Amount(run.max("established"), ""), Target.atLeast(1));
            report.check(
                    "Of " + Report.number(run.max("futures")) + " futures, never completed",
                    new Amount(run.max("unfinished"), ""),
                    Target.exactly(0));
            report.check("Lines of warnings", new Amount(run.max("errorLines"), ""), Target.exactly(0));
        }
    }

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        Tally tally = run(args[0], Integer.parseInt(args[1]));
        Figures.print("futures", tally.futures());
        Figures.print("established", tally.established());
        Figures.print("unfinished", tally.unfinished());
    }

    /** Throws if a call throws or hangs. */
    static Tally run(String protocol, int rounds) throws InterruptedException, ExecutionException {
        Tally sum = new Tally(0, 0, 0);
        for (int first = 0; first < rounds; first += ROUNDS_AT_ONCE) {
            List<Callable<Tally>> batch = new ArrayList<>();
            for (int round = 0; round < ROUNDS_AT_ONCE; round++) {
                boolean onTheLoop = round % 2 == 0;
                batch.add(() -> new Scramble(protocol, onTheLoop).round());
            }
            for (Tally one : together(batch, 3 * PATIENCE_SECONDS)) {
                sum = new Tally(
                        sum.futures() + one.futures(),
                        sum.established() + one.established(),
                        sum.unfinished() + one.unfinished());
            }
        }
        return sum;
    }

    private static <T> List<T> together(List<Callable<T>> tasks, long seconds)
            throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(task, "scramble");
            thread.setDaemon(true);
            return thread;
        });
        List<T> results = new ArrayList<>();
        for (Future<T> result : threads.invokeAll(tasks, seconds, TimeUnit.SECONDS)) {
            if (result.isCancelled()) {
                throw new IllegalStateException("a call has hung for " + seconds + " s");
            }
            results.add(result.get());
        }
        threads.shutdown();
        return results;
    }

    private static Endpoint open(String protocol, boolean onTheLoop) throws IOException {
        if (protocol.equals("iWARP")) {
            return onTheLoop ? IwarpEndpoint.builder().callbacks(Runnable::run).open() : IwarpEndpoint.open();
        }
        RoceEndpoint.Builder builder = RoceEndpoint.builder(UdpTransport.open());
        return (onTheLoop ? builder.callbacks(Runnable::run) : builder).open();
    }

    private Tally round() throws InterruptedException, ExecutionException {
        // In a new JVM the first handshake is so slow that the round would be over before it.
        while (established.get() == 0) {
            follow(client.connect(listener.address(), within(1000)))
                    .handle((made, failure) -> true)
                    .join();
        }
        established.set(0);
        together(Collections.nCopies(THREADS, Executors.callable(this::work)), PATIENCE_SECONDS);
        long began = System.nanoTime();
        while (unfinished() > 0 && System.nanoTime() - began < TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
            Thread.sleep(10);
        }
        return new Tally(promised.size(), established.get(), unfinished());
    }

    private int unfinished() {
        return (int) promised.stream().filter(future -> !future.isDone()).count();
    }

    private void work() {
        for (int step = 0; step < STEPS; step++) {
            switch (roll(6)) {
                case 0 -> follow(client.connect(listener.address())).cancel(false);
                case 1 -> follow(client.connect(listener.address())).thenAccept(Connection::close);
                case 2 -> follow(client.connect(listener.address())).orTimeout(roll(2000), TimeUnit.MICROSECONDS);
                case 3 ->
                    follow(client.connect(listener.address(), within(1 + roll(30))))
                            .handle((made, failure) -> true)
                            .join();
                case 4 -> follow(client.connect(listener.address()));
                default ->
                    (roll(2) == 0 ? client : server)
                            .connections().stream().limit(3).forEach(c -> promised.add(c.disconnect()));
            }
        }
        // The first thread to get here closes things under the others.
        List<Runnable> closers = new ArrayList<>(
                List.of(listener::close, server::close, client::close, () -> promised.add(client.closeAsync())));
        Collections.shuffle(closers);
        closers.forEach(Runnable::run);
    }

    private void decide(ConnectionRequest request) {
        promised.add(request.ended());
        switch (roll(8)) {
            case 0 -> request.reject();
            case 1 -> follow(request.accept()).cancel(false);
            case 2 -> follow(request.accept()).thenAccept(Connection::close);
            case 3 -> CompletableFuture.runAsync(() -> follow(request.accept()));
            case 4 -> {} // Left undecided.
            default -> follow(request.accept());
        }
    }

    private CompletableFuture<Connection> follow(CompletableFuture<Connection> attempt) {
        promised.add(attempt.thenCompose(connection -> {
            established.incrementAndGet();
            return connection.ended();
        }));
        return attempt;
    }

    private static ConnectionOptions within(int millis) {
        return ConnectionOptions.builder().timeout(Duration.ofMillis(millis)).build();
    }

    private static int roll(int sides) {
        return ThreadLocalRandom.current().nextInt(sides);
    }
}
