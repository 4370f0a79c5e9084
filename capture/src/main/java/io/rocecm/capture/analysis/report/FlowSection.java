package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.track.FlowMeter;
import io.rocecm.capture.analysis.track.FlowTrace;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.codec.frame.Aeth;
import java.time.Duration;
import java.util.List;

/** The page's table of flows and, for the first of them, their charts and the packets around their faults. */
final class FlowSection {
    static final int MAX_ROWS = 1000;
    private static final int MAX_DRAWN = 30;
    private static final int UNFOLDED = 2;

    private FlowSection() {}

    static void write(FlowSelection selection, Html html) {
        List<FlowReport> flows = selection.flows();
        if (flows.isEmpty()) {
            return;
        }
        html.add("<h2>Flows</h2>\n<div class=\"wide\"><table id=\"flows\"><thead><tr>");
        for (String name : List.of(
                "Flow", "Packets", "Resent", "Bytes", "Time", "Goodput", "ACK latency", "Timeouts", "RNR", "Pauses")) {
            html.add("<th><button>{}</button>", name);
        }
        html.add("<tbody>\n");
        for (int i = 0; i < flows.size(); i++) {
            row(html, flows.get(i), i);
        }
        html.add("</table></div>\n");
        selection.rest().ifPresent(rest -> html.add("<p class=\"dim\">{}</p>\n", rest));
        for (int i = 0; i < Math.min(flows.size(), MAX_DRAWN); i++) {
            details(html, flows.get(i), i);
        }
    }

    private static void row(Html html, FlowReport flow, int index) {
        html.add("<tr class=\"{}\"><td data-value=\"{}\">", flow.severity().id(), -index);
        if (index < MAX_DRAWN) {
            html.add("<a href=\"#f{}\">{}</a>", index, Phrases.ends(flow));
        } else {
            html.add("{}", Phrases.ends(flow));
        }
        cell(html, flow.packets(), flow.packets());
        cell(
                html,
                (double) flow.resentPackets() / (double) flow.packets(),
                ValueText.percent(flow.resentPackets(), flow.packets()));
        cell(html, flow.bytes(), flow.bytes());
        cell(html, flow.duration());
        cell(html, flow.goodput(), ValueText.rate(flow.goodput()));
        cell(html, flow.ackLatency().orElse(Duration.ZERO));
        cell(html, flow.lostToTimeouts());
        cell(html, flow.lostToRnrWaits());
        cell(html, flow.lostToPauses());
        html.add("\n");
    }

    private static void cell(Html html, Duration time) {
        cell(html, time.toNanos(), time.isZero() ? "-" : Phrases.time(time));
    }

    private static void cell(Html html, Number value, Object text) {
        html.add("<td data-value=\"{}\">{}", value, text);
    }

    private static void details(Html html, FlowReport flow, int index) {
        html.add(index < UNFOLDED ? "<details open>" : "<details>");
        html.add(
                "<summary class=\"{}\"><span class=\"mark\">{}</span></summary>\n<p id=\"f{}\">{}</p>\n",
                flow.severity().id(),
                Phrases.ends(flow),
                index,
                flow.verdict());
        FlowTrace trace = flow instanceof FlowMeter meter ? meter.trace() : null;
        if (trace != null && !trace.slices().isEmpty()) {
            FlowCharts.draw(trace, html);
            trace.excerpts().forEach(excerpt -> excerpt(html, excerpt));
        }
        html.add("</details>\n");
    }

    private static void excerpt(Html html, FlowTrace.Excerpt excerpt) {
        html.add(
                "<table class=\"packets\"><caption>Around frame {}</caption><tr><th>Frame<th>Time<th>Packet<th>PSN<th>Bytes<th>\n",
                excerpt.frame());
        for (FlowTrace.Line line : excerpt.lines()) {
            String remark = line.kind() == FlowTrace.Kind.NAK
                    ? Aeth.SYNDROME.show(new byte[] {(byte) line.syndrome(), 0, 0, 0}, 0)
                    : line.kind() == FlowTrace.Kind.RESENT ? "resent" : "";
            html.add(
                    "<tr class=\"{}\"><td>{}<td>{}<td>{}<td>{}<td>{}<td>{}\n",
                    line.frame() == excerpt.frame() ? "error mark" : "",
                    line.frame(),
                    ValueText.time(line.nanos()),
                    line.opcode(),
                    line.psn(),
                    line.length(),
                    remark);
        }
        html.add("</table>\n");
    }
}
