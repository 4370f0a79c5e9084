package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.track.ValueText;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;

/** The flows that a report for people shows: the worst, then those that lost the most time, then the largest. */
final class FlowSelection {
    private static final Comparator<FlowReport> WORST_FIRST = Comparator.comparing(FlowReport::severity)
            .thenComparing(flow -> flow.lostToTimeouts()
                    .plus(flow.lostToRnrWaits())
                    .plus(flow.lostToPauses())
                    .negated())
            .thenComparingLong(flow -> -flow.bytes())
            .thenComparingLong(FlowReport::firstFrame);

    private final int limit;
    private final PriorityQueue<FlowReport> kept = new PriorityQueue<>(WORST_FIRST.reversed());
    private long omitted;

    FlowSelection(int limit) {
        this.limit = limit;
    }

    void add(FlowReport flow) {
        kept.add(flow);
        if (kept.size() > limit) {
            kept.remove();
            omitted++;
        }
    }

    List<FlowReport> flows() {
        return kept.stream().sorted(WORST_FIRST).toList();
    }

    /** A sentence about those that are not shown. */
    Optional<String> rest() {
        return omitted == 0
                ? Optional.empty()
                : Optional.of("And " + ValueText.count(omitted, "more flow") + "; --json lists them all.");
    }
}
