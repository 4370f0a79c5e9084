package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.track.FlowTrace;
import io.rocecm.capture.analysis.track.ValueText;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

/** A flow's PSNs and its goodput against time, in SVG. */
final class FlowCharts {
    private static final int WIDTH = 800;
    private static final int LEFT = 80;
    private static final int TOP = 24;
    private static final int PSN_BOTTOM = 224;
    private static final int RATE_TOP = 256;
    private static final int RATE_BOTTOM = 336;

    /** So that a single packet shows. */
    private static final int SMALLEST_MARK = 3;

    private final FlowTrace trace;
    private final Html html;
    private final long count;
    private final LongSummaryStatistics positions;

    private FlowCharts(FlowTrace trace, Html html) {
        this.trace = trace;
        this.html = html;
        count = trace.slices().lastKey() + 1;
        positions = trace.slices().values().stream()
                .flatMap(slice -> slice.positions.values().stream())
                .flatMapToLong(range -> LongStream.of(range.low(), range.high()))
                .summaryStatistics();
    }

    static void draw(FlowTrace trace, Html html) {
        FlowCharts charts = new FlowCharts(trace, html);
        html.add(
                "<svg class=\"chart\" viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"PSN and goodput against time\">",
                WIDTH,
                RATE_BOTTOM + TOP);
        charts.psns();
        charts.goodput();
        html.add("</svg>\n");
    }

    private void psns() {
        html.add(
                "<text x=\"{}\" y=\"14\">PSN: <tspan class=\"new\">&#9632; new</tspan> <tspan class=\"resent\">&#9632; resent</tspan> "
                        + "<tspan class=\"nak\">&#9632; NAK</tspan> <tspan class=\"paused\">&#9632; paused</tspan></text>",
                LEFT);
        trace.slices().forEach((index, slice) -> {
            if (slice.paused) {
                bar("paused", index, TOP, PSN_BOTTOM);
            }
            slice.positions.forEach((kind, range) ->
                    bar(kind.name().toLowerCase(Locale.ROOT), index, y(range.high()) - SMALLEST_MARK, y(range.low())));
        });
        if (positions.getCount() > 0) {
            axes(TOP, PSN_BOTTOM, trace.psnAt(positions.getMax()), trace.psnAt(positions.getMin()));
        }
    }

    private long y(long position) {
        long height = PSN_BOTTOM - TOP - SMALLEST_MARK;
        return PSN_BOTTOM
                - height * (position - positions.getMin()) / Math.max(positions.getMax() - positions.getMin(), 1);
    }

    private void goodput() {
        long most = Math.max(
                trace.slices().values().stream()
                        .mapToLong(slice -> slice.bytes)
                        .max()
                        .orElse(0),
                1);
        html.add(
                "<text x=\"{}\" y=\"{}\">Goodput, in slices of {}</text>",
                LEFT,
                RATE_TOP - 8,
                ValueText.time(trace.sliceNanos()));
        trace.slices()
                .forEach((index, slice) ->
                        bar("new", index, RATE_BOTTOM - (RATE_BOTTOM - RATE_TOP) * slice.bytes / most, RATE_BOTTOM));
        axes(RATE_TOP, RATE_BOTTOM, ValueText.rate(8e9 * (double) most / (double) trace.sliceNanos()), 0);
        for (int quarter = 0; quarter <= 4; quarter++) {
            html.add(
                    "<text class=\"dim\" x=\"{}\" y=\"{}\" text-anchor=\"{}\">{}</text>",
                    LEFT + (WIDTH - LEFT) * quarter / 4,
                    RATE_BOTTOM + 16,
                    quarter == 4 ? "end" : "middle",
                    ValueText.time(count * trace.sliceNanos() / 4 * quarter));
        }
    }

    private long x(long index) {
        return LEFT + (WIDTH - LEFT) * index / count;
    }

    private void bar(String style, long index, long top, long bottom) {
        html.add(
                "<rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"/>",
                style,
                x(index),
                top,
                x(index + 1) - x(index),
                bottom - top);
    }

    private void axes(int top, int bottom, Object highest, Object lowest) {
        html.add("<path d=\"M{} {}V{}H{}\"/>", LEFT, top, bottom, WIDTH);
        String label = "<text class=\"dim\" x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>";
        html.add(label, LEFT - 6, top + 10, highest).add(label, LEFT - 6, bottom, lowest);
    }
}
