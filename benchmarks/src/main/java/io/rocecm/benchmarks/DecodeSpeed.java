package io.rocecm.benchmarks;

import io.rocecm.benchmarks.Part.Size;
import io.rocecm.benchmarks.Report.Amount;
import io.rocecm.benchmarks.Report.Target;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmark {@code Decoding}. */
final class DecodeSpeed {
    private DecodeSpeed() {}

    static void againstPcap4j(Report report, Size size) throws RunnerException {
        report.speedUp(
                "Decoding a REQ and checking its ICRC",
                new Amount(nanos("rocecm", size), "ns"),
                new Amount(nanos("pcap4j", size), "ns, pcap4j as far as UDP"),
                Target.NONE);
    }

    private static double nanos(String method, Size size) throws RunnerException {
        TimeValue iteration = TimeValue.milliseconds(size.of(1000, 100));
        return new Runner(new OptionsBuilder()
                        .include("Decoding." + method)
                        .forks(size.of(2, 1))
                        .warmupIterations(size.of(4, 1))
                        .warmupTime(iteration)
                        .measurementIterations(size.of(4, 1))
                        .measurementTime(iteration)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getScore();
    }
}
