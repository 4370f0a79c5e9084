package io.rocecm.capture.decode;

import io.rocecm.capture.mpa.Direction;
import io.rocecm.capture.mpa.Event;
import io.rocecm.capture.mpa.Moment;
import io.rocecm.capture.mpa.Observer;
import io.rocecm.capture.mpa.Session;
import io.rocecm.capture.mpa.Sessions;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.capture.packet.TcpFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Decodes the TCP segments of MPA connections. A message is shown with the frame that makes it readable. */
final class MpaDecoder {
    private record Heard(Session session, Moment at, Event event) {}

    private record Listener(Session session, Conversation conversation, List<Heard> heard) implements Observer {
        @Override
        public void on(Direction from, Moment at, Event event) {
            heard.add(new Heard(session, at, event));
        }
    }

    private final List<Heard> heard = new ArrayList<>();
    private final Sessions sessions;

    MpaDecoder(Conversations conversations) {
        List<Heard> shared = heard;
        sessions = new Sessions(
                session -> new Listener(session, conversations.startOnPort(session.opening.port), shared),
                failed -> {});
    }

    /** Nothing for other TCP traffic, and for a bare acknowledgement. */
    Optional<DecodedFrame> decode(Packet packet, long startNanos) {
        heard.clear();
        Session session = packet.isCopy() ? sessions.find(packet) : sessions.accept(packet);
        if (session == null || !(session.observer() instanceof Listener listener)) {
            return Optional.empty();
        }
        heard.removeIf(one -> !one.session().equals(session));
        if (heard.isEmpty() && packet.payloadLength() == 0 && packet.get(Layer.TCP, TcpFields.FIN) == 0) {
            return Optional.empty();
        }
        MpaContent content = new MpaContent(
                heard.stream().map(Heard::event).toList(), remarks(packet, session), packet.payloadLength());
        return Optional.of(
                new DecodedFrame(packet.copy(), listener.conversation(), startNanos, content, OptionalInt.empty()));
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
