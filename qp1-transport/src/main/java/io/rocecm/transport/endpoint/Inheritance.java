package io.rocecm.transport.endpoint;

import io.rocecm.api.Connection;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.transport.journal.JournalEntry;
import io.rocecm.transport.journal.JournaledPort;
import io.rocecm.transport.journal.JournaledQueuePair;
import io.rocecm.transport.udp.UdpSocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** Takes over the connections in a journal as an endpoint starts: each is adopted, or gets a DREQ. On the loop. */
final class Inheritance {
    private static final Ending NOT_ADOPTED = Ending.of(EndReason.ENDPOINT_CLOSED, "it did not survive the restart");

    private record Heir(JournalEntry entry, RoceConnection connection) implements QueuePairPort.Survivor {
        @Override
        public QueuePair queuePair() {
            return entry.connection().queuePair();
        }

        @Override
        public Route route() {
            return entry.route();
        }

        @Override
        public PathAttributes pathAttributes() {
            return entry.connection().path();
        }

        @Override
        public Optional<byte[]> saved() {
            return entry.device().map(PrivateData::toBytes);
        }

        @Override
        public QueuePairPort.Events events() {
            return connection.attempt;
        }
    }

    /** Stands in for a queue pair that the device no longer has, while its peer is told. */
    private record Lost(int qpn) implements Reservation {
        @Override
        public CompletionStage<Void> prepare(QueuePair queuePair, Route route) {
            throw new IllegalStateException("it counts as prepared");
        }

        @Override
        public CompletionStage<Void> stop() {
            return CompletableFuture.completedStage(null);
        }

        @Override
        public void free() {}
    }

    private final Engine engine;
    private final JournaledPort port;
    private final List<Heir> heirs;
    /** By QPN. A lost queue pair's number may have gone to a later connection while its DREQ was unanswered. */
    private final Map<Integer, Heir> latest = new LinkedHashMap<>();

    private final Map<Integer, Reservation> live = new HashMap<>();
    private final Set<InetAddress> notOurs = new HashSet<>();

    Inheritance(Engine engine, JournaledPort port) {
        this.engine = engine;
        this.port = port;
        heirs = port.journal().entries().stream()
                .map(entry -> new Heir(entry, new RoceConnection(engine)))
                .toList();
        heirs.forEach(heir -> latest.put(heir.entry().qpn(), heir));
    }

    /** Before the transport starts, since that may be the device's QP1. */
    void askDevice() {
        port.device().adopt(List.copyOf(latest.values())).forEach(held -> live.put(held.qpn(), held));
    }

    /** If it throws, no connection has been touched. */
    void carryOn(Consumer<Connection> onAdopted) {
        heirs.stream()
                .map(heir -> heir.entry().connection().local().host())
                .distinct()
                .forEach(this::bind);
        int adopted = 0;
        for (Heir heir : heirs) {
            JournalEntry entry = heir.entry();
            Reservation held = heir.equals(latest.get(entry.qpn())) ? live.get(entry.qpn()) : null;
            RoceConnection connection = heir.connection();
            connection.restore(
                    entry,
                    JournaledQueuePair.inherited(port.journal(), entry, held == null ? new Lost(entry.qpn()) : held));
            if (held != null
                    && entry.stage() == JournalEntry.Stage.ESTABLISHED
                    && entry.device().isPresent()
                    && !notOurs.contains(connection.local().host())) {
                connection.attempt.tellEstablished(connection);
                connection.callBack(() -> onAdopted.accept(connection));
                adopted++;
            } else {
                connection.end(NOT_ADOPTED);
            }
        }
        engine.counters().inherited(adopted, heirs.size() - adopted);
    }

    private void bind(InetAddress local) {
        try {
            engine.bind(local);
        } catch (UdpSocket.PortTaken e) {
            // The connections are sound, and can be adopted once that program has gone.
            throw new UncheckedIOException(e.getMessage(), e);
        } catch (IOException e) {
            notOurs.add(local);
            Callbacks.warn("the connections of " + ServiceAddress.formatHost(local) + " are not adopted", e);
        }
    }
}
