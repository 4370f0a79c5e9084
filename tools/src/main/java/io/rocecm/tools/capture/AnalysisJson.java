package io.rocecm.tools.capture;

import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.Latency;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.Traffic;
import io.rocecm.tools.output.JsonLine;
import java.math.BigDecimal;
import java.time.Duration;

/** The lines of {@code analyze --json}. A value that the capture does not show is left out. */
final class AnalysisJson {
    private AnalysisJson() {}

    static JsonLine of(ConnectionReport connection) {
        JsonLine line = new JsonLine()
                .with("type", "connection")
                .with("connection", connection.number())
                .with("protocol", connection.protocol().id())
                .with("client", connection.client().host())
                .with("server", connection.server().host());
        connection.port().ifPresent(port -> line.with("port", port));
        line.with("outcome", connection.outcome().id());
        connection.rejectReason().ifPresent(reason -> line.with("rejectReason", reason));
        return line.with("retransmissions", connection.retransmissions())
                .with("frames", connection.frames())
                .with("dataPackets", connection.dataPackets())
                .with("verdict", connection.verdict())
                .with(
                        "findings",
                        connection.findings().stream()
                                .map(finding -> finding.code().id())
                                .distinct()
                                .toList())
                .with(
                        "agreed",
                        new JsonLine().with("client", of(connection.client())).with("server", of(connection.server())));
    }

    private static JsonLine of(ConnectionReport.End end) {
        JsonLine terms = new JsonLine();
        end.terms().forEach((term, value) -> terms.with(term.id(), value));
        return terms;
    }

    static JsonLine of(Finding finding) {
        return new JsonLine()
                .with("type", "finding")
                .with("code", finding.code().id())
                .with("severity", finding.severity().id())
                .with("frames", finding.frames())
                .with("count", finding.count())
                .with("message", finding.message())
                .with("connections", finding.connections())
                .with("advice", finding.code().advice());
    }

    static JsonLine of(FlowReport flow) {
        JsonLine line = new JsonLine()
                .with("type", "flow")
                .with("source", flow.source())
                .with("destination", flow.destination())
                .with("qpn", flow.qpn());
        flow.connection().ifPresent(number -> line.with("connection", number));
        line.with("packets", flow.packets())
                .with("resentPackets", flow.resentPackets())
                .with("bytes", flow.bytes())
                .with("seconds", seconds(flow.duration()))
                .with("goodputBitsPerSecond", Math.round(flow.goodput()));
        flow.ackLatency().ifPresent(latency -> line.with("ackLatencyMicros", micros(latency)));
        return line.with("timeoutSeconds", seconds(flow.lostToTimeouts()))
                .with("rnrSeconds", seconds(flow.lostToRnrWaits()))
                .with("pausedSeconds", seconds(flow.lostToPauses()))
                .with("verdict", flow.verdict());
    }

    private static BigDecimal seconds(Duration time) {
        return BigDecimal.valueOf(time.toNanos(), 9);
    }

    static JsonLine of(Analysis analysis, Traffic traffic) {
        JsonLine outcomes = new JsonLine();
        analysis.outcomes().forEach((outcome, count) -> outcomes.with(outcome.id(), count));
        JsonLine line = new JsonLine()
                .with("type", "summary")
                .with("frames", analysis.frames())
                .with("connections", analysis.connections())
                .with("outcomes", outcomes)
                .with("errors", analysis.count(Severity.ERROR))
                .with("warnings", analysis.count(Severity.WARNING))
                .with("retransmissions", analysis.retransmissions())
                .with("flows", traffic.flows())
                .with("resentPackets", traffic.resentPackets())
                .with("congestionNotices", traffic.congestionNotices());
        analysis.requestToReply().ifPresent(latency -> line.with("requestToReply", of(latency)));
        analysis.replyToReady().ifPresent(latency -> line.with("replyToReady", of(latency)));
        return line;
    }

    private static JsonLine of(Latency latency) {
        return new JsonLine()
                .with("count", latency.count())
                .with("p50Micros", micros(latency.p50()))
                .with("p90Micros", micros(latency.p90()))
                .with("p99Micros", micros(latency.p99()))
                .with("maxMicros", micros(latency.max()))
                .with(
                        "slowest",
                        latency.slowest().stream().map(AnalysisJson::of).toList());
    }

    private static JsonLine of(Latency.PeerTime peer) {
        return new JsonLine()
                .with("host", peer.host())
                .with("count", peer.count())
                .with("meanMicros", micros(peer.mean()))
                .with("maxMicros", micros(peer.max()));
    }

    private static BigDecimal micros(Duration time) {
        return BigDecimal.valueOf(time.toNanos(), 3);
    }
}
