package io.rocecm.benchmarks;

import com.sun.management.ThreadMXBean;
import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.transport.Loop;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;

/**
 * Connect-and-disconnect cycles between two endpoints on one thread. The clock is real, so as many connections sit in
 * TIMEWAIT as would in use. Arguments: the cycles in a round, and the rounds, of which the first is the warm-up.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the round's future.
final class MemoryCycles {
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");
    private static final int IN_FLIGHT = 32;

    private final Endpoint client;
    private final int total;
    private final CompletableFuture<Long> ended = new CompletableFuture<>();
    private int started;
    private int finished;

    private MemoryCycles(Endpoint client, int total) {
        this.client = client;
        this.total = total;
    }

    public static void main(String[] args) throws IOException {
        int cycles = Integer.parseInt(args[0]);
        int rounds = Integer.parseInt(args[1]);
        try (Loop loop = Loop.start()) {
            MemoryNetwork network = new MemoryNetwork(loop);
            try (Endpoint server = open(network, SERVER.host());
                    Endpoint client = open(network, ServiceAddress.parseHost("192.0.2.1"))) {
                server.listen(SERVER, ConnectionRequest::accept);
                for (int i = 0; i < rounds; i++) {
                    MemoryCycles round = new MemoryCycles(client, cycles);
                    long allocated = allocatedOn(loop);
                    long began = System.nanoTime();
                    loop.execute(round::fill);
                    Figures.print(i == 0 ? "warmUp" : "perSecond", cycles * 1e9 / (round.ended.join() - began));
                    Figures.print(
                            i == 0 ? "warmUpBytes" : "bytesEach", (double) (allocatedOn(loop) - allocated) / cycles);
                }
            }
        }
    }

    /** Both ends do all their work on the loop. */
    private static long allocatedOn(Loop loop) {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        return CompletableFuture.supplyAsync(threads::getCurrentThreadAllocatedBytes, loop)
                .join();
    }

    private static Endpoint open(MemoryNetwork network, InetAddress address) {
        return RoceEndpoint.builder(network.attach(address))
                .callbacks(Runnable::run)
                .open();
    }

    private void fill() {
        while (started < total && started - finished < IN_FLIGHT) {
            started++;
            client.connect(SERVER).thenCompose(Connection::disconnect).whenComplete((ending, failure) -> {
                if (failure != null || ending.reason() != EndReason.DISCONNECTED) {
                    ended.completeExceptionally(new IllegalStateException("a cycle failed: " + ending, failure));
                } else if (++finished == total) {
                    ended.complete(System.nanoTime());
                } else {
                    fill();
                }
            });
        }
    }
}
