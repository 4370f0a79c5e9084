package io.rocecm.benchmarks;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.rocecm.api.ServiceAddress;
import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** A long life among loss and a peer that keeps being killed. Arguments: the seconds in all, and of a peer's life. */
final class Soak {
    private static final AtomicInteger WARNINGS = new AtomicInteger();

    private Soak() {}

    static void check(Report report, Size size) throws IOException, InterruptedException {
        Figures run = Child.java(
                        "-Xmx64m -XX:MaxDirectMemorySize=64m -Dio.netty.leakDetection.level=paranoid",
                        Soak.class,
                        size.of(600, 20),
                        size.of(15, 3))
                .finish();
        String soak = "Soak of " + size.of(600, 20) + " s, the peer killed "
                + run.all("heapKb").size() + " times";
        report.check(
                soak + ": connections made",
                new Amount(run.max("established"), ""),
                Target.atLeast(size.of(10_000, 1)));
        growth(report, "Live heap", run.all("heapKb"), "KB", 1024);
        growth(report, "Direct memory", run.all("directKb"), "KB", 1024);
        growth(report, "Threads", run.all("threads"), "", 8);
        growth(report, "Descriptors", run.all("descriptors"), "", 8);
        report.check(
                "Attempts and connections that never ended", new Amount(run.max("unfinished"), ""), Target.exactly(0));
        report.check("Leak reports and other warnings", new Amount(run.max("warnings"), ""), Target.exactly(0));
        report.check("Reports of a buffer leaked on purpose", new Amount(run.max("planted"), ""), Target.atLeast(1));
    }

    /** From the second quarter, when pools have filled, to the last. */
    private static void growth(Report report, String what, List<Double> samples, String unit, int allowed) {
        Figures quarters = new Figures();
        for (int i = 0; i < samples.size(); i++) {
            quarters.add(String.valueOf(3 - 4 * (samples.size() - 1 - i) / samples.size()), samples.get(i));
        }
        double early = quarters.median(samples.size() < 4 ? "3" : "1");
        report.check(
                what + ": growth from " + new Amount(early, unit),
                new Amount(quarters.median("3") - early, unit),
                Target.atMost(allowed));
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        countWarnings();
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[0]));
        ServiceAddress own = Loopback.pick();
        ServiceAddress other = Loopback.pick();
        Churn host = new Churn(own, other);
        try (host) {
            while (System.nanoTime() - end < 0) {
                try (Child peer = Child.java("-Xmx64m -XX:TieredStopAtLevel=1", Churn.class, other, own)) {
                    peer.await("listening");
                    TimeUnit.SECONDS.sleep(Long.parseLong(args[1]));
                }
                // The dead peer's TCP connections are gone by then, so each sample finds the same state.
                TimeUnit.SECONDS.sleep(1);
                sample();
            }
        }
        provokeLeakReports();
        Figures.print("established", host.established.doubleValue());
        Figures.print("unfinished", host.unfinished.doubleValue());
        Figures.print("warnings", WARNINGS.getAndSet(0));
        // Silence proves something only if the detector can speak.
        ByteBufAllocator.DEFAULT.directBuffer(1).writeByte(0);
        provokeLeakReports();
        Figures.print("planted", WARNINGS.get());
    }

    private static void sample() throws IOException {
        Figures.print("heapKb", Math.rint(Footprint.liveHeap() / 1024.0));
        Figures.print("directKb", Math.rint(Footprint.directMemory() / 1024.0));
        Figures.print("threads", Footprint.threads());
        Figures.print("descriptors", (double) Footprint.descriptors());
    }

    /** Netty reports a leak at the first allocation after the buffer was collected. */
    private static void provokeLeakReports() throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            System.gc();
            TimeUnit.SECONDS.sleep(1);
            ByteBufAllocator.DEFAULT.directBuffer(1).release();
        }
    }

    private static void countWarnings() {
        InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
        Logger.getLogger("").getHandlers()[0].setFilter((LogRecord entry) -> {
            if (entry.getLevel().intValue() >= Level.WARNING.intValue()) {
                WARNINGS.incrementAndGet();
            }
            return true;
        });
    }
}
