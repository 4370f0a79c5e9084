package io.rocecm.capture.mpa;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.capture.packet.TcpFields;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Negotiation;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A TCP connection that carries MPA, or that has not yet shown what it carries. */
public final class Session {
    /** Room for a request whose pieces come out of order. */
    private static final int MAX_HELD_WHILE_UNKNOWN = 8192;

    public final Opening opening;
    public final Direction client = new Direction(this, true);
    public final Direction server = new Direction(this, false);

    // Its place in Sessions.
    final long key;
    final long clientKey;
    Sessions.@Nullable Phase phase;
    long lastNanos;
    int countedBytes;

    private final Function<Session, Observer> observers;
    private @Nullable Observer observer;
    private boolean dismissed;
    private boolean connected;
    private boolean reset;
    private boolean rolesKnown = true;

    Session(long key, long clientKey, Opening opening, Function<Session, Observer> observers) {
        this.key = key;
        this.clientKey = clientKey;
        this.opening = opening;
        this.observers = observers;
    }

    /** Null unless the capture holds both the request and the reply. */
    public @Nullable Negotiation negotiation() {
        MpaFrame request = client.frame();
        MpaFrame reply = server.frame();
        return request == null || reply == null ? null : new Negotiation(request, reply);
    }

    /** If not, the end with the lower port is taken for the server. */
    public boolean areRolesKnown() {
        return rolesKnown;
    }

    public Direction other(Direction direction) {
        return direction.isFromClient() ? server : client;
    }

    /** Null until it is known to be MPA. */
    public @Nullable Observer observer() {
        return observer;
    }

    void joinInMidStream() {
        rolesKnown = false;
        client.missFrame(false);
        server.missFrame(false);
    }

    void accept(Packet packet, boolean fromClient) {
        Direction from = fromClient ? client : server;
        TcpSegment segment = TcpSegment.of(packet);
        boolean acknowledges = packet.get(Layer.TCP, TcpFields.ACK) != 0;
        from.heard = true;
        if (packet.get(Layer.TCP, TcpFields.RST) != 0) {
            onReset(from, segment.at());
            return;
        }
        if (packet.get(Layer.TCP, TcpFields.SYN) != 0) {
            opening.add(fromClient ? Opening.Kind.SYN : Opening.Kind.SYN_ACK, segment.at());
            from.startingAt(segment.sequence(), segment.at());
            reset &= connected;
        } else if (!server.isStarted() && hidesServersStart(segment, fromClient)) {
            server.missFrame(false);
        }
        if (acknowledges) {
            connected = true;
            other(from).acknowledge(packet.getInt(Layer.TCP, TcpFields.ACKNOWLEDGED), segment.at());
        }
        if (!isMpa() && Signature.isMpa(packet)) {
            recognise();
        }
        from.closed |= segment.fin();
        from.add(segment);
        if (heldBytes() > MAX_HELD_WHILE_UNKNOWN) {
            dismiss();
        }
    }

    /** Without the SYN-ACK, only the reply or the acknowledgement beside the request shows where the server starts. */
    private boolean hidesServersStart(TcpSegment segment, boolean fromClient) {
        return fromClient
                ? client.isStarted() && !client.startsAt(segment.sequence())
                : segment.length() > 0 && Signature.keyOf(segment.captured()).isEmpty();
    }

    private void onReset(Direction from, Moment at) {
        if (!connected && !from.isFromClient()) {
            opening.add(Opening.Kind.RST, at);
        } else if (!reset) {
            emit(from, at, new Event.End(true, 0));
        }
        reset = true;
    }

    boolean isMpa() {
        return observer != null;
    }

    void recognise() {
        observer = observers.apply(this);
    }

    /** Takes it for ordinary TCP, unless it is already known to be MPA. */
    void dismiss() {
        dismissed = !isMpa();
    }

    /** Whether nothing that follows could matter. */
    boolean isOfNoInterest() {
        return !isMpa() && (dismissed || (connected && hasEnded()));
    }

    boolean hasEnded() {
        return reset || (client.closed && (server.closed || !server.heard)) || (server.closed && !client.heard);
    }

    /** Whether its SYN was refused, or was repeated and drew nothing. */
    boolean hasFailedToOpen() {
        return !connected && (opening.count(Opening.Kind.RST) > 0 || opening.count(Opening.Kind.SYN) > 1);
    }

    int heldBytes() {
        return client.heldBytes() + server.heldBytes();
    }

    void emit(Direction from, Moment at, Event event) {
        if (observer != null) {
            observer.on(from, at, event);
        }
    }

    void finish(boolean crowdedOut) {
        if (observer != null) {
            client.finish();
            server.finish();
            observer.retired(crowdedOut);
        }
    }
}
