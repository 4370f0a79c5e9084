package io.rocecm.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The results, as Markdown. */
final class Report {
    /** A number with its unit. */
    record Amount(double value, String unit) {
        @Override
        public String toString() {
            return (number(value) + " " + unit).strip();
        }
    }

    /** What a figure or a ratio is held to. */
    record Target(String words, double least, double most) {
        static final Target NONE = new Target("", Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

        static Target atLeast(double bound) {
            return new Target("at least " + number(bound), bound, Double.POSITIVE_INFINITY);
        }

        static Target atMost(double bound) {
            return new Target("at most " + number(bound), Double.NEGATIVE_INFINITY, bound);
        }

        static Target exactly(double value) {
            return new Target(number(value), value, value);
        }

        boolean isMetBy(double value) {
            return value >= least && value <= most;
        }
    }

    private final List<String> rows = new ArrayList<>();
    private final String machine;
    private boolean allMet = true;

    Report() throws IOException {
        machine = String.format(
                Locale.ROOT,
                "%d cores of %s, %.0f GB, Linux %s, Java %s; load average %.1f at the start.",
                Runtime.getRuntime().availableProcessors(),
                procValue("cpuinfo", "model name", System.getProperty("os.arch")),
                Double.parseDouble(procValue("meminfo", "MemTotal", "0").replace(" kB", "")) / (1 << 20),
                System.getProperty("os.version"),
                System.getProperty("java.version"),
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }

    private static String procValue(String file, String key, String otherwise) throws IOException {
        return Files.readAllLines(Path.of("/proc", file)).stream()
                .filter(line -> line.startsWith(key))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(otherwise);
    }

    /** Whole numbers stay exact, because they are counts. Others keep three digits. */
    static String number(double value) {
        BigDecimal exact = BigDecimal.valueOf(value);
        return new DecimalFormat("#,##0.####", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(value == Math.rint(value) ? exact : exact.round(new MathContext(3)));
    }

    /** The ratio is the figure over the baseline. */
    void ratio(String measure, Amount figure, Amount baseline, Target target) {
        double ratio = figure.value() / baseline.value();
        row(measure, figure, baseline, number(ratio), target.words(), verdict(target, ratio));
    }

    /** The ratio is the baseline's time over ours. */
    void speedUp(String measure, Amount figure, Amount baseline, Target target) {
        double ratio = baseline.value() / figure.value();
        row(measure, figure, baseline, number(ratio) + " times as fast", target.words(), verdict(target, ratio));
    }

    void check(String measure, Amount figure, Target target) {
        String bound = (target.words() + " " + figure.unit()).strip();
        row(measure, figure, "", "", bound, verdict(target.isMetBy(figure.value())));
    }

    /** A figure that has no target. */
    void note(String measure, Amount figure) {
        row(measure, figure, "", "", "", "");
    }

    void failed(String part) {
        row("`" + part + "`", "did not finish", "", "", "", verdict(false));
    }

    private String verdict(Target target, double value) {
        return target.equals(Target.NONE) ? "" : verdict(target.isMetBy(value));
    }

    private String verdict(boolean met) {
        allMet &= met;
        return met ? "met" : "**missed**";
    }

    private void row(String measure, Object figure, Object baseline, String ratio, String target, String result) {
        String row = "| " + String.join(" | ", measure, figure.toString(), baseline.toString(), ratio, target, result)
                + " |";
        rows.add(row);
        System.err.println("  " + row);
    }

    boolean allMet() {
        return allMet;
    }

    @Override
    public String toString() {
        return "| Measure | Figure | Baseline | Ratio | Target | Result |\n|---|---|---|---|---|---|\n"
                + String.join("\n", rows) + "\n\n" + machine;
    }
}
