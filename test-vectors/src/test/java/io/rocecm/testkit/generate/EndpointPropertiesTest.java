package io.rocecm.testkit.generate;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Frame;
import io.rocecm.testkit.internal.Agreement;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;

/** Drives two endpoints through their API and their wire at once. A failing script shrinks to its few telling moves. */
class EndpointPropertiesTest {
    private static final int QUEUE_PAIRS = 3;
    private static final List<ServiceAddress> SERVICES =
            List.of(ServiceAddress.parse("192.0.2.1:7471"), ServiceAddress.parse("192.0.2.2:7471"));

    enum Action {
        DELIVER,
        CONNECT,
        ACCEPT,
        REJECT,
        CANCEL,
        DISCONNECT,
        LOSE,
        REPLAY,
        WAIT,
        /** Changes one bit of a message in flight, and makes the ICRC fit. */
        ALTER,
        /** Sends any message with the comm ids of an earlier one. */
        FORGE
    }

    /** {@code which} picks the frame, request or connection that the action is for. */
    record Move(Action action, int which, MessageType type) {}

    private static Arbitrary<List<Move>> scripts(Set<Action> actions) {
        Arbitrary<Action> weighted = Arbitraries.oneOf(
                Arbitraries.just(Action.DELIVER),
                Arbitraries.of(Action.DELIVER, Action.CONNECT, Action.ACCEPT),
                Arbitraries.of(actions));
        return Combinators.combine(weighted, Arbitraries.integers().between(0, 1855), Arbitraries.of(MessageType.class))
                .as(Move::new)
                .list()
                .ofMaxSize(120)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    @Provide
    Arbitrary<List<Move>> honest() {
        return scripts(EnumSet.range(Action.DELIVER, Action.WAIT));
    }

    @Provide
    Arbitrary<List<Move>> garbled() {
        return scripts(EnumSet.allOf(Action.class));
    }

    @Property(seed = "1", tries = 200)
    void everyAcceptedConnectionMirrorsOneThatAClientMade(@ForAll("honest") List<Move> script) throws IOException {
        Pair pair = new Pair();
        List<Connection> made = pair.run(script);

        for (Connection ours : made) {
            for (Connection theirs : made) {
                if (ours.local().equals(theirs.peer())
                        && ours.queuePair().sendPsn() == theirs.queuePair().receivePsn()) {
                    assertThat(Agreement.mirror(ours.queuePair(), theirs.queuePair()))
                            .isTrue();
                }
            }
        }
        // Only a cancelled future hides a client's connection from this test.
        long orphans = made.stream()
                .filter(ours -> SERVICES.contains(ours.local()))
                .filter(ours ->
                        made.stream().noneMatch(theirs -> Agreement.mirror(ours.queuePair(), theirs.queuePair())))
                .count();
        assertThat(orphans)
                .isLessThanOrEqualTo(pair.outcomes.stream()
                        .filter(CompletableFuture::isCancelled)
                        .count());
    }

    @Property(seed = "1", tries = 300)
    void whateverArrivesAllEndsAndEveryQueuePairComesBack(@ForAll("garbled") List<Move> script) throws IOException {
        Pair pair = new Pair();
        pair.run(script);

        for (int i = 0; i < QUEUE_PAIRS; i++) {
            pair.play(new Move(Action.CONNECT, 0, MessageType.REQ));
            pair.play(new Move(Action.ACCEPT, 0, MessageType.REQ));
        }
        assertThat(pair.endpoints)
                .allSatisfy(endpoint -> assertThat(endpoint.connections()).hasSize(QUEUE_PAIRS));
    }

    private static final class Pair {
        final List<Endpoint> endpoints = new ArrayList<>();
        final List<CompletableFuture<Connection>> outcomes = new ArrayList<>();

        private final SimulatedLoop loop = new SimulatedLoop();
        private final MemoryNetwork network = new MemoryNetwork(loop);
        private final List<Frame> inFlight = new ArrayList<>();
        private final List<Frame> delivered = new ArrayList<>();
        private final List<ConnectionRequest> undecided = new ArrayList<>();

        Pair() throws IOException {
            network.intercept(inFlight::add);
            for (ServiceAddress service : SERVICES) {
                Endpoint endpoint = RoceEndpoint.builder(network.attach(service.host()))
                        .device(QueuePairPort.none(2, 1 + QUEUE_PAIRS))
                        .random(new Random(endpoints.size()))
                        .open();
                endpoint.listen(service, undecided::add);
                endpoints.add(endpoint);
            }
        }

        /** Returns each connection that was ever made. An endpoint only logs some exceptions, so those are looked for. */
        List<Connection> run(List<Move> script) {
            List<Throwable> logged = new ArrayList<>();
            List<Connection> made = new ArrayList<>();
            Callbacks.divertingReports((what, fault) -> logged.add(fault), () -> {
                script.forEach(this::play);
                made.addAll(settle());
            });
            assertThat(logged).isEmpty();
            return made;
        }

        void play(Move move) {
            int which = move.which();
            switch (move.action()) {
                case CONNECT -> outcomes.add(endpoints.get(which % 2).connect(SERVICES.get(1 - which % 2)));
                case ACCEPT -> take(undecided, which).ifPresent(request -> outcomes.add(request.accept()));
                case REJECT -> take(undecided, which).ifPresent(ConnectionRequest::reject);
                case CANCEL -> pick(outcomes, which).ifPresent(outcome -> outcome.cancel(false));
                case DISCONNECT ->
                    pick(endpoints.get(which % 2).connections(), which / 2).ifPresent(Connection::close);
                case DELIVER -> take(inFlight, which).ifPresent(this::deliver);
                case LOSE -> take(inFlight, which);
                case REPLAY -> pick(delivered, which).ifPresent(network::deliver);
                case WAIT -> loop.runFor(Duration.ofMillis(5L * which));
                case ALTER -> take(inFlight, which).ifPresent(frame -> deliver(altered(frame, which % 1120)));
                case FORGE -> pick(delivered, which).ifPresent(frame -> deliver(retyped(frame, move.type())));
            }
            loop.runFor(Duration.ZERO);
        }

        /** Mends the wire, and ends everything. */
        private List<Connection> settle() {
            network.intercept(network::deliver);
            inFlight.forEach(network::deliver);
            loop.runUntil(loop::isIdle);
            endpoints.forEach(endpoint -> endpoint.connections().forEach(Connection::close));
            assertThat(loop.runUntil(loop::isIdle)).isTrue();
            assertThat(outcomes).allMatch(CompletableFuture::isDone);
            assertThat(undecided).allMatch(request -> request.ended().isDone());
            undecided.clear();
            List<Connection> made = outcomes.stream()
                    .filter(outcome -> !outcome.isCompletedExceptionally())
                    .map(CompletableFuture::join)
                    .toList();
            assertThat(made).allMatch(connection -> connection.ended().isDone());
            return made;
        }

        private void deliver(Frame frame) {
            delivered.add(frame);
            network.deliver(frame);
        }

        private static Frame altered(Frame frame, int bit) {
            byte[] mad = frame.payload();
            mad[MadHeader.SIZE + bit / 8] ^= (byte) (1 << bit % 8);
            return frame.toBuilder().payload(mad).build();
        }

        private static Frame retyped(Frame frame, MessageType type) {
            byte[] mad = frame.payload();
            MadHeader.ATTRIBUTE_ID.write(mad, 0, type.attributeId());
            return frame.toBuilder().payload(mad).build();
        }

        private static <T> Optional<T> pick(List<T> items, int which) {
            return items.isEmpty() ? Optional.empty() : Optional.of(items.get(which % items.size()));
        }

        private static <T> Optional<T> take(List<T> items, int which) {
            return items.isEmpty() ? Optional.empty() : Optional.of(items.remove(which % items.size()));
        }
    }
}
