package io.rocecm.host.json;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;

/** The events of connections, as {@code --json} prints them and as the daemon sends them. Whoever writes one adds the time. */
public record JsonEvent(String name, JsonObject fields) {
    public static JsonEvent request(long number, ConnectionRequest request) {
        return new JsonEvent("request", fields -> {
            fields.with("connection", number).with("peer", request.peer()).with("local", request.local());
            request.peerQpn().ifPresent(qpn -> fields.with("remoteQpn", qpn));
            fields.with("peerMaxReadsOut", request.peerMaxReadsOut())
                    .with("peerMaxReadsIn", request.peerMaxReadsIn())
                    .with("privateData", request.privateData());
        });
    }

    public static JsonEvent established(AgreementFields agreement) {
        return new JsonEvent("established", agreement);
    }

    public static JsonEvent adopted(AgreementFields agreement) {
        return new JsonEvent("adopted", agreement);
    }

    /** All that a device is programmed with. */
    public static JsonEvent prepare(AgreementFields agreement, Route route, PathAttributes path) {
        QueuePair agreed = agreement.queuePair();
        return new JsonEvent("prepare", fields -> {
            agreement.writeTo(fields);
            fields.with("nextHopMac", route.nextHopMac())
                    .with("localMac", route.localMac())
                    .with("hopLimit", route.hopLimit())
                    .with("trafficClass", agreed.trafficClass())
                    .with("retryCount", agreed.retryCount())
                    .with("rnrRetryCount", agreed.rnrRetryCount())
                    .with("ackTimeoutExponent", agreed.ackTimeoutExponent())
                    .with("udpSourcePort", path.udpSourcePort())
                    .with("flowLabel", path.flowLabel())
                    .with("partitionKey", path.partitionKey())
                    .with("serviceLevel", path.serviceLevel());
            route.vlan().ifPresent(vlan -> fields.with("vlan", vlan).with("vlanPriority", path.vlanPriority()));
        });
    }

    public static JsonEvent stop(long number, int qpn) {
        return new JsonEvent("stop", fields -> fields.with("connection", number).with("localQpn", qpn));
    }

    /** The last event of a connection that was established. */
    public static JsonEvent disconnected(long number, Ending ending) {
        return new JsonEvent("disconnected", fields -> describe(fields.with("connection", number), ending));
    }

    /** The last event of an attempt that failed. */
    public static JsonEvent failed(long number, Ending ending) {
        return new JsonEvent(nameOf(ending), fields -> failure(fields.with("connection", number), ending));
    }

    /** A request that never reached the application, and so has no number. */
    public static JsonEvent refused(ServiceAddress peer, Ending ending) {
        return new JsonEvent("rejected", fields -> failure(fields.with("peer", peer), ending));
    }

    /** The fields that every ending has. */
    public static void describe(Fields fields, Ending ending) {
        ending.rejectReason().ifPresent(reason -> fields.with("reason", reason));
        fields.with("cause", Json.word(ending.reason())).with("text", ending.text());
    }

    private static void failure(Fields fields, Ending ending) {
        describe(fields, ending);
        if (nameOf(ending).equals("rejected")) {
            fields.with("privateData", ending.privateData());
        }
    }

    private static String nameOf(Ending ending) {
        return switch (ending.reason()) {
            case REJECTED, NO_LISTENER, REFUSED, ABANDONED -> "rejected";
            // In iWARP the peer was reached, and one end would not go on.
            case PEER_RESET,
                    CLOSED_EARLY,
                    PEER_TERMINATED,
                    WRONG_KEY,
                    WRONG_REVISION,
                    BAD_LENGTH,
                    BAD_CRC,
                    BAD_MARKER,
                    PROTOCOL_VIOLATION,
                    DEPTH_MISMATCH,
                    RTR_MISMATCH -> "rejected";
            case DISCONNECTED, PEER_DISCONNECTED, CANCELLED, ENDPOINT_CLOSED -> "disconnected";
            default -> ending.rejectReason().isPresent() ? "rejected" : "unreachable";
        };
    }
}
