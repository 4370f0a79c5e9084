package io.rocecm.testkit.conform;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.internal.Psn;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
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
    private final PacketSwitchboard board;
    private final Examiner examiner;
    private final Shrinker shrinker;

    private Conformance(PacketSwitchboard board, Examiner examiner) {
        this.board = board;
        this.examiner = examiner;
        shrinker = new Shrinker(examiner);
    }

    /** The tester owns the transport. */
    public static Builder builder(Transport transport) {
        return new Builder(transport);
    }

    /**
     * Runs a scenario, and then ends every connection that it made. Before the first, and after any that met silence, it
     * makes sure that the peer is there. Before the first of version 2 it also learns how fast the peer is.
     *
     * @throws IllegalArgumentException if the scenario is for the other kind of peer
     */
    public Result run(Scenario scenario) throws RunAbortedException {
        if (scenario.peer() != board.target.peer()) {
            throw new IllegalArgumentException(
                    scenario + " is for a " + scenario.peer().name().toLowerCase(Locale.ROOT));
        }
        return examiner.run(scenario);
    }

    /**
     * Runs the generated test of this seed, with whatever the listener has been said to offer. If it shows a new fault, it is
     * shrunk, and the result is that of the smallest scenario that shows the same. If it shows a fault that an earlier
     * generated test has, it is skipped.
     *
     * @throws IllegalArgumentException if the peer is a client, or has nothing that the suite could test
     */
    public Result runGenerated(Suite suite, long seed) throws RunAbortedException {
        DataPeer peer = board.target.dataPeer();
        if (board.target.peer() != Scenario.Peer.LISTENER) {
            throw new IllegalArgumentException("generated tests are for a listener");
        }
        if (suite == Suite.CM && peer.byHand().isPresent()) {
            throw new IllegalArgumentException("a peer without a CM can take only generated tests of data");
        }
        List<Move.Kind> kinds = Move.kinds(
                peer.byHand().isPresent() ? Suite.DATA : suite,
                peer.hasRegion(),
                peer.echo(),
                examiner.canBreakConnections());
        if (kinds.isEmpty()) {
            throw new IllegalArgumentException(
                    "generated tests of data need a region of " + peer.leastRegion() + " bytes or more, or an echo");
        }
        return shrinker.run(
                new Script("generated-" + Long.toUnsignedString(seed), peer.mtu(), Move.random(seed, kinds)));
    }

    /** The distinct faults that the scenarios so far have found, worst first. */
    public List<PeerFinding> findings() {
        return examiner.findings();
    }

    /** How many connections the peer may still hold, because it did not answer the DREQs that were to close them. */
    public int unconfirmedCloses() {
        return board.closer.unconfirmed();
    }

    /** Refuses any client that is waiting, and closes the transport. */
    @Override
    public void close() {
        board.refuseWaiting();
        board.wire.close();
    }

    /** A tester's settings. Each setter throws {@link IllegalArgumentException} for a value outside its range. */
    public static final class Builder {
        private static final int REQ_ROOM = 56;
        private static final int REP_ROOM = 196;

        private final Transport transport;
        private @Nullable InetAddress from;
        private PrivateData data = PrivateData.EMPTY;
        private Optional<PrivateData> peerData = Optional.empty();
        private @Nullable Duration patience;
        private Duration restart = Duration.ofSeconds(30);
        private @Nullable PeerReset reset;
        private int queuePairs = Integer.MAX_VALUE;
        private Optional<DataPeer.Region> region = Optional.empty();
        private Optional<DataPeer.Link> byHand = Optional.empty();
        private boolean echo;
        private boolean rping;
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

        /**
         * How long to wait for an answer, up to 10 minutes; a slow peer gets more. By default the first answer and those in
         * scenarios of version 1 may take 5 s, and all other waits follow the peer's pace.
         */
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

        /** Memory of the peer that we may READ and WRITE. Its first four MTUs and its last 64 bytes are overwritten. */
        public Builder region(long address, int key, long bytes) {
            if (bytes < 1) {
                throw new IllegalArgumentException("a region has at least 1 byte, not " + bytes);
            }
            region = Optional.of(new DataPeer.Region(address, key, bytes));
            return this;
        }

        /** Whether the peer sends each SEND back. */
        public Builder echo(boolean echoes) {
            echo = echoes;
            return this;
        }

        /** Whether the peer is a server of {@code rping} that takes one client after another, and pings of 3,072 bytes. */
        public Builder rping(boolean serves) {
            rping = serves;
            return this;
        }

        /** The connection of a listener that has no CM. Each PSN is the first that that side receives. */
        public Builder withoutCm(int peerQpn, int peerPsn, int ownQpn, int ownPsn, Mtu mtu) {
            if (IntStream.of(peerQpn, peerPsn, ownQpn, ownPsn).anyMatch(number -> number != Psn.wrap(number))
                    || Math.min(peerQpn, ownQpn) <= Bth.CM_QP) {
                throw new IllegalArgumentException("a QPN is 2 to 0xffffff, and a PSN 0 to 0xffffff");
            }
            byHand = Optional.of(new DataPeer.Link(peerQpn, peerPsn, ownQpn, ownPsn, mtu.bytes(), 1));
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
            return open(new Target(
                    Scenario.Peer.LISTENER, listener, data, peerData, new DataPeer(region, echo, rping, byHand)));
        }

        /** A tester that listens here, for a client that is restarted in a loop. If this throws, the transport is closed. */
        public Conformance testClient(ServiceAddress ours) throws IOException {
            return open(new Target(
                    Scenario.Peer.CLIENT, ours, data, peerData, new DataPeer(region, echo, rping, Optional.empty())));
        }

        private Conformance open(Target target) throws IOException {
            BlockingTransport wire = new BlockingTransport(transport);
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
            PacketSwitchboard board =
                    new PacketSwitchboard(wire, target, new Pace(wire.clock(), patience), random, stop);
            Scout scout = new Scout(board, local, restart.toNanos(), reset);
            return new Conformance(board, new Examiner(board, scout, queuePairs));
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
            if (limit.isNegative() || limit.isZero() || limit.compareTo(ScenarioStep.Span.LONGEST) > 0) {
                throw new IllegalArgumentException(what + " must be above 0 and at most 10 minutes");
            }
            return limit;
        }
    }
}
