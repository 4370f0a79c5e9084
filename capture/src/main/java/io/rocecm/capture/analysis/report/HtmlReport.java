package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.Analyzer;
import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.Latency;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.Term;
import io.rocecm.capture.analysis.Traffic;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * An analysis as one page that needs no other file. Its one script sorts the table of flows. Give it to {@link Analyzer#onConnection} of an
 * analyzer {@linkplain Analyzer#withSteps() with steps}. It keeps a hundred connections of each kind, and counts the
 * rest. Not thread-safe.
 */
public final class HtmlReport implements Consumer<ConnectionReport> {
    private static final int PER_GROUP = 100;
    /** Further connections start folded. */
    private static final int UNFOLDED = 5;

    private final String title;
    private final FlowSelection flows = new FlowSelection(FlowSection.MAX_ROWS);
    private final Selection selection = new Selection(PER_GROUP);

    /** Starts a page for the capture of that name. */
    public HtmlReport(String title) {
        this.title = title;
    }

    @Override
    public void accept(ConnectionReport connection) {
        selection.add(connection);
    }

    /** Give this to {@link Analyzer#onFlow} for the flows to be listed and drawn. */
    public void addFlow(FlowReport flow) {
        flows.add(flow);
    }

    /** The page, in ASCII, without the totals of the data. */
    public String page(Analysis analysis) {
        return page(analysis, Phrases.NO_TRAFFIC);
    }

    /** The whole page, in ASCII. */
    public String page(Analysis analysis, Traffic traffic) {
        String script = resource("sort.js");
        List<Selection.Group> groups = selection.groups();
        Set<Long> shown = groups.stream()
                .flatMap(group -> group.kept.stream())
                .map(ConnectionReport::number)
                .collect(Collectors.toSet());
        Html html = new Html().add("""
                <!DOCTYPE html>
                <html lang="en">
                <head>
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'">
                <title>{} - rocecm analyze</title>
                """, sha256(script), title);
        html.add("<style>\n" + resource("report.css") + "</style>\n</head>\n<body>\n");
        html.add("<h1>{}</h1>\n<p>{}</p>\n", title, Phrases.totals(analysis, traffic));
        findings(
                html,
                "Problems",
                analysis.findings().stream()
                        .filter(finding -> finding.severity() != Severity.NOTE)
                        .toList(),
                shown);
        FlowSection.write(flows, html);
        latencies(html, Phrases.latencies(analysis));
        findings(
                html,
                "Notes",
                analysis.findings().stream()
                        .filter(finding -> finding.severity() == Severity.NOTE)
                        .toList(),
                shown);
        connections(html, groups, shown.size() <= UNFOLDED);
        if (!flows.flows().isEmpty()) {
            html.add("<script>" + script + "</script>\n");
        }
        return html.add("</body>\n</html>\n").toString();
    }

    private static String sha256(String script) {
        try {
            return Base64.getEncoder()
                    .encodeToString(
                            MessageDigest.getInstance("SHA-256").digest(script.getBytes(StandardCharsets.US_ASCII)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String resource(String name) {
        try (InputStream in = HtmlReport.class.getResourceAsStream(name)) {
            return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.US_ASCII);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void findings(Html html, String heading, List<Finding> findings, Set<Long> shown) {
        if (!findings.isEmpty()) {
            html.add("<h2>{}</h2>\n", heading);
        }
        for (Finding finding : findings) {
            html.add(
                    "<div class=\"finding {}\"><p><span class=\"mark\">{}</span>",
                    finding.severity().id(),
                    Phrases.heading(finding));
            if (!finding.frames().isEmpty()) {
                html.add(" <span class=\"dim\">{}</span>", Phrases.list("frame", finding.frames()));
            }
            finding.connections().stream()
                    .filter(shown::contains)
                    .forEach(number -> html.add(" <a href=\"#c{}\">#{}</a>", number, number));
            html.add(
                    "</p><p>{}</p><p class=\"dim\">{}</p></div>\n",
                    finding.message(),
                    finding.code().advice());
        }
    }

    private static void latencies(Html html, Map<String, Latency> latencies) {
        if (latencies.isEmpty()) {
            return;
        }
        html.add("<h2>Set-up " + "times</h2>\n<table><tr><th>Step<th>Count<th>p50<th>p90<th>p99<th>Max<th>Slowest to "
                + "answer</tr>\n");
        latencies.forEach((name, latency) -> html.add(
                "<tr><td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}</tr>\n",
                name,
                latency.count(),
                Phrases.time(latency.p50()),
                Phrases.time(latency.p90()),
                Phrases.time(latency.p99()),
                Phrases.time(latency.max()),
                Phrases.slowest(latency)));
        html.add("</table>\n");
    }

    private void connections(Html html, List<Selection.Group> groups, boolean few) {
        if (!groups.isEmpty()) {
            html.add("<h2>Connections</h2>\n");
        }
        for (int i = 0; i < groups.size(); i++) {
            Selection.Group group = groups.get(i);
            for (int k = 0; k < group.kept.size(); k++) {
                connection(html, group.kept.get(k), few || (i < UNFOLDED && k == 0));
            }
            if (group.omitted > 0) {
                html.add("<p class=\"dim\">{}</p>\n", Phrases.omitted(group));
            }
        }
        if (selection.ungrouped() > 0) {
            html.add("<p class=\"dim\">{}</p>\n", Phrases.ungrouped(selection));
        }
    }

    private static void connection(Html html, ConnectionReport connection, boolean unfolded) {
        html.add(unfolded ? "<details open>" : "<details>");
        html.add(
                "<summary class=\"{}\">#{} {} <span class=\"mark\">{}{}</span> <span class=\"dim\">{}</span></summary>\n",
                connection.severity().id(),
                connection.number(),
                Phrases.ends(connection),
                connection.outcome().id(),
                Phrases.furtherProblems(connection).stream()
                        .map(finding -> ", " + finding.code().id())
                        .collect(Collectors.joining()),
                Phrases.traffic(connection));
        // A link to something inside the fold makes the browser open it.
        html.add("<p id=\"c{}\">{}</p>\n", connection.number(), connection.verdict());
        for (Finding finding : Phrases.furtherProblems(connection)) {
            html.add(
                    "<p class=\"{}\"><span class=\"mark\">{}</span> {}</p>\n",
                    finding.severity().id(),
                    Phrases.heading(finding),
                    finding.message());
        }
        terms(html, connection);
        Diagram.draw(connection, html);
        html.add("</details>\n");
    }

    private static void terms(Html html, ConnectionReport connection) {
        Set<Term> terms = new TreeSet<>(connection.client().terms().keySet());
        terms.addAll(connection.server().terms().keySet());
        if (terms.isEmpty()) {
            return;
        }
        html.add("<table><tr><th>");
        terms.forEach(term -> html.add("<th>{}", term.label()));
        termRow(html, "client", terms, connection.client().terms());
        termRow(html, "server", terms, connection.server().terms());
        html.add("</table>\n");
    }

    private static void termRow(Html html, String role, Set<Term> terms, Map<Term, Long> values) {
        html.add("<tr><th>{}", role);
        for (Term term : terms) {
            Long value = values.get(term);
            html.add("<td>{}", value == null ? "" : Phrases.value(term, value));
        }
    }
}
