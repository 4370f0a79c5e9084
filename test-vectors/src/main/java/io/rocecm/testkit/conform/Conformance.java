package io.rocecm.testkit.conform;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs scenarios against one implementation of the RoCEv2 connection manager.
 *
 * <pre>{@code
 * try (Conformance tester = Conformance.builder(UdpTransport.open()).testListener(address)) {
 *     for (Scenario scenario : Scenario.builtIn()) {
 *         if (scenario.peer() == Scenario.Peer.LISTENER) {
 *             System.out.println(scenario + ": " + tester.run(scenario).verdict());
 *         }
 *     }
 * }
 * }</pre>
 *
 * <p>It is for one thread, which it blocks and which must not be the transport's own. On a {@code SimulatedLoop} it drives
 * the loop, and no real time passes.
 */
public final class Conformance implements AutoCloseable {
    private static final int TRIES_WHEN_MISTIMED = 3;
    private static final int FIRST_CONTACT_TRIES = 4;
    /** A slow listener gets this many times as long as its first answer took. */
    private static final int SLACK = 5;

    private final Switchboard board;
    private final InetAddress local;
    private final long patience;
    private final long restart;
    private final PeerReset reset;
    private final int queuePairs;
    private Play.@Nullable Contact contact;
    private boolean everAnswered;
    private int unconfirmed;

    private Conformance(Switchboard board, InetAddress local, Builder settings) {
        this.board = board;
        this.local = local;
        patience = settings.patience.toNanos();
        restart = settings.restart.toNanos();
        reset = settings.reset;
        queuePairs = settings.queuePairs;
    }

    /** The tester owns the transport. */
    public static Builder builder(Transport transport) {
        return new Builder(transport);
    }

    /**
     * Runs a scenario, and then ends every connection that it made. Before the first, and after any that met silence, it
     * makes sure that the peer is there.
     *
     * @throws IllegalArgumentException if the scenario is for the other kind of peer
     */
    public Result run(Scenario scenario) throws RunAbortedException {
        if (scenario.peer() != board.target.peer()) {
            throw new IllegalArgumentException(
                    scenario + " is for a " + scenario.peer().name().toLowerCase(Locale.ROOT));
        }
        Play.Contact known = contact == null ? makeContact() : contact;
        contact = known;
        long start = board.wire.now();
        for (int tries = 1; ; tries++) {
            board.startTranscript();
            Setback setback = play(scenario, known);
            if (setback == null || setback.kind != Setback.Kind.MISTIMED || tries == TRIES_WHEN_MISTIMED) {
                return result(scenario, setback, Duration.ofNanos(board.wire.now() - start), tries);
            }
        }
    }

    /** How many connections the peer may still hold, because it did not answer the DREQs that were to close them. */
    public int unconfirmedCloses() {
        return unconfirmed;
    }

    /** Refuses any client that is waiting, and closes the transport. */
    @Override
    public void close() {
        board.refuseWaiting();
        board.wire.close();
    }

    private @Nullable Setback play(Scenario scenario, Play.Contact known) throws RunAbortedException {
        try {
            board.await(board.wire.now(), () -> true);
            for (Scenario.Need need : Scenario.Need.values()) {
                if (scenario.needs().contains(need)) {
                    require(need, known);
                }
            }
            if (scenario.queuePairs() > queuePairs) {
                throw new Setback(Setback.Kind.NOT_APPLICABLE, 0, "it needs " + scenario.queuePairs() + " queue pairs");
            }
            resetPeer();
            new Play(board, known).run(scenario.steps());
            return null;
        } catch (Setback setback) {
            contact = setback.kind == Setback.Kind.SILENT ? null : contact;
            return setback;
        } finally {
            unconfirmed += board.closeActive();
        }
    }

    private void resetPeer() throws RunAbortedException {
        try {
            reset.reset();
        } catch (IOException e) {
            throw new RunAbortedException("the reset failed: " + e.getMessage());
        }
    }

    private static void require(Scenario.Need need, Play.Contact known) throws Setback {
        boolean ipv6 = known.peer() instanceof Inet6Address;
        Optional<String> lack = switch (need) {
            case IPV4 -> Optional.of("an IPv4 address").filter(text -> ipv6);
            case IPV6 -> Optional.of("an IPv6 address").filter(text -> !ipv6);
            case ACCEPT -> known.refusal().map(rej -> "a listener that accepts, and this one sends a " + rej);
            case REJECT ->
                Optional.of("a listener that rejects")
                        .filter(text -> known.refusal().isEmpty());
        };
        if (lack.isPresent()) {
            throw new Setback(Setback.Kind.NOT_APPLICABLE, 0, "it needs " + lack.get());
        }
    }

