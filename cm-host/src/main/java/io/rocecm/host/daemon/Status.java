package io.rocecm.host.daemon;

import io.rocecm.host.json.Fields;
import io.rocecm.host.json.JsonObject;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The reply to {@code status}. It is written on the loop.
 *
 * @param all whether it covers every client, or only the one that asks
 */
record Status(ClientHub hub, Client asker, boolean all) implements JsonObject {
    @Override
    public void writeTo(Fields fields) {
        Collection<ServedConnection> connections = all ? hub.connections.values() : asker.connections;
        Collection<Client> clients = all ? hub.clients : List.of(asker);
        fields.with(
                        "connections",
                        connections.stream().flatMap(Status::describe).toList())
                .with("listeners", clients.stream().flatMap(Status::listenersOf).toList())
                .with("queuePairs", hub.queuePairs.limits().queuePairs())
                .with("freeQueuePairs", hub.queuePairs.free());
        hub.queuePairs.freeDmaBytes().ifPresent(bytes -> fields.with("freeDmaBytes", bytes));
        Map<String, Long> counters = hub.host.counters();
        counters.values().removeIf(count -> count == 0);
        fields.with("counters", counters)
                .with("failures", hub.failures.those(failure -> all || failure.client() == asker.number));
    }

    private static Stream<JsonObject> describe(ServedConnection connection) {
        return connection.agreement().stream().map(agreement -> fields -> {
            agreement.writeTo(fields);
            fields.with("client", connection.owner().label());
        });
    }

    private static Stream<JsonObject> listenersOf(Client client) {
        return client.listeners.keySet().stream()
                .map(address -> fields -> fields.with("address", address).with("client", client.label()));
    }
}
