package io.rocecm.tools.capture;

import io.rocecm.capture.replay.Remark;
import io.rocecm.capture.replay.ReplaySummary;
import io.rocecm.capture.replay.ReplayedConnection;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.EventLog;
import io.rocecm.tools.output.JsonLine;
import io.rocecm.transport.FrameTap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A replay's results, as lines for people or as JSON. */
final class ReplayReport {
    private final Console console;
    private final boolean json;
    private final boolean offline;
    private final List<RegisterWrite> writes = new ArrayList<>();

    ReplayReport(Console console, boolean json, boolean offline) {
        this.console = console;
        this.json = json;
        this.offline = offline;
    }

    /** Offline, the writes are shown under the connection whose result follows them. */
    void register(RegisterWrite write) {
        if (offline) {
            writes.add(write);
        } else {
            print(write, Instant.now());
        }
    }

    void connection(ReplayedConnection result) {
        if (json) {
            console.line(new JsonLine()
                    .with("type", "connection")
                    .with("connection", result.number())
                    .with("client", result.client())
                    .with("server", result.server())
                    .with("outcome", result.outcome())
                    .with("skipped", result.skipped())
                    .with("received", messages(result, FrameTap.Direction.RECEIVED))
                    .with("sent", messages(result, FrameTap.Direction.SENT))
                    .with("differences", result.remarks(Remark.Kind.DIFFERENCE).size()));
            result.remarks().forEach(remark -> console.line(toJson(result.number(), remark)));
        } else {
            List<MessageType> sent = messages(result, FrameTap.Direction.SENT);
            console.line("#" + result.number() + " " + result.client() + " > " + result.server() + ": "
                    + result.outcome() + (sent.isEmpty() ? "" : "; we sent " + join(sent)));
            result.remarks()
                    .forEach(remark -> console.line("  " + JsonLine.word(remark.kind()) + ", "
                            + (remark.frames().size() == 1 ? "frame " : "frames ") + join(remark.frames()) + ": "
                            + remark.text()));
        }
        writes.forEach(write -> print(write, result.time()));
        writes.clear();
    }

    void summary(ReplaySummary summary) {
        if (summary.unusedFrames() > 0) {
            console.warn("left out " + count(summary.unusedFrames(), "CM frame")
                    + ": cut too short, or part of no connection");
        }
        if (summary.iwarp()) {
            console.warn("replay does not replay iWARP, so the capture's MPA traffic was left out; "
                    + "'rocecm analyze' checks it");
        } else if (summary.connections() == 0) {
            console.warn(
                    "the capture has no RoCE or InfiniBand connection to replay; 'rocecm analyze' tells what it holds");
        }
        if (json) {
            console.line(new JsonLine()
                    .with("type", "summary")
                    .with("connections", summary.connections())
                    .with("differences", summary.differences())
                    .with("deliberate", summary.deliberate())
                    .with("skipped", summary.skipped()));
        } else {
            console.line(count(summary.connections(), "connection")
                    + (summary.skipped() > 0 ? " (" + summary.skipped() + " not replayed)" : "")
                    + ", " + count(summary.differences(), "difference")
                    + (summary.deliberate() > 0
                            ? ", " + count(summary.deliberate(), "deliberate departure") + " from Linux"
                            : ""));
        }
    }

    private void print(RegisterWrite write, Instant time) {
        if (json) {
            new EventLog(console, true, () -> time, Map.of("type", "register")).register(write);
        } else {
            console.line("  " + write);
        }
    }

    private static JsonLine toJson(long connection, Remark remark) {
        JsonLine line = new JsonLine()
                .with("type", JsonLine.word(remark.kind()))
                .with("connection", connection)
                .with("frames", remark.frames());
        remark.field()
                .ifPresent(difference -> line.with("layer", difference.field().layer())
                        .with("field", difference.field().name())
                        .with("captured", difference.left())
                        .with("ours", difference.right()));
        return line.with("message", remark.text());
    }

    private static List<MessageType> messages(ReplayedConnection result, FrameTap.Direction direction) {
        return result.exchange().stream()
                .filter(step -> step.direction() == direction)
                .map(step -> step.message().type())
                .toList();
    }

    private static String join(List<?> items) {
        return items.stream().map(Object::toString).collect(Collectors.joining(", "));
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
