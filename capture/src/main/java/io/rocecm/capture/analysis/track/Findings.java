package io.rocecm.capture.analysis.track;

import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Severity;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Groups findings as they occur. Only a group's first occurrence is put into words. */
final class Findings {
    /** Further groups of a code share one entry for each severity. */
    static final int MAX_GROUPS_PER_CODE = 100;

    /** The order of reports: the worst first, and then the earliest. */
    static final Comparator<Finding> WORST_FIRST = Comparator.comparing(Finding::severity)
            .thenComparingLong(
                    finding -> finding.frames().isEmpty() ? 0 : finding.frames().get(0))
            .thenComparing(Finding::code);

    private static final class Group {
        final FindingCode code;
        final Severity severity;
        String message;
        final Lowest frames = new Lowest();
        final Lowest connections = new Lowest();
        long count;

        Group(FindingCode code, Severity severity, String message) {
            this.code = code;
            this.severity = severity;
            this.message = message;
        }
    }

    private final Map<FindingCode, Map<Long, Group>> byCode = new EnumMap<>(FindingCode.class);

    /** Counts an occurrence; {@code connection} is 0 if it concerns none. */
    void add(
            FindingCode code,
            Severity severity,
            long sameAs,
            long connection,
            Supplier<String> message,
            long[] frames) {
        Map<Long, Group> groups = byCode.computeIfAbsent(code, unused -> new LinkedHashMap<>());
        long rest = severity.name().hashCode();
        long key = Keys.of(rest, sameAs);
        Group group = groups.get(key);
        if (group == null) {
            boolean full = groups.size() >= MAX_GROUPS_PER_CODE;
            String preface = full ? "More of this kind, too varied to list. The first: " : "";
            group = groups.computeIfAbsent(
                    full ? rest : key, unused -> new Group(code, severity, preface + message.get()));
        }
        group.count++;
        for (long frame : frames) {
            group.frames.add(frame);
        }
        if (connection != 0) {
            group.connections.add(connection);
        }
    }

    boolean has(FindingCode code) {
        return byCode.containsKey(code);
    }

    void amend(FindingCode code, long sameAs, String sentence) {
        Group group = byCode.getOrDefault(code, Map.of())
                .get(Keys.of(code.severity().name().hashCode(), sameAs));
        if (group != null) {
            group.message += " " + sentence;
        }
    }

    void amendAll(FindingCode code, String sentence) {
        byCode.getOrDefault(code, Map.of()).values().forEach(group -> group.message += " " + sentence);
    }

    List<Finding> toList() {
        return byCode.values().stream()
                .flatMap(groups -> groups.values().stream())
                .map(group -> new Finding(
                        group.code,
                        group.severity,
                        group.message,
                        group.count,
                        group.frames.toList(),
                        group.connections.toList()))
                .sorted(WORST_FIRST)
                .toList();
    }
}
