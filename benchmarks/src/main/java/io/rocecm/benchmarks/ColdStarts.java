package io.rocecm.benchmarks;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What a user waits for when a process is new. */
final class ColdStarts {
    /** The data queue pairs of a V3 ERNIC. */
    private static final int FULL_DEVICE = 254;

    private ColdStarts() {}

    static void demo(Report report, Size size) throws IOException, InterruptedException {
        // The first run may build something.
        Child.start(Child.ROCECM, "demo").finish();
        Figures times = new Figures();
        for (int round = 0; round < size.of(11, 1); round++) {
            times.add("java", Child.start(Child.JAVA, "-version").finish().median("seconds"));
            times.add("demo", Child.start(Child.ROCECM, "demo").finish().median("seconds"));
        }
        report.ratio(
                "`./rocecm demo`",
                new Amount(times.median("demo"), "s"),
                new Amount(times.median("java"), "s, `java -version`"),
                Target.atMost(15));
    }

    static void fullDevice(Report report, Size size) throws IOException, InterruptedException {
        warmUpClient(size.of(40, 1));
        Figures times = new Figures();
        for (int round = 0; round < size.of(5, 1); round++) {
            ServiceAddress address = Loopback.pick();
            try (Child listener = Child.start(Child.ROCECM, "listen", address, "--quiet", "--generation=v3")) {
                listener.await("listening");
                times.add("start", listener.seconds());
                times.add("accept", fill(address));
            }
        }
        report.note("Starting `listen` on the model", new Amount(times.median("start"), "s"));
        report.note("Then accepting 254 connections at once", new Amount(times.median("accept"), "s"));
    }

    /** So that only the listener is cold. */
    @SuppressWarnings("FutureReturnValueIgnored") // The client sees any failure.
    private static void warmUpClient(int rounds) throws IOException {
        ServiceAddress address = Loopback.pick();
        try (Endpoint server = RoceEndpoint.open(UdpTransport.open())) {
            server.listen(address, ConnectionRequest::accept);
            for (int round = 0; round < rounds; round++) {
                fill(address);
            }
        }
    }

    /** The seconds until all are established. */
    private static double fill(ServiceAddress address) throws IOException {
        try (Endpoint client = RoceEndpoint.open(UdpTransport.open())) {
            long began = System.nanoTime();
            List<CompletableFuture<Connection>> attempts = Stream.generate(() -> client.connect(address))
                    .limit(FULL_DEVICE)
                    .toList();
            attempts.forEach(CompletableFuture::join);
            return (System.nanoTime() - began) / 1e9;
        }
    }
}
