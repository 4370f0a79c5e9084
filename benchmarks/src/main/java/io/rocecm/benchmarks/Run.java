package io.rocecm.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** {@code benchmarks/run}: picks the parts, and prints their table. */
final class Run {
    private record Entry(String group, String name, Part part) {}

    private static final List<Entry> PARTS = List.of(
            new Entry("speed", "udp", CycleSpeeds::overUdp),
            new Entry("speed", "udp-single", CycleSpeeds::oneAtATime),
            new Entry("speed", "memory", CycleSpeeds::inMemory),
            new Entry("speed", "analyze", CaptureRuns::connectionsAgainstTshark),
            new Entry("speed", "analyze-flows", CaptureRuns::flowsAgainstTshark),
            new Entry("speed", "analyze-large", CaptureRuns::tenTimesTheFrames),
            new Entry("speed", "decode", DecodeSpeed::againstPcap4j),
            new Entry("speed", "million", CycleSpeeds::amongAMillion),
            new Entry("speed", "demo", ColdStarts::demo),
            new Entry("speed", "cold-254", ColdStarts::fullDevice),
            new Entry("speed", "daemon-cycles", DaemonSpeed::againstListen),
            new Entry("speed", "daemon-memory", DaemonMemory::holdingAFullDevice),
            new Entry("stress", "flood", Flood::check),
            new Entry("stress", "burst", Burst::check),
            new Entry("stress", "soak", Soak::check),
            new Entry("stress", "threads", Scramble::check),
            new Entry("stress", "captures", CaptureRuns::lopsided),
            new Entry("stress", "crowded-captures", CaptureRuns::crowded));

    private Run() {}

    public static void main(String[] args) throws IOException {
        List<String> names = new ArrayList<>(List.of(args));
        Part.Size size = names.remove("--small") ? Part.Size.SMALL : Part.Size.FULL;
        if (!names.stream().allMatch(name -> PARTS.stream().anyMatch(entry -> isNamed(entry, name)))) {
            System.err.println("usage: benchmarks/run [--small] [GROUP|PART]...");
            PARTS.forEach(entry -> System.err.println("  " + entry.group() + ": " + entry.name()));
            System.exit(names.contains("--help") ? 0 : 2);
        }
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
        Report report = new Report();
        for (Entry entry : PARTS) {
            if (names.isEmpty() || names.stream().anyMatch(name -> isNamed(entry, name))) {
                run(entry, report, size);
            }
        }
        System.out.println(report + (size == Part.Size.SMALL ? " Sizes were small, so the speeds mean nothing." : ""));
        System.exit(report.allMet() ? 0 : 1);
    }

    private static boolean isNamed(Entry entry, String name) {
        return name.equals(entry.name()) || name.equals(entry.group());
    }

    private static void run(Entry entry, Report report, Part.Size size) {
        System.err.println(entry.name() + "...");
        try {
            entry.part().run(report, size);
        } catch (Exception e) {
            System.err.println(e);
            report.failed(entry.name());
        }
    }
}
