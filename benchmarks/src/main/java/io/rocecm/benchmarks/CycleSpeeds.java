package io.rocecm.benchmarks;

import io.rocecm.api.ServiceAddress;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import java.io.IOException;
import java.nio.file.Path;

/** The speed of handshakes. */
final class CycleSpeeds {
    private static final Path FLOOR = Child.ROOT.resolve("benchmarks/target/udp-floor");
    private static final String LARGE_HEAP = "-Xms3g -Xmx3g";

    private CycleSpeeds() {}

    static void overUdp(Report report, Size size) throws IOException, InterruptedException {
        Figures rates = alternate(size, size.of(300_000, 1000), 32);
        report.ratio("Cycles over loopback UDP, 32 in flight", ours(rates, "ours"), floor(rates), Target.atLeast(0.8));
    }

    static void oneAtATime(Report report, Size size) throws IOException, InterruptedException {
        Figures rates = alternate(size, size.of(60_000, 200), 1);
        report.ratio("Cycles over loopback UDP, one at a time", ours(rates, "ours"), floor(rates), Target.atLeast(0.5));
    }

    /** The two take turns, so that both meet the same noise. */
    private static Figures alternate(Size size, int cycles, int inFlight) throws IOException, InterruptedException {
        Figures rates = new Figures();
        ServiceAddress address = Loopback.pick();
        try (Child listener = Child.start(Child.ROCECM, "listen", address, "--quiet", "--device=none")) {
            listener.await("listening");
            for (int round = 0; round < size.of(3, 1); round++) {
                rates.add("floor", runFloor(cycles, inFlight));
                Child bench = Child.start(
                        Child.ROCECM, "bench", address, "--json", "--connections=" + cycles, "--in-flight=" + inFlight);
                rates.add("ours", bench.finish().median("perSecond"));
            }
        }
        return rates;
    }

    static void inMemory(Report report, Size size) throws IOException, InterruptedException {
        Figures rates = Child.java(LARGE_HEAP, MemoryCycles.class, size.of(1_000_000, 1000), 4)
                .finish();
        for (int round = 0; round < size.of(3, 1); round++) {
            rates.add("floor", runFloor(size.of(300_000, 1000), 32));
        }
        report.ratio("Cycles in memory, on one thread", ours(rates, "perSecond"), floor(rates), Target.atLeast(2));
        report.check(
                "Allocated for a cycle, both ends",
                new Amount(rates.median("bytesEach"), "bytes"),
                Target.atMost(6000));
    }

    static void amongAMillion(Report report, Size size) throws IOException, InterruptedException {
        int connections = size.of(1_000_000, 5000);
        int replacements = size.of(300_000, 1000);
        Figures few = Child.java(LARGE_HEAP, ManyConnections.class, 1000, replacements, 4)
                .finish();
        Figures many = Child.java(LARGE_HEAP, ManyConnections.class, connections, replacements, 4)
                .finish();
        String among = Report.number(connections) + " established connections";
        report.check("Heap for each of " + among, new Amount(many.median("bytesEach"), "bytes"), Target.atMost(600));
        report.ratio(
                "A message among " + among,
                new Amount(many.median("nanosPerMessage"), "ns"),
                new Amount(few.median("nanosPerMessage"), "ns among 1,000"),
                Target.NONE);
    }

    private static double runFloor(int cycles, int inFlight) throws IOException, InterruptedException {
        Child.start("cc", "-O2", "-o", FLOOR, Child.ROOT.resolve("benchmarks/udp-floor.c"))
                .finish();
        return Child.start(FLOOR, cycles, inFlight).finish().median("perSecond");
    }

    private static Amount ours(Figures rates, String name) {
        return new Amount(rates.median(name), "a second");
    }

    private static Amount floor(Figures rates) {
        return new Amount(rates.median("floor"), "a second, UDP floor");
    }
}
