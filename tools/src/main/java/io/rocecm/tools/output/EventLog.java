package io.rocecm.tools.output;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.host.json.AgreementFields;
import io.rocecm.host.json.JsonEvent;
import io.rocecm.iwarp.IwarpConnection;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Rtr;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What happens on an endpoint, as lines for people or as JSON. */
public final class EventLog {
    private final Console console;
    private final boolean json;
    private final InstantSource clock;
    private final Map<String, String> common;

    public EventLog(Console console, boolean json, InstantSource clock) {
        this(console, json, clock, Map.of());
    }

    /** Every JSON line also gets the common fields. */
    public EventLog(Console console, boolean json, InstantSource clock, Map<String, String> common) {
        this.common = common;
        this.console = console;
        this.json = json;
        this.clock = clock;
    }

    public void listening(ServiceAddress address) {
        print(() -> event("listening").with("address", address), () -> "listening on " + address);
    }

    /** In the form that {@code conform --region} takes. */
    public void region(MemoryRegion memory) {
        String region = String.format(Locale.ROOT, "0x%x:0x%x:%d", memory.address(), memory.key(), memory.size());
        print(() -> event("region").with("region", region), () -> "region " + region);
    }

    public void request(ConnectionRequest request) {
        print(
                () -> line(JsonEvent.request(request.number(), request)),
                () -> label(request.number()) + "request from " + request.peer() + describe(request.privateData()));
    }

    /** A client shows the private data here; a server has shown it with the request. */
    public void established(Connection connection, boolean withData) {
        print(
                () -> line(JsonEvent.established(AgreementFields.of(connection.number(), connection, withData))),
                () -> label(connection.number()) + "established with " + connection.peer() + ": "
                        + agreed(connection)
                        + (withData ? describe(connection.privateData()) : ""));
    }

    public void adopted(Connection connection) {
        print(
                () -> line(JsonEvent.adopted(AgreementFields.of(connection.number(), connection, false))),
                () -> label(connection.number()) + "adopted with " + connection.peer() + ": " + agreed(connection));
    }

    /** The last line of a connection that was established. */
    public void disconnected(long number, Ending ending) {
        print(
                () -> line(JsonEvent.disconnected(number, ending)),
                () -> label(number) + (ending.text().contains("disconnected") ? "" : "disconnected: ") + ending);
    }

    /** The last line of an attempt that failed. */
    public void failed(long number, Ending ending) {
        print(() -> line(JsonEvent.failed(number, ending)), () -> label(number) + failure(ending));
    }

    /** A request that never reached the application, and so has no number. */
    public void refused(ServiceAddress peer, Ending ending) {
        print(() -> line(JsonEvent.refused(peer, ending)), () -> failure(ending));
    }

    public void register(RegisterWrite write) {
        print(
                () -> {
                    JsonLine line = event("register");
                    write.qpn().ifPresent(qpn -> line.with("qpn", qpn));
                    return line.with("register", write.register())
                            .with("offset", write.offset())
                            .with("value", Integer.toUnsignedLong(write.value()))
                            .with("fields", write.fields());
                },
                write::toString);
    }

    public void totals(long established, long failed) {
        print(
                () -> event("totals").with("established", established).with("failed", failed),
                () -> established + " established, " + failed + " failed");
    }

    /** Says, on standard error, how many disconnections got no answer while the endpoint closed. */
    public void unconfirmed(long count) {
        if (count > 0) {
            console.warn(
                    count == 1
                            ? "1 disconnection went unconfirmed, so its peer may still hold the connection"
                            : count
                                    + " disconnections went unconfirmed, so their peers may still hold the connections");
        }
    }

    public void counters(Map<String, Long> counters) {
        Map<String, Long> moved = new TreeMap<>(counters);
        moved.values().removeIf(count -> count == 0);
        if (json) {
            console.line(event("counters").with("counters", moved));
        } else {
            moved.forEach((name, count) -> console.line(name + " " + count));
        }
    }

    public JsonLine event(String name) {
        JsonLine line = new JsonLine().with("event", name).with("time", JsonLine.seconds(clock.instant()));
        common.forEach(line::with);
        return line;
    }

    JsonLine line(JsonEvent event) {
        JsonLine line = event(event.name());
        event.fields().writeTo(line);
        return line;
    }

    static String agreed(Connection connection) {
        return connection instanceof IwarpConnection iwarp ? describe(iwarp) : describe(connection.queuePair());
    }

    private static String describe(QueuePair agreed) {
        return String.format(
                Locale.ROOT,
                "QPN %d to %d, send PSN %d, receive PSN %d, MTU %d, reads %d out and %d in",
                agreed.localQpn(),
                agreed.remoteQpn(),
                agreed.sendPsn(),
                agreed.receivePsn(),
                agreed.mtu(),
                agreed.maxReadsOut(),
                agreed.maxReadsIn());
    }

    /** What the two ends agreed on, for people. */
    private static String describe(IwarpConnection connection) {
        Negotiation agreed = connection.negotiation();
        return "MPA revision " + agreed.reply().revision()
                + (agreed.crc() ? ", CRC" : ", no CRC")
                + (agreed.fromInitiator().markers() ? ", markers from the client" : "")
                + (agreed.fromResponder().markers() ? ", markers from the server" : "")
                + (agreed.peerToPeer() ? ", peer-to-peer by " + Rtr.describe(agreed.rtr()) : "")
                + ", reads " + connection.queuePair().maxReadsOut() + " out and "
                + connection.queuePair().maxReadsIn() + " in";
    }

    void print(Supplier<JsonLine> forScripts, Supplier<String> forPeople) {
        if (json) {
            console.line(forScripts.get());
        } else {
            console.line(forPeople.get());
        }
    }

    private static String failure(Ending ending) {
        return ending + describe(ending.privateData());
    }

    private static String describe(PrivateData data) {
        PrivateData shown = data.withoutTrailingZeros();
        return shown.size() == 0 ? "" : ", private data " + shown;
    }

    private static String label(long number) {
        return "#" + number + " ";
    }
}
