package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.Latency;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.Term;
import io.rocecm.capture.analysis.Traffic;
import io.rocecm.capture.analysis.track.ValueText;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The wording that the text and the page share. */
final class Phrases {
    private Phrases() {}

    static final Traffic NO_TRAFFIC = new Traffic(0, 0, 0);

    static String totals(Analysis analysis, Traffic traffic) {
        String outcomes = analysis.outcomes().entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .map(entry -> entry.getValue() + " " + entry.getKey().id())
                .collect(Collectors.joining(", "));
        return ValueText.count(analysis.frames(), "frame") + ", "
                + ValueText.count(analysis.connections(), "connection")
                + (outcomes.isEmpty() ? "" : " (" + outcomes + ")") + ", "
                + ValueText.count(analysis.retransmissions(), "retransmission")
                + (traffic.flows() == 0
                        ? ""
                        : "; " + ValueText.count(traffic.flows(), "flow") + ", "
                                + ValueText.count(traffic.resentPackets(), "data packet") + " resent")
                + ". "
                + ValueText.count(analysis.count(Severity.ERROR), "error") + ", "
                + ValueText.count(analysis.count(Severity.WARNING), "warning") + ".";
    }

    /** {@code frames 1-3, 7}, with dots if there may be more. */
    static String list(String noun, List<Long> numbers) {
        StringJoiner runs = new StringJoiner(
                ", ", noun + (numbers.size() == 1 ? " " : "s "), numbers.size() >= Finding.MAX_LISTED ? ", ..." : "");
        int start = 0;
        while (start < numbers.size()) {
            int end = start;
            while (end + 1 < numbers.size() && numbers.get(end + 1) == numbers.get(end) + 1) {
                end++;
            }
            end = end - start < 2 ? start : end;
            runs.add(numbers.get(start) + (end > start ? "-" + numbers.get(end) : ""));
            start = end + 1;
        }
        return runs.toString();
    }

    static String heading(Finding finding) {
        return finding.severity().id() + " " + finding.code().id()
                + (finding.count() > 1 ? " (" + finding.count() + " times)" : "");
    }

    static String ends(ConnectionReport connection) {
        return connection.client().host() + " -> "
                + ValueText.address(connection.server().host(), connection.port());
    }

    static String ends(FlowReport flow) {
        return flow.source() + " -> " + flow.destination() + " QP " + flow.qpn()
                + (flow.connection().isPresent() ? " (#" + flow.connection().getAsLong() + ")" : "");
    }

    static String traffic(ConnectionReport connection) {
        return list("frame", connection.frames())
                + (connection.retransmissions() > 0
                        ? "; " + ValueText.count(connection.retransmissions(), "retransmission")
                        : "")
                + (connection.dataPackets() > 0 ? "; " + ValueText.count(connection.dataPackets(), "data packet") : "");
    }

    /** The errors and warnings that the verdict does not already state. */
    static List<Finding> furtherProblems(ConnectionReport connection) {
        return connection.findings().stream()
                .filter(finding -> finding.severity() != Severity.NOTE
                        && !finding.message().equals(connection.verdict()))
                .toList();
    }

    static String value(Term term, long value) {
        return term == Term.QUEUE_KEY ? ValueText.hex((int) value) : Long.toString(value);
    }

    static String omitted(Selection.Group group) {
        return "And " + group.omitted + " more like this: " + ends(group.first()) + ", "
                + group.first().outcome().id() + ".";
    }

    static String ungrouped(Selection selection) {
        return "And " + ValueText.count(selection.ungrouped(), "other connection") + ", too varied to list.";
    }

    /** The steps that were timed, by name. */
    static Map<String, Latency> latencies(Analysis analysis) {
        Map<String, Latency> named = new LinkedHashMap<>();
        analysis.requestToReply().ifPresent(latency -> named.put("request to reply", latency));
        analysis.replyToReady().ifPresent(latency -> named.put("reply to ready", latency));
        return named;
    }

    static String time(Duration time) {
        return ValueText.time(time.toNanos());
    }

    static String slowest(Latency latency) {
        return latency.slowest().stream()
                .map(peer -> peer.host() + " (mean " + time(peer.mean()) + ", max " + time(peer.max()) + ")")
                .collect(Collectors.joining(", "));
    }
}