    private Result result(Scenario scenario, @Nullable Setback setback, Duration time, int tries) {
        if (setback == null) {
            return new Result(
                    scenario, Verdict.PASSED, "", OptionalInt.empty(), List.of(), board.transcript(), time, tries);
        }
        Verdict unmet = scenario.isRequired() ? Verdict.FAILED : Verdict.WARNED;
        return new Result(
                scenario,
                setback.kind == Setback.Kind.NOT_APPLICABLE ? Verdict.SKIPPED : unmet,
                String.valueOf(setback.getMessage()),
                setback.line == 0 ? OptionalInt.empty() : OptionalInt.of(setback.line),
                setback.mismatches,
                board.transcript(),
                time,
                tries);
    }

    private Play.Contact makeContact() throws RunAbortedException {
        resetPeer();
        board.startTranscript();
        try {
            Play.Contact made = board.target.peer() == Scenario.Peer.LISTENER ? callListener() : awaitClient();
            everAnswered = true;
            return made;
        } finally {
            unconfirmed += board.closeActive();
        }
    }

    private Play.Contact awaitClient() throws RunAbortedException {
        Conversation first = board.awaitRequest(restart)
                .orElseThrow(() -> new RunAbortedException("no REQ came to UDP port 4791 for " + board.target.service()
                        + " in " + Play.words(restart) + "; run the client in a loop" + board.clues()));
        return new Play.Contact(first.local, first.peer, Optional.empty(), patience, restart);
    }

    /** Repeats the REQ as a client would, which also draws an MRA from a listener whose application is slow. */
    private Play.Contact callListener() throws RunAbortedException {
        ServiceAddress service = board.target.service();
        Conversation call = board.open("", local, service.host());
        BooleanSupplier answered = () -> call.hasHeard(MessageType.REP) || call.hasHeard(MessageType.REJ);
        long start = board.wire.now();
        for (int i = 1; i <= FIRST_CONTACT_TRIES && call.unread.isEmpty(); i++) {
            board.send(call, call.compose(MessageType.REQ));
            board.await(start + patience * i / FIRST_CONTACT_TRIES, answered);
        }
        if (!board.await(call.hasHeard(MessageType.MRA) ? start + Play.MRA_CAP : start, answered)) {
            throw new RunAbortedException(silence(call, board.wire.now() - start) + board.clues());
        }
        Optional<Message> refusal = call.unread.stream()
                .map(Conversation.Heard::message)
                .filter(message -> message.type == MessageType.REJ && !call.hasHeard(MessageType.REP))
                .findFirst();
        if (refusal.isPresent() && refusal.get().get("reason") == RejectReason.INVALID_SERVICE_ID.code()) {
            throw new RunAbortedException("nothing listens on " + service + (everAnswered ? " any more" : "")
                    + ": the host sends a " + refusal.get().title());
        }
        long allowed = Math.max(patience, SLACK * (board.wire.now() - start));
        return new Play.Contact(local, service.host(), refusal.map(Message::title), allowed, restart);
    }

    private String silence(Conversation call, long waited) {
        ServiceAddress service = board.target.service();
        if (!call.unread.isEmpty()) {
            return service + " answers a REQ with " + call.unread.element().message().type + ", but no REP or REJ";
        }
        return everAnswered
                ? service + " has stopped answering"
                : "nothing answers at " + service + " in " + Play.words(waited)
                        + ": check that the host runs RoCEv2 and that UDP port 4791 gets through";
    }

    /** A tester's settings. Each setter throws {@link IllegalArgumentException} for a value outside its range. */
    public static final class Builder {
        private static final int REQ_ROOM = 56;
        private static final int REP_ROOM = 196;

        private final Transport transport;
        private @Nullable InetAddress from;
        private PrivateData data = PrivateData.EMPTY;
        private Optional<PrivateData> peerData = Optional.empty();
        private Duration patience = Duration.ofSeconds(5);
        private Duration restart = Duration.ofSeconds(30);
        private PeerReset reset = () -> {};
        private int queuePairs = Integer.MAX_VALUE;
        private RandomGenerator random = new SplittableRandom();
        private CompletableFuture<?> stop = new CompletableFuture<>();

