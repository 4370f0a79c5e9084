package io.rocecm.benchmarks;

import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The time and memory of {@code rocecm analyze --summary} and {@code rocecm replay}, as whole processes. */
final class CaptureRuns {
    /** The least that it takes to follow connections. */
    private static final String TSHARK_FIELDS =
            "-T fields -e frame.number -e infiniband.mad.attributeid -e infiniband.cm.req";

    private static final Target MEMORY = Target.atMost(300);
    /** For GNU time. */
    private static final String USAGE = "--format=peakKb=%M user=%U system=%S";

    /** A generated file, which is deleted after use. */
    private record Capture(Path file, int frames) implements AutoCloseable {
        static Capture make(String kind, int frames) throws IOException, InterruptedException {
            Path file = Child.ROOT.resolve("benchmarks/target/" + kind + "-" + frames + ".pcap");
            file.toFile().deleteOnExit();
            Child.start(Child.ROOT.resolve("benchmarks/make-capture"), file, frames, kind)
                    .finish();
            // Otherwise the kernel would be writing it out during the measure.
            Child.start("sync", file).finish();
            return new Capture(file, frames);
        }

        Figures analyze(int rounds, String javaOptions) throws IOException, InterruptedException {
            Figures all = new Figures();
            for (int round = 0; round < rounds; round++) {
                Figures run = Child.start(
                                "env",
                                "JAVA_OPTS=" + javaOptions,
                                "time",
                                USAGE,
                                Child.ROCECM,
                                "analyze",
                                "--summary",
                                "--json",
                                file)
                        .finish();
                // A capture has whole connections, so it may be a frame or two short.
                if (Math.abs(run.max("frames") - frames) > 2) {
                    throw new IOException("analyze reported " + run.max("frames") + " of " + frames + " frames");
                }
                all.add("seconds", run.median("seconds"));
                all.add("cpu", run.median("user") + run.median("system"));
                all.add("peakKb", run.median("peakKb"));
            }
            return all;
        }

        String size() {
            return Report.number(frames) + " frames";
        }

        @Override
        public void close() throws IOException {
            Files.delete(file);
        }
    }

    private CaptureRuns() {}

    static void connectionsAgainstTshark(Report report, Size size) throws IOException, InterruptedException {
        againstTshark(report, size, "closed", " of handshakes");
    }

    static void flowsAgainstTshark(Report report, Size size) throws IOException, InterruptedException {
        againstTshark(report, size, "flows", " of data over 1,000 flows");
    }

    private static void againstTshark(Report report, Size size, String kind, String content)
            throws IOException, InterruptedException {
        try (Capture capture = Capture.make(kind, size.of(1_000_000, 5000))) {
            Figures ours = capture.analyze(size.of(5, 1), "");
            Figures fields = tshark(capture);
            report.speedUp(
                    "`analyze --summary` on " + capture.size() + content,
                    new Amount(ours.median("seconds"), "s"),
                    new Amount(fields.median("seconds"), "s and " + peak(fields) + ", `tshark -T fields`"),
                    Target.atLeast(30));
            report.check("Its peak memory", peak(ours), MEMORY);
        }
    }

    private static Figures tshark(Capture capture) throws IOException, InterruptedException {
        return Child.start(
                        "time",
                        USAGE,
                        "sh",
                        "-c",
                        "exec tshark -n -r \"$0\" " + TSHARK_FIELDS + " >/dev/null",
                        capture.file())
                .finish();
    }

    static void tenTimesTheFrames(Report report, Size size) throws IOException, InterruptedException {
        try (Capture small = Capture.make("closed", size.of(1_000_000, 5000));
                Capture large = Capture.make("closed", 10 * small.frames())) {
            Figures baseline = small.analyze(size.of(3, 1), "");
            Figures ours = large.analyze(size.of(3, 1), "");
            report.ratio(
                    "`analyze --summary` on " + large.size(),
                    new Amount(ours.median("seconds"), "s"),
                    new Amount(baseline.median("seconds"), "s on a tenth"),
                    Target.atMost(11));
            report.check("Its peak memory", peak(ours), MEMORY);
        }
    }

    /** Processor time, because this is a check and should hold on a busy machine too. */
    static void lopsided(Report report, Size size) throws IOException, InterruptedException {
        for (String kind : List.of("unanswered", "open", "data")) {
            try (Capture small = Capture.make(kind, size.of(500_000, 3000));
                    Capture large = Capture.make(kind, 4 * small.frames())) {
                Figures baseline = small.analyze(1, "-Xmx256m");
                Figures ours = large.analyze(1, "-Xmx256m");
                report.ratio(
                        "Capture `" + kind + "`, " + large.size() + ": processor time",
                        new Amount(ours.median("cpu"), "s"),
                        new Amount(baseline.median("cpu"), "s on a quarter"),
                        Target.atMost(5));
                report.check("Its peak memory", peak(ours), MEMORY);
            }
        }
    }

    static void crowded(Report report, Size size) throws IOException, InterruptedException {
        try (Capture flows = Capture.make("many-flows", size.of(1_000_000, 5000))) {
            report.check("`analyze --summary` on 100,000 flows: peak memory", peak(flows.analyze(1, "")), MEMORY);
        }
        try (Capture hosts = Capture.make("hosts", size.of(200_000, 500))) {
            Figures replay = Child.start(
                            "env",
                            "JAVA_OPTS=-Xmx256m",
                            "bash",
                            "-c",
                            "set -o pipefail; \"$0\" replay --json \"$1\" | tail -n 1",
                            Child.ROCECM,
                            hosts.file())
                    .finish();
            report.check(
                    "`replay` of unanswered hosts in a heap of 256 MB",
                    new Amount(replay.max("connections"), "hosts"),
                    Target.exactly(hosts.frames()));
        }
    }

    private static Amount peak(Figures usage) {
        return new Amount(usage.max("peakKb") * 1024 / 1e6, "MB");
    }
}
