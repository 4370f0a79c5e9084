package io.rocecm.benchmarks;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code rocecm listen} with a small heap, under REQs that are never completed and under junk. */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes are counted.
final class Flood {
    private static final int HELD = 50;
    private static final int HALF_OPEN_PER_ADDRESS = 512;
    private static final int REFUSAL_LINES_A_SECOND = 20;
    /** Enough to pass the limit on all addresses together. */
    private static final int CROWD = 40;

    private static final Pattern DISCONNECTED = Pattern.compile("#(\\d+) .*the peer disconnected");
    private static final ConnectionOptions PATIENT =
            ConnectionOptions.builder().timeout(Duration.ofSeconds(30)).build();

    private final ServiceAddress address = Loopback.pick();
    private final AtomicInteger served = new AtomicInteger();
    private final AtomicInteger keptOut = new AtomicInteger();
    private final Report report;

    private Flood(Report report) {
        this.report = report;
    }

    static void check(Report report, Size size) throws IOException, InterruptedException {
        new Flood(report).fromOneAddress("none", size.of(1_000_000, 3000));
        new Flood(report).fromOneAddress("model", size.of(100_000, 1000));
        new Flood(report).fromACrowd(size.of(1000, 10));
    }

    private Child listen(String device) throws IOException {
        String options = "JAVA_OPTS=-Xmx96m -XX:MaxDirectMemorySize=32m -XX:+ExitOnOutOfMemoryError";
        return Child.start("env", options, Child.ROCECM, "listen", address, "--device=" + device, "--counters");
    }

    private List<Connection> establishSome(Child listener, Endpoint client) throws IOException, InterruptedException {
        listener.await("listening");
        return Stream.generate(() -> client.connect(address, PATIENT).join())
                .limit(HELD)
                .toList();
    }

    private void fromOneAddress(String device, int count) throws IOException, InterruptedException {
        try (Child listener = listen(device);
                Endpoint client = RoceEndpoint.open(UdpTransport.open())) {
            List<Connection> held = establishSome(listener, client);
            floodFromOneAddress(client, count);
            String flood = Report.number(count) + " REQs and as much junk, `--device " + device + "`";
            report.check(flood + ": another client's cycles", new Amount(served.get(), ""), Target.atLeast(1));
            report.check("Its failures", new Amount(keptOut.get(), ""), Target.exactly(0));
            report.check(
                    "Log lines about the flood",
                    new Amount(floodLines(listener), ""),
                    Target.atMost(allowedLines(listener)));
            reportSurvival(listener, held);
            listener.terminate();
            reportCounters(listener, 2 * count);
        }
    }

    private void fromACrowd(int each) throws IOException, InterruptedException {
        try (Child listener = listen("none");
                Endpoint client = RoceEndpoint.open(UdpTransport.open())) {
            List<Connection> held = establishSome(listener, client);
            for (int i = 0; i < CROWD; i++) {
                try (Noise noise = new Noise(address)) {
                    noise.sendRequests(each);
                }
            }
            report.note("REQs from " + CROWD + " addresses together", new Amount(CROWD * each, ""));
            reportSurvival(listener, held);
        }
    }

    /** A DREQ is answered even for a forgotten connection, so it is the listener's log that shows who lived. */
    private void reportSurvival(Child listener, List<Connection> held) throws IOException, InterruptedException {
        held.forEach(connection -> connection.disconnect().join());
        long began = System.nanoTime();
        while (survivors(listener) < HELD && System.nanoTime() - began < TimeUnit.SECONDS.toNanos(30)) {
            Thread.sleep(100);
        }
        report.check(
                "Established connections that lived on", new Amount(survivors(listener), ""), Target.exactly(HELD));
        report.check("The listener's peak memory", new Amount(listener.peakMegabytes(), "MB"), Target.atMost(250));
        double drops = (double) KernelSocket.on(address.host()).drops();
        report.check("Datagrams that never reached it", new Amount(drops, ""), Target.exactly(0));
    }

    private static double survivors(Child listener) throws IOException {
        return (double) DISCONNECTED
                .matcher(listener.output())
                .results()
                .filter(m -> Long.parseLong(m.group(1)) <= HELD)
                .count();
    }

    private void floodFromOneAddress(Endpoint client, int count) throws IOException, InterruptedException {
        ScheduledExecutorService visitor = Executors.newSingleThreadScheduledExecutor();
        try (Noise noise = new Noise(address)) {
            // The visitor starts once the noisy address has all that it can get.
            noise.sendRequests(1000);
            visitor.scheduleWithFixedDelay(() -> visit(client), 0, 50, TimeUnit.MILLISECONDS);
            noise.sendRequests(count - 1000);
            noise.sendJunk(count);
        } finally {
            visitor.shutdown();
            visitor.awaitTermination(2, TimeUnit.MINUTES);
        }
    }

    private void visit(Endpoint client) {
        client.connect(address, PATIENT)
                .thenCompose(Connection::disconnect)
                .handle((ending, failure) -> (failure == null ? served : keptOut).incrementAndGet())
                .join();
    }

    /** Each connection of the good client has three lines: request, established and disconnected. */
    private double floodLines(Child listener) throws IOException {
        return (double) (listener.output() + listener.errors()).lines().count() - 3 * served.get() - 2 * HELD;
    }

    /** The REQs of one address that can have been accepted: each keeps its place for over a minute. */
    private static double admitted(Child listener) {
        return HALF_OPEN_PER_ADDRESS * Math.ceil(listener.seconds() / 60);
    }

    private static double allowedLines(Child listener) {
        return REFUSAL_LINES_A_SECOND * Math.ceil(listener.seconds()) + 2 * admitted(listener);
    }

    private void reportCounters(Child listener, int sent) throws IOException {
        String output = listener.output() + listener.errors();
        report.check(
                "Of " + Report.number(sent) + " datagrams, counted as dropped or refused",
                new Amount(sum(output, "dropped\\.\\S+|refused\\.\\S+"), ""),
                Target.atLeast(sent - admitted(listener)));
    }

    private static double sum(String output, String names) {
        return Pattern.compile("(?m)^(?:" + names + ") (\\d+)$")
                .matcher(output)
                .results()
                .mapToDouble(m -> Double.parseDouble(m.group(1)))
                .sum();
    }
}
