package io.rocecm.host.json;

import io.rocecm.api.Connection;
import io.rocecm.api.PrivateData;
import io.rocecm.api.Protocol;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import org.jspecify.annotations.Nullable;

/**
 * The fields of {@code established}.
 *
 * @param local null on iWARP, where only the read depths of the queue pair have a meaning
 * @param privateData null for a server, which has shown it with the request
 */
public record AgreementFields(
        long number,
        ServiceAddress peer,
        @Nullable ServiceAddress local,
        QueuePair queuePair,
        @Nullable PrivateData privateData)
        implements JsonObject {
    public static AgreementFields of(long number, Connection connection, boolean withData) {
        return new AgreementFields(
                number,
                connection.peer(),
                connection.protocol() == Protocol.ROCE ? connection.local() : null,
                connection.queuePair(),
                withData ? connection.privateData() : null);
    }

    @Override
    public void writeTo(Fields fields) {
        fields.with("connection", number).with("peer", peer);
        if (local != null) {
            fields.with("local", local)
                    .with("localQpn", queuePair.localQpn())
                    .with("remoteQpn", queuePair.remoteQpn())
                    .with("sendPsn", queuePair.sendPsn())
                    .with("receivePsn", queuePair.receivePsn())
                    .with("mtu", queuePair.mtu());
        }
        fields.with("maxReadsOut", queuePair.maxReadsOut()).with("maxReadsIn", queuePair.maxReadsIn());
        if (privateData != null) {
            fields.with("privateData", privateData);
        }
    }
}
