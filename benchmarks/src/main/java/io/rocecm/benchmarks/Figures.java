package io.rocecm.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Named samples. A process prints them as {@code name=value}, and the one that started it reads them back. */
final class Figures {
    private static final Pattern SAMPLE = Pattern.compile("\"?(\\w+)\"?[=:](-?\\d+(?:\\.\\d+)?)");

    private final Map<String, List<Double>> samples = new HashMap<>();

    static void print(String name, double value) {
        System.out.printf(Locale.ROOT, "%s=%.1f%n", name, value);
    }

    /** Also reads the numbers in a line of flat JSON. */
    static Figures parse(String output) {
        Figures figures = new Figures();
        SAMPLE.matcher(output).results().forEach(m -> figures.add(m.group(1), Double.parseDouble(m.group(2))));
        return figures;
    }

    void add(String name, double value) {
        samples.computeIfAbsent(name, key -> new ArrayList<>()).add(value);
    }

    double median(String name) {
        List<Double> sorted = all(name).stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    double max(String name) {
        return Collections.max(all(name));
    }

    List<Double> all(String name) {
        List<Double> values = samples.get(name);
        if (values == null) {
            throw new IllegalStateException("nothing reported " + name);
        }
        return values;
    }
}
