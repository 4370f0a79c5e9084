package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.Listener;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Stages;
import io.rocecm.host.json.Json;
import io.rocecm.host.json.JsonEvent;
import io.rocecm.host.json.JsonObject;
import io.rocecm.host.socket.ClientLine;
import io.rocecm.host.socket.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One program on the socket, and what it owns. Confined to the loop. */
final class Client implements Session, RequestHandler {
    private static final int PROTOCOL = 1;
    private static final int MOST_CLIENTS = 128;

    final long number;
    final Map<ServiceAddress, Listener> listeners = new LinkedHashMap<>();
    final Set<ServedConnection> connections = new LinkedHashSet<>();

    @Nullable
    String name;

    private final ClientHub hub;
    /** Null for a client of the last run. */
    private final @Nullable ClientLine line;

    private boolean gone;

    private Client(ClientHub hub, @Nullable ClientLine line) {
        this.hub = hub;
        this.line = line;
        number = hub.nextClient();
    }

    static Client greet(ClientHub hub, ClientLine line) {
        Client client = new Client(hub, line);
        // A few more are let in for the operator, who may want to ask why.
        if (hub.clients.size() < (line.isOperator() ? 2 * MOST_CLIENTS : MOST_CLIENTS)) {
            hub.clients.add(client);
            line.send(fields -> fields.with("event", "hello").with("protocol", PROTOCOL));
        } else {
            line.send(new RequestRefusal(
                    RequestRefusal.Code.TOO_MANY, "the daemon has " + hub.clients.size() + " clients already"));
            line.hangUp("there were too many");
        }
        return client;
    }

    static Client absent(ClientHub hub, String name) {
        Client client = new Client(hub, null);
        client.name = name.isEmpty() ? null : name;
        return client;
    }

    boolean isPresent() {
        return line != null && !gone;
    }

    String label() {
        return name == null ? Long.toString(number) : name;
    }

    boolean isOperator() {
        return line != null && line.isOperator();
    }

    void send(JsonEvent event) {
        write(stamped(event));
    }

    /** Takes over connections of the last run. */
    void inherit(List<ServedConnection> adopted) {
        List<JsonObject> events = new ArrayList<>();
        for (ServedConnection connection : adopted) {
            events.add(stamped(connection.handTo(this)));
        }
        requireNonNull(line).sendAsOneAnswer(events);
    }

    private JsonObject stamped(JsonEvent event) {
        return fields -> event.fields()
                .writeTo(fields.with("event", event.name()).with("time", Json.seconds(hub.clock.instant())));
    }

    private void write(JsonObject object) {
        if (line != null) {
            line.send(object);
        }
    }

    @Override
    public void received(Map<String, Object> fields) {
        Request request = new Request(fields);
        Number id = null;
        try {
            id = request.take("id", Request::id);
            Number asked = id;
            new Operation(hub, this, request, more -> reply(asked, all -> more.writeTo(all.with("ok", true)))).run();
        } catch (RequestRefusal refusal) {
            reply(id, refusal);
        } catch (IllegalArgumentException e) {
            reply(id, new RequestRefusal(RequestRefusal.Code.BAD_REQUEST, Stages.describe(e)));
        }
    }

    private void reply(@Nullable Number id, JsonObject reply) {
        write(id == null ? reply : fields -> reply.writeTo(fields.with("id", id)));
    }

    @Override
    public void unreadable(String why) {
        write(new RequestRefusal(RequestRefusal.Code.BAD_JSON, "the line is not one JSON object: " + why));
    }

    @Override
    public void overlong() {
        write(new RequestRefusal(
                RequestRefusal.Code.LINE_TOO_LONG, "a line may have at most " + ClientLine.LONGEST + " bytes"));
    }

    @Override
    public void ended(String why) {
        gone = true;
        hub.clients.remove(this);
        if (name != null || !listeners.isEmpty() || !connections.isEmpty() || !why.equals(ClientLine.GONE)) {
            hub.tell(observer -> observer.clientLeft(label(), why));
        }
        // Each queue pair stops here and now, and its DREQ leaves in a later turn of the loop.
        List.copyOf(connections).forEach(connection -> connection.abandon("its client has gone"));
        listeners.values().forEach(Listener::close);
        listeners.clear();
    }

    @Override
    public void onRequest(ConnectionRequest request) {
        if (gone) {
            request.reject();
        } else {
            ServedConnection.requested(hub, this, request);
        }
    }

    @Override
    public void onRefused(ServiceAddress peer, Ending why) {
        send(JsonEvent.refused(peer, why));
        hub.refusals.report(this, peer, why);
    }
}
