package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.Connection;
import io.rocecm.api.internal.Checks;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The clients of the last run, whose connections wait for them. One that does not come back may have died while no
 * daemon was there to notice, so it is treated as dead. Confined to the loop.
 */
final class Absentees {
    private final Map<String, Client> byName = new HashMap<>();

    /** Before any client is let in. */
    void takeOver(ClientHub hub) {
        Map<Integer, InheritedQueuePair> inheritedByQpn = hub.queuePairs.takeInherited();
        for (Connection connection : hub.endpoint.connections()) {
            InheritedQueuePair inherited =
                    requireNonNull(inheritedByQpn.get(connection.queuePair().localQpn()));
            Client owner =
                    byName.computeIfAbsent(requireNonNull(inherited.deed).owner(), name -> Client.absent(hub, name));
            ServedConnection.adopted(hub, owner, connection, inherited);
        }
        Client nameless = byName.remove("");
        if (nameless != null) {
            nameless.ended("it had no name, so it cannot come back");
        }
        if (!byName.isEmpty()) {
            Duration patience = hub.settings.adoptTimeout();
            hub.loop.schedule(patience, () -> {
                byName.values().forEach(late -> late.ended("it did not come back within " + Checks.words(patience)));
                byName.clear();
            });
        }
    }

    /** Those that have begun to end are not handed over. */
    List<ServedConnection> claim(String name) {
        Client absent = byName.remove(name);
        return absent == null
                ? List.of()
                : absent.connections.stream()
                        .filter(connection -> connection.agreement().isPresent())
                        .toList();
    }
}