        private Builder(Transport transport) {
            this.transport = Objects.requireNonNull(transport, "transport");
        }

        /** Our address when testing a listener. By default the route decides. */
        public Builder from(InetAddress address) {
            from = Objects.requireNonNull(address, "from");
            return this;
        }

        /** Private data for our REQs (up to 56 bytes) or REPs (196), for an application that insists on some. */
        public Builder data(PrivateData ours) {
            data = Objects.requireNonNull(ours, "data");
            return this;
        }

        /** The private data that the peer's application sends. Without it the scenarios that check it are skipped. */
        public Builder peerData(PrivateData theirs) {
            peerData = Optional.of(theirs);
            return this;
        }

        /** How long to wait for an answer, up to 10 minutes. Default 5 s; a listener that starts slowly gets more. */
        public Builder patience(Duration limit) {
            patience = checked("the wait for an answer", limit);
            return this;
        }

        /** How long to wait for a client's next request, up to 10 minutes. Default 30 s. */
        public Builder clientWait(Duration limit) {
            restart = checked("the wait for a client", limit);
            return this;
        }

        /** What to do before each scenario, and after any exchange of the tester's own. By default nothing. */
        public Builder reset(PeerReset action) {
            reset = Objects.requireNonNull(action, "reset");
            return this;
        }

        /** How many queue pairs the peer has, from 1. Scenarios that need more at once are skipped. */
        public Builder queuePairs(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("the peer must have at least 1 queue pair, not " + count);
            }
            queuePairs = count;
            return this;
        }

        /** The source of our ids. Seed it only in simulations: a real peer may remember those of an earlier run. */
        public Builder random(RandomGenerator generator) {
            random = Objects.requireNonNull(generator, "random");
            return this;
        }

        /** Once this completes, from any thread, {@link #run} closes its connections within 3 s and throws. */
        public Builder stopWhen(CompletableFuture<?> signal) {
            stop = Objects.requireNonNull(signal, "stopWhen");
            return this;
        }

        /** A tester that plays the client of this listener. Nothing is sent yet. If this throws, the transport is closed. */
        public Conformance testListener(ServiceAddress listener) throws IOException {
            return open(new Target(Scenario.Peer.LISTENER, listener, data, peerData));
        }

        /** A tester that listens here, for a client that is restarted in a loop. If this throws, the transport is closed. */
        public Conformance testClient(ServiceAddress ours) throws IOException {
            return open(new Target(Scenario.Peer.CLIENT, ours, data, peerData));
        }

        private Conformance open(Target target) throws IOException {
            Wire wire = new Wire(transport);
            InetAddress local = target.service().host();
            boolean listener = target.peer() == Scenario.Peer.LISTENER;
            try {
                checkFits("our private data", data, listener ? REQ_ROOM : REP_ROOM);
                checkFits(
                        "the peer's private data", peerData.orElse(PrivateData.EMPTY), listener ? REP_ROOM : REQ_ROOM);
                if (listener) {
                    checkPeer(target.service().host());
                    local = wire.openTowards(from, target.service().host());
                } else {
                    wire.openAt(local);
                }
            } catch (IOException | RuntimeException e) {
                wire.close();
                throw e;
            }
            return new Conformance(new Switchboard(wire, target, random, stop), local, this);
        }

        private void checkPeer(InetAddress peer) {
            String name = ServiceAddress.formatHost(peer);
            if (peer.isAnyLocalAddress() || peer.isMulticastAddress()) {
                throw new IllegalArgumentException(name + " is not the address of one host");
            }
            if (from != null && (from.equals(peer) || !from.getClass().equals(peer.getClass()))) {
                throw new IllegalArgumentException(
                        "our address must be of the same family as " + name + ", and another");
            }
        }

        private static void checkFits(String what, PrivateData bytes, int room) {
            if (bytes.size() > room) {
                throw new IllegalArgumentException(what + " can have up to " + room + " bytes, not " + bytes.size());
            }
        }

        private static Duration checked(String what, Duration limit) {
            if (limit.isNegative() || limit.isZero() || limit.compareTo(Step.Span.LONGEST) > 0) {
                throw new IllegalArgumentException(what + " must be above 0 and at most 10 minutes");
            }
            return limit;
        }
    }
}
