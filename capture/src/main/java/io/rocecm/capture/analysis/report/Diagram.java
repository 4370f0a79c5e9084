package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.Step;
import io.rocecm.capture.analysis.track.ValueText;
import java.util.List;
import java.util.Locale;

/** A connection's steps as a sequence diagram in SVG. */
final class Diagram {
    private static final int WIDTH = 800;
    private static final int CLIENT_X = 180;
    private static final int SERVER_X = 660;
    private static final int TIME_X = CLIENT_X - 14;
    private static final int TOP = 56;
    private static final int ROW = 28;
    private static final int HEAD = 8;

    private Diagram() {}

    static void draw(ConnectionReport connection, Html html) {
        List<Step> steps = connection.steps();
        int height = TOP + ROW * steps.size() - ROW / 2;
        html.add(
                "<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"Sequence diagram of connection {}\">",
                WIDTH,
                height,
                connection.number());
        html.add("<text class=\"dim\" y=\"18\">frame</text>");
        lifeline(html, CLIENT_X, height, "client " + connection.client().host());
        lifeline(html, SERVER_X, height, "server " + connection.server().host());
        for (int i = 0; i < steps.size(); i++) {
            arrow(html, steps.get(i), TOP + ROW * i, style(steps.get(i), connection));
        }
        html.add("</svg>\n");
        long undrawn = connection.dataPackets()
                - steps.stream().filter(step -> step.kind() == Step.Kind.DATA).count();
        if (undrawn > 0) {
            html.add("<p class=\"dim\">Not drawn: {}.</p>\n", ValueText.count(undrawn, "more data packet"));
        }
    }

    private static void lifeline(Html html, int x, int height, String name) {
        html.add("<text x=\"{}\" y=\"18\" text-anchor=\"middle\">{}</text><path d=\"M{} 26V{}\"/>", x, name, x, height);
    }

    private static void arrow(Html html, Step step, int y, String style) {
        int from = step.fromClient() ? CLIENT_X : SERVER_X;
        int to = step.fromClient() ? SERVER_X : CLIENT_X;
        int back = step.fromClient() ? -HEAD : HEAD;
        html.add("<g class=\"{}\"><text y=\"{}\">{}</text>", style, y + 4, step.frame());
        if (step.nanos() != 0) {
            html.add(
                    "<text class=\"dim\" x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>",
                    TIME_X,
                    y + 4,
                    ValueText.time(step.nanos()));
        }
        html.add(
                "<path d=\"M{} {}H{}\"/><polygon points=\"{},{} {},{} {},{}\"/>",
                from,
                y,
                to,
                to,
                y,
                to + back,
                y - 4,
                to + back,
                y + 4);
        html.add(
                "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\"><tspan font-weight=\"600\">{}</tspan> {}{}</text></g>",
                (CLIENT_X + SERVER_X) / 2,
                y - 6,
                step.name(),
                step.kind() == Step.Kind.REPEAT ? "again " : "",
                step.detail());
    }

    private static String style(Step step, ConnectionReport connection) {
        return step.kind().name().toLowerCase(Locale.ROOT)
                + connection.findings().stream()
                        .filter(finding -> finding.severity() != Severity.NOTE
                                && finding.frames().contains(step.frame()))
                        .findFirst()
                        .map(finding -> " " + finding.severity().id())
                        .orElse("");
    }
}
