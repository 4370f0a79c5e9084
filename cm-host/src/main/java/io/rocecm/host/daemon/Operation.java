package io.rocecm.host.daemon;

import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Stages;
import io.rocecm.host.daemon.RequestRefusal.Code;
import io.rocecm.host.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Carries out one request, or throws before it has changed anything.
 *
 * @param reply takes the fields that follow {@code ok}. It is called before any event that the request causes is sent
 */
record Operation(ClientHub hub, Client client, Request request, Consumer<JsonObject> reply) {
    private static final int MOST_LISTENERS = 1024;
    private static final int MOST_CONNECTIONS = 65_536;
    /** It cannot be mistaken for the number of a client without a name. */
    private static final Pattern NAME = Pattern.compile("(?![0-9]+$)[^\\p{C}\\p{Zl}\\p{Zp}]{1,64}");

    private static final JsonObject NOTHING_MORE = fields -> {};

    void run() {
        String op = request.take("op", Request::text);
        switch (op) {
            case "name" -> name();
            case "listen" -> listen();
            case "unlisten" -> unlisten();
            case "accept" -> accept();
            case "reject" -> reject();
            case "connect" -> connect();
            case "prepared", "stopped" -> finishStep(op);
            case "disconnect" -> disconnect();
            case "status" -> status();
            default -> throw new RequestRefusal(Code.UNKNOWN_OP, "there is no op '" + op + "'");
        }
    }

    private void name() {
        String name = request.take("name", Request::text);
        request.refuseTheRest();
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("name: it must be 1 to 64 printable characters, and not only digits");
        }
        if (client.name != null || !client.connections.isEmpty()) {
            throw new RequestRefusal(Code.WRONG_STATE, "a client is named once, before it has any connection");
        }
        if (hub.clients.stream().anyMatch(other -> name.equals(other.name))) {
            throw new RequestRefusal(Code.NAME_TAKEN, "another client is named '" + name + "'");
        }
        client.name = name;
        List<ServedConnection> adopted = hub.absentees.claim(name);
        reply.accept(fields -> fields.with("adopted", adopted.size()));
        client.inherit(adopted);
    }

    private void listen() {
        ServiceAddress address = request.take("address", Request::address);
        int backlog = request.takeIfGiven("backlog", Request::smallNumber).orElse(Endpoint.DEFAULT_BACKLOG);
        request.refuseTheRest();
        refuseBeyond(client.listeners.size(), MOST_LISTENERS, "listeners");
        try {
            client.listeners.put(address, hub.endpoint.listen(address, backlog, client));
        } catch (IOException | IllegalStateException e) {
            throw new RequestRefusal(Code.ADDRESS_UNAVAILABLE, Stages.describe(e));
        }
        reply.accept(fields -> fields.with("address", address));
    }

    private void unlisten() {
        ServiceAddress address = request.take("address", Request::address);
        request.refuseTheRest();
        Listener listener = client.listeners.remove(address);
        if (listener == null) {
            throw new RequestRefusal(Code.UNKNOWN_LISTENER, "this client does not listen on " + address);
        }
        listener.close();
        reply.accept(NOTHING_MORE);
    }

    private void accept() {
        ServedConnection connection = connection(false);
        connection.accept(Terms.of(request, hub.settings, hub.queuePairs));
        reply.accept(NOTHING_MORE);
    }

    private void reject() {
        ServedConnection connection = connection(false);
        PrivateData data = request.takeIfGiven("privateData", Request::bytes).orElse(PrivateData.EMPTY);
        request.refuseTheRest();
        connection.reject(data);
        reply.accept(NOTHING_MORE);
    }

    private void connect() {
        ServiceAddress peer = request.take("address", Request::address);
        Terms terms = Terms.of(request, hub.settings, hub.queuePairs);
        refuseBeyond(client.connections.size(), MOST_CONNECTIONS, "connections");
        long number = ServedConnection.connect(hub, client, peer, terms).number();
        reply.accept(fields -> fields.with("connection", number));
    }

    private void finishStep(String op) {
        ServedConnection connection = connection(false);
        String error = request.takeIfGiven("error", value -> RequestRefusal.shortened(Request.text(value)))
                .orElse(null);
        request.refuseTheRest();
        ClientStep step = connection.stepAwaiting(op);
        reply.accept(NOTHING_MORE);
        step.finish(error);
    }

    private void disconnect() {
        ServedConnection connection = connection(all());
        request.refuseTheRest();
        reply.accept(NOTHING_MORE);
        connection.end();
    }

    private void status() {
        boolean all = all();
        request.refuseTheRest();
        reply.accept(new Status(hub, client, all));
    }

    private boolean all() {
        boolean all = request.takeIfGiven("all", Request::flag).orElse(false);
        if (all && !client.isOperator()) {
            throw new RequestRefusal(
                    Code.FORBIDDEN, "only the daemon's own user and root may reach other clients' connections");
        }
        return all;
    }

    private ServedConnection connection(boolean anyones) {
        long number = request.take("connection", Request::number);
        ServedConnection connection = hub.connections.get(number);
        if (connection == null || !(anyones || client.connections.contains(connection))) {
            throw new RequestRefusal(
                    Code.UNKNOWN_CONNECTION, (anyones ? "there is" : "this client has") + " no connection " + number);
        }
        return connection;
    }

    private static void refuseBeyond(int held, int most, String what) {
        if (held >= most) {
            throw new RequestRefusal(Code.TOO_MANY, "a client may have at most " + most + " " + what);
        }
    }
}
