package io.rocecm.benchmarks;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.transport.RoceEndpoint;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One host of the soak. On RoCE and on iWARP it accepts, connects at a steady rate, and ends each connection after a
 * random time. As a process it is the peer that gets killed. Arguments: its address, and the other host's.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes are counted in follow().
final class Churn implements AutoCloseable {
    private static final double LOSS = 0.1;
    private static final int PAUSE_MILLIS = 40;
    private static final int LONGEST_HOLD_MILLIS = 2000;

    final AtomicLong established = new AtomicLong();
    final AtomicLong unfinished = new AtomicLong();

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final List<Endpoint> endpoints = List.of(RoceEndpoint.open(new LossyTransport(LOSS)), IwarpEndpoint.open());

    Churn(ServiceAddress own, ServiceAddress other) throws IOException {
        ConnectionOptions options = ConnectionOptions.builder().from(own.host()).build();
        for (Endpoint endpoint : endpoints) {
            endpoint.listen(own, request -> follow(request.accept()));
            timer.scheduleWithFixedDelay(
                    () -> follow(endpoint.connect(other, options)), 0, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (Churn peer = new Churn(ServiceAddress.parse(args[0]), ServiceAddress.parse(args[1]))) {
            System.out.println("listening");
            // It is killed long before, unless the soak itself has died.
            TimeUnit.MINUTES.sleep(2);
            Figures.print("established", peer.established.doubleValue());
        }
    }

    private void follow(CompletableFuture<Connection> attempt) {
        unfinished.incrementAndGet();
        attempt.thenCompose(connection -> {
                    established.incrementAndGet();
                    long hold = ThreadLocalRandom.current().nextInt(LONGEST_HOLD_MILLIS);
                    timer.schedule(connection::close, hold, TimeUnit.MILLISECONDS);
                    return connection.ended();
                })
                .whenComplete((ending, failure) -> unfinished.decrementAndGet());
    }

    @Override
    public void close() {
        timer.shutdownNow();
        endpoints.forEach(Endpoint::close);
    }
}
