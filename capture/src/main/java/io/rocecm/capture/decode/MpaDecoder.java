package io.rocecm.capture.decode;

import io.rocecm.capture.analysis.iwarp.IwarpTracker;
import io.rocecm.capture.mpa.Direction;
import io.rocecm.capture.mpa.Event;
import io.rocecm.capture.mpa.Moment;
import io.rocecm.capture.mpa.Session;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.capture.packet.TcpFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Decodes the TCP segments of MPA connections. A message is shown with the frame that makes it readable. */
final class MpaDecoder {
    private record Heard(Direction from, Moment at, Event event) {}

    private final List<Heard> heard = new ArrayList<>();
    private final IwarpTracker tracker;

    MpaDecoder(IwarpTracker tracker) {
        this.tracker = tracker;
        List<Heard> shared = heard;
        tracker.listen((from, at, event) -> shared.add(new Heard(from, at, event)));
    }

    /** Call it before the tracker gets the next packet. */
    void forget() {
        heard.clear();
    }

    /** The segment that the tracker has just had. Nothing for other TCP traffic, and for a bare acknowledgement. */
    Optional<DecodedFrame> decode(Packet packet, long startNanos) {
        Session session = tracker.latest();
        if (session == null) {
            return Optional.empty();
        }
        heard.removeIf(one -> !one.from().equals(session.client) && !one.from().equals(session.server));
        if (heard.isEmpty() && packet.payloadLength() == 0 && packet.get(Layer.TCP, TcpFields.FIN) == 0) {
            return Optional.empty();
        }
        MpaContent content = new MpaContent(
                heard.stream().map(Heard::event).toList(), remarks(packet, session), packet.payloadLength());
        Conversation conversation =
                new Conversation(tracker.latestNumber(), OptionalInt.of(session.opening.port), false);
        return Optional.of(new DecodedFrame(packet.copy(), conversation, startNanos, content, OptionalInt.empty()));
    }

    private List<String> remarks(Packet packet, Session session) {
        if (heard.isEmpty() && !packet.isCopy()) {
            boolean fromClient = packet.destination().equals(session.opening.server)
                    && packet.get(Layer.TCP, TcpFields.DESTINATION_PORT) == session.opening.port;
            return List.of(
                    (fromClient ? session.client : session.server).isWaiting() ? "out of order" : "part of a message");
        }
        return heard.stream()
                .mapToLong(one -> one.at().frame())
                .filter(frame -> frame != packet.frame().number())
                .min()
                .stream()
                .mapToObj(frame -> "with what waited since frame " + frame)
                .toList();
    }
}
