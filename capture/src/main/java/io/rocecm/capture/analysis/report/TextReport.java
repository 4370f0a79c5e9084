package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.Analyzer;
import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.Traffic;
import io.rocecm.capture.analysis.track.ValueText;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * An analysis as plain text: problems, connections, notes, times, totals. Give it to {@link Analyzer#onConnection} for
 * the connections to be listed. It keeps ten of each kind and counts the rest. Not thread-safe.
 */
public final class TextReport implements Consumer<ConnectionReport> {
    private static final int PER_GROUP = 10;

    private final Selection selection = new Selection(PER_GROUP);

    private final FlowSelection flows = new FlowSelection(PER_GROUP);

    /** Starts with no connections. */
    public TextReport() {}

    @Override
    public void accept(ConnectionReport connection) {
        selection.add(connection);
    }

    /** Give this to {@link Analyzer#onFlow} for the ten worst flows to be listed. */
    public void addFlow(FlowReport flow) {
        flows.add(flow);
    }

    /** The report's lines, in ASCII, without the totals of the data. */
    public List<String> lines(Analysis analysis) {
        return lines(analysis, Phrases.NO_TRAFFIC);
    }

    /** The report's lines, in ASCII. */
    public List<String> lines(Analysis analysis, Traffic traffic) {
        List<String> lines = new ArrayList<>();
        section(lines, "Problems", findings(analysis, true));
        section(lines, "Connections", connections());
        section(lines, "Flows", flows());
        section(lines, "Notes", findings(analysis, false));
        section(lines, "Set-up times", latencies(analysis));
        lines.add(Phrases.totals(analysis, traffic));
        return lines;
    }

    private static void section(List<String> lines, String title, List<String> content) {
        if (!content.isEmpty()) {
            lines.add(title);
            content.forEach(line -> lines.add("  " + line));
            lines.add("");
        }
    }

    private static List<String> findings(Analysis analysis, boolean problems) {
        List<String> lines = new ArrayList<>();
        Set<FindingCode> advised = EnumSet.noneOf(FindingCode.class);
        for (Finding finding : analysis.findings()) {
            if (problems == (finding.severity() == Severity.NOTE)) {
                continue;
            }
            lines.add(Phrases.heading(finding)
                    + (finding.frames().isEmpty() ? "" : ", " + Phrases.list("frame", finding.frames()))
                    + (finding.connections().isEmpty()
                            ? ""
                            : "; " + Phrases.list("connection", finding.connections())));
            lines.add("  " + finding.message());
            if (problems && advised.add(finding.code())) {
                lines.add("  What to do: " + finding.code().advice());
            }
        }
        return lines;
    }

    private List<String> connections() {
        List<String> lines = new ArrayList<>();
        for (Selection.Group group : selection.groups()) {
            group.kept.forEach(connection -> describe(connection, lines));
            if (group.omitted > 0) {
                lines.add(Phrases.omitted(group));
            }
        }
        if (selection.ungrouped() > 0) {
            lines.add(Phrases.ungrouped(selection));
        }
        return lines;
    }

    private List<String> flows() {
        List<String> lines = new ArrayList<>();
        for (FlowReport flow : flows.flows()) {
            lines.add(Phrases.ends(flow) + ": " + ValueText.count(flow.packets(), "packet") + ", "
                    + flow.resentPackets()
                    + " resent ("
                    + ValueText.percent(flow.resentPackets(), flow.packets()) + "), " + flow.bytes() + " bytes in "
                    + Phrases.time(flow.duration())
                    + ", " + ValueText.rate(flow.goodput())
                    + flow.ackLatency()
                            .map(time -> ", ACK latency " + Phrases.time(time))
                            .orElse(""));
            lines.add("  " + flow.verdict());
        }
        flows.rest().ifPresent(lines::add);
        return lines;
    }

    private static void describe(ConnectionReport connection, List<String> lines) {
        lines.add("#" + connection.number() + " " + Phrases.ends(connection) + " "
                + connection.outcome().id() + ", " + Phrases.traffic(connection));
        lines.add("  " + connection.verdict());
        for (Finding finding : Phrases.furtherProblems(connection)) {
            lines.add("  " + Phrases.heading(finding) + ", " + Phrases.list("frame", finding.frames()));
        }
        terms("client", connection.client(), lines);
        terms("server", connection.server(), lines);
    }

    private static void terms(String role, ConnectionReport.End end, List<String> lines) {
        if (!end.terms().isEmpty()) {
            lines.add(end.terms().entrySet().stream()
                    .map(term -> term.getKey().label() + " " + Phrases.value(term.getKey(), term.getValue()))
                    .collect(Collectors.joining(", ", "  " + role + ": ", "")));
        }
    }

    private static List<String> latencies(Analysis analysis) {
        List<String> lines = new ArrayList<>();
        Phrases.latencies(analysis).forEach((name, latency) -> {
            if (latency.count() == 1) {
                lines.add(name + ": " + Phrases.time(latency.max()));
                return;
            }
            lines.add(name + ": p50 " + Phrases.time(latency.p50()) + ", p90 " + Phrases.time(latency.p90()) + ", p99 "
                    + Phrases.time(latency.p99()) + ", max " + Phrases.time(latency.max()) + " (" + latency.count()
                    + " handshakes)");
            lines.add("  slowest: " + Phrases.slowest(latency));
        });
        return lines;
    }
}
