package io.rocecm.host.daemon;

import io.rocecm.api.ServiceAddress;
import io.rocecm.host.json.Fields;
import io.rocecm.host.json.JsonObject;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Whom something in the log or among the failures is about, as far as that is known.
 *
 * @param connection empty for a request that the daemon has refused by itself
 * @param client its name or else its number; empty text if no client has to do with it
 */
public record LogSubject(
        OptionalLong connection, String client, ServiceAddress peer, OptionalInt localQpn, OptionalInt remoteQpn)
        implements JsonObject {
    @Override
    public void writeTo(Fields fields) {
        connection.ifPresent(number -> fields.with("connection", number));
        fields.with("peer", peer);
        localQpn.ifPresent(qpn -> fields.with("localQpn", qpn));
        remoteQpn.ifPresent(qpn -> fields.with("remoteQpn", qpn));
        if (!client.isEmpty()) {
            fields.with("client", client);
        }
    }
}
