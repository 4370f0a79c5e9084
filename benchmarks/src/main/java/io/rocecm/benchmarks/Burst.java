package io.rocecm.benchmarks;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import io.rocecm.transport.RoceEndpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** Connects issued all at once and then disconnected all at once, with default timers and 10% loss. Argument: how many. */
final class Burst {
    private static final double LOSS = 0.1;
    /** Well above the retry budget of 77 s. */
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(3);

    private final ServiceAddress address = Loopback.pick();
    private final InetAddress from = Loopback.pick().host();
    private final Queue<ConnectionRequest> requests = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Connection>> accepts = new ConcurrentLinkedQueue<>();

    private Burst() {}

    static void check(Report report, Size size) throws IOException, InterruptedException {
        int count = size.of(10_000, 100);
        Figures run = Child.java("-Xmx96m", Burst.class, count).finish();
        String burst = Report.number(count) + " connects at once with 10% loss";
        report.check(
                burst + ": established at both ends", new Amount(run.max("established"), ""), Target.exactly(count));
        report.note("Time until the last was", new Amount(run.max("connectSeconds"), "s"));
        report.check("Requests that the listener saw twice", new Amount(run.max("twice"), ""), Target.exactly(0));
        report.check("Futures that never completed", new Amount(run.max("unfinished"), ""), Target.exactly(0));
        report.check("Datagrams lost to a full socket", new Amount(run.max("drops"), ""), Target.exactly(0));
        report.note("The fullest socket, sampled every 20 ms", new Amount(run.max("queuedKb"), "KB"));
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (Endpoint server = RoceEndpoint.open(new LossyTransport(LOSS));
                Endpoint client = RoceEndpoint.open(new LossyTransport(LOSS))) {
            new Burst().run(server, client, Integer.parseInt(args[0]));
        }
    }

    private void run(Endpoint server, Endpoint client, int count) throws IOException, InterruptedException {
        server.listen(address, request -> {
            requests.add(request);
            accepts.add(request.accept());
        });
        // So that there is a socket to watch from the start.
        client.listen(ServiceAddress.of(from, 1), ConnectionRequest::reject);
        long began = System.nanoTime();
        List<CompletableFuture<Connection>> connects = new ArrayList<>();
        for (int tag = 0; tag < count; tag++) {
            byte[] data = ByteBuffer.allocate(Integer.BYTES).putInt(tag).array();
            connects.add(client.connect(
                    address,
                    ConnectionOptions.builder().from(from).privateData(data).build()));
        }
        await(connects);
        await(accepts);
        Figures.print("connectSeconds", (System.nanoTime() - began) / 1e9);
        Figures.print(
                "established",
                Math.min(client.connections().size(), server.connections().size()));
        await(client.connections().stream().map(Connection::disconnect).toList());
        await(requests.stream().map(ConnectionRequest::ended).toList());
        long distinct =
                requests.stream().map(ConnectionRequest::privateData).distinct().count();
        Figures.print("twice", (double) (requests.size() - distinct));
        Figures.print("drops", (double)
                (KernelSocket.on(from).drops() + KernelSocket.on(address.host()).drops()));
    }

    private void await(Collection<? extends CompletableFuture<?>> futures) throws IOException, InterruptedException {
        long began = System.nanoTime();
        long fullest = 0;
        while (!futures.stream().allMatch(CompletableFuture::isDone) && System.nanoTime() - began < PATIENCE_NANOS) {
            for (InetAddress host : List.of(from, address.host())) {
                fullest = Math.max(fullest, KernelSocket.on(host).queuedBytes());
            }
            Thread.sleep(20);
        }
        Figures.print("queuedKb", Math.rint(fullest / 1024.0));
        Figures.print("unfinished", (double)
                futures.stream().filter(future -> !future.isDone()).count());
    }
}
