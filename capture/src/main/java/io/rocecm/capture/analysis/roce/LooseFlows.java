package io.rocecm.capture.analysis.roce;

import io.netty.util.collection.LongObjectHashMap;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.internal.Psn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The flows that no handshake announced. A packet names only its receiver's queue pair, so an answer is paired with the
 * flow that awaits its PSN, and later answers to that queue pair follow it. Where several flows await one PSN the
 * pairing is in doubt, and is changed as soon as an answer does not fit.
 */
final class LooseFlows {
    static final int MAX_FLOWS = 125_000;

    /** After this much silence, a finished flow that starts from its first PSN again is a new run. */
    private static final long NEW_RUN_NANOS = 1_000_000_000;

    /** Each packet pays for looking at this many flows, so that no capture makes the searches quadratic. */
    private static final int SEARCH_STEPS = 16;

    private static final int MAX_SAVED_STEPS = 1 << 22;

    private static final int ALIKE_PSNS = 1024;

    private record Orphan(long pathKey, int qpn, int psn) {}

    /** The flows from one host to another. */
    private static final class Path {
        final long key;

        /** By their first PSN, and then the oldest last. */
        final NavigableMap<Long, Flow> unpaired = new TreeMap<>();

        final Set<Flow> inDoubt = new LinkedHashSet<>();

        /** The most PSNs that an unpaired flow has used. */
        long longest;

        /** Whether an answer has fitted no flow, or several. */
        boolean untidy;

        int flows;
        int mtu = Offer.UNKNOWN;

        @Nullable
        Flow latest;

        Path(long key) {
            this.key = key;
        }
    }

    /** How one flow is filed. */
    final class Pairing {
        private final Path path;
        private final long rank;
        private final int sourcePort;
        private int answerQpn = Offer.UNKNOWN;
        boolean inDoubt;

        private Pairing(Path path, Packet first) {
            this.path = path;
            rank = (long) first.psn() << 32 | (~(int) first.frame().number() & 0xFFFF_FFFFL);
            sourcePort = first.getInt(Layer.UDP, Udp.SOURCE_PORT);
        }

        /** The size at which the responder cuts its own requests to this host. */
        int peersMtu() {
            Path back = paths.get(-path.key);
            return back == null ? Offer.UNKNOWN : back.mtu;
        }
    }

    private final Ledger ledger;
    private final LongObjectHashMap<Path> paths = new LongObjectHashMap<>();
    private final LongObjectHashMap<Flow> byRequests = new LongObjectHashMap<>();
    private final LongObjectHashMap<Flow> byAnswers = new LongObjectHashMap<>();
    /** The latest answer that fitted no flow, for each of the last few queue pairs that had one. */
    private final ArrayDeque<Orphan> orphans = new ArrayDeque<>();

    private int steps = MAX_SAVED_STEPS;

    LooseFlows(Ledger ledger) {
        this.ledger = ledger;
    }

    /** The way back has its negative. */
    private static long pathKey(Peer requester, Peer responder) {
        return requester.key == responder.key ? requester.key : requester.key - responder.key;
    }

    private static Pairing pairingOf(Flow flow) {
        return Objects.requireNonNull(flow.pairing);
    }

    void request(Packet packet, Peer source, Peer destination) {
        long pathKey = pathKey(source, destination);
        Flow flow = byRequests.get(Keys.of(pathKey, packet.destinationQp()));
        if (flow != null && startsAfresh(flow, packet)) {
            retire(flow);
            flow = null;
        }
        if (flow == null) {
            flow = start(packet, source, destination, pathKey);
        }
        flow.request(packet, null);
        Pairing pairing = pairingOf(flow);
        Path path = pairing.path;
        path.latest = flow;
        path.mtu = flow.sizes.mtu == Offer.UNKNOWN ? path.mtu : flow.sizes.mtu;
        if (pairing.answerQpn == Offer.UNKNOWN) {
            path.longest = Math.max(path.longest, flow.next);
        }
    }

    private boolean startsAfresh(Flow flow, Packet request) {
        return !flow.isNear(request.psn())
                || (request.psn() == flow.startPsn
                        && flow.answers.upTo >= flow.next
                        && flow.resends.rounds == 0
                        && ledger.now() - flow.meter.lastNanos() > NEW_RUN_NANOS);
    }

    private Flow start(Packet packet, Peer source, Peer destination, long pathKey) {
        if (byRequests.size() >= MAX_FLOWS) {
            makeRoom();
        }
        Path path = paths.computeIfAbsent(pathKey, Path::new);
        Flow flow = new Flow(ledger, source, destination, packet.destinationQp(), null);
        Pairing pairing = new Pairing(path, packet);
        flow.pairing = pairing;
        path.flows++;
        path.unpaired.put(pairing.rank, flow);
        byRequests.put(Keys.of(pathKey, flow.qpn), flow);
        noteMissingHandshake(packet, source, destination);
        return flow;
    }

    private void noteMissingHandshake(Packet packet, Peer source, Peer destination) {
        ledger.raise(
                FindingCode.MISSING_HANDSHAKE,
                source.key + destination.key,
                () -> "Data between " + source + " and " + destination + ", first to QP " + packet.destinationQp()
                        + ", has no whole handshake in the capture, so it is checked only against itself.",
                ledger.frame());
    }

    void response(Packet packet, Peer responder, Peer requester) {
        steps = Math.min(steps + SEARCH_STEPS, MAX_SAVED_STEPS);
        long pathKey = pathKey(requester, responder);
        Flow flow = byAnswers.get(Keys.of(pathKey, packet.destinationQp()));
        Path path = flow == null ? paths.get(pathKey) : pairingOf(flow).path;
        if (path != null && (flow == null || mayBeAnothers(flow, packet.psn()))) {
            Flow found = pair(path, packet, flow);
            flow = found == null ? flow : found;
        }
        if (flow != null) {
            flow.findings.hold(true);
            flow.answers.accept(packet);
            flow.findings.hold(false);
        } else {
            orphans.removeIf(orphan -> orphan.qpn() == packet.destinationQp() && orphan.pathKey() == pathKey);
            orphans.addFirst(new Orphan(pathKey, packet.destinationQp(), packet.psn()));
            if (orphans.size() > SEARCH_STEPS) {
                orphans.removeLast();
            }
            unpaired(packet, responder, requester, path == null ? null : path.latest);
        }
    }

    private static boolean mayBeAnothers(Flow flow, int psn) {
        return !flow.isNear(psn) || (flow.isPairedInDoubt() && flow.isYetToSend(psn));
    }

    private void unpaired(Packet packet, Peer responder, Peer requester, @Nullable Flow latest) {
        int syndrome = packet.getInt(Layer.AETH, Aeth.SYNDROME);
        boolean sequenceNak = syndrome == Aeth.NAK_SEQUENCE_ERROR;
        if (latest == null) {
            noteMissingHandshake(packet, responder, requester);
        } else if (pairingOf(latest).answerQpn == Offer.UNKNOWN && (sequenceNak || syndrome <= Aeth.ACK)) {
            latest.answers.expectsOther(sequenceNak ? packet.psn() : Psn.plus(packet.psn(), 1), sequenceNak);
            if (sequenceNak) {
                return;
            }
        }
        Orphans.report(packet, responder, requester, ledger::raise);
    }

    /** Pairs the answer's queue pair with a flow that awaits it, in place of {@code former}. */
    private @Nullable Flow pair(Path path, Packet answer, @Nullable Flow former) {
        List<Flow> awaiting = new ArrayList<>();
        long top = (long) answer.psn() << 32 | 0xFFFF_FFFFL;
        collect(path.unpaired.headMap(top, true).descendingMap().values(), answer, path.longest, awaiting);
        collect(path.unpaired.tailMap(top, false).descendingMap().values(), answer, path.longest, awaiting);
        if (awaiting.isEmpty()) {
            collect(path.inDoubt, answer, Long.MAX_VALUE, awaiting);
        }
        path.untidy |= awaiting.size() != 1 || former != null;
        if (awaiting.isEmpty()) {
            return null;
        }
        // Hardware derives the UDP source port from both QPNs, so it is often the same in both directions.
        int port = answer.getInt(Layer.UDP, Udp.SOURCE_PORT);
        Flow chosen = awaiting.get(0);
        for (Flow flow : awaiting) {
            chosen = pairingOf(flow).sourcePort == port && pairingOf(chosen).sourcePort != port ? flow : chosen;
        }
        if (awaiting.size() > 1 || former != null || mayAnswerAnUnseenFlow(path, answer)) {
            awaiting.forEach(flow -> pairingOf(flow).inDoubt = true);
        }
        int vacated = pairingOf(chosen).answerQpn;
        unpair(chosen);
        if (former != null) {
            unpair(former);
            if (former.isPairedInDoubt()) {
                former.answers.disown();
            }
            bind(former, vacated);
        }
        bind(chosen, answer.destinationQp());
        return chosen;
    }

    /** In a capture that starts late, a flow with the same PSNs may have had its requests sent, and not yet appeared. */
    private boolean mayAnswerAnUnseenFlow(Path path, Packet answer) {
        for (Orphan orphan : orphans) {
            if (orphan.pathKey() == path.key
                    && orphan.qpn() != answer.destinationQp()
                    && Math.abs(Psn.ahead(orphan.psn(), answer.psn())) <= ALIKE_PSNS) {
                return true;
            }
        }
        return false;
    }

    private void collect(Collection<Flow> flows, Packet answer, long reach, List<Flow> awaiting) {
        for (Flow flow : flows) {
            if (steps == 0 || awaiting.size() == SEARCH_STEPS || Psn.plus(answer.psn(), -flow.startPsn) > reach) {
                return;
            }
            steps--;
            if (flow.isOutstanding(answer.psn())) {
                awaiting.add(flow);
            }
        }
    }

    private void bind(Flow flow, int answerQpn) {
        Pairing pairing = pairingOf(flow);
        pairing.answerQpn = answerQpn;
        if (answerQpn == Offer.UNKNOWN) {
            pairing.path.unpaired.put(pairing.rank, flow);
            pairing.path.longest = Math.max(pairing.path.longest, flow.next);
            return;
        }
        byAnswers.put(Keys.of(pairing.path.key, answerQpn), flow);
        if (pairing.inDoubt) {
            pairing.path.inDoubt.add(flow);
        }
    }

    private void unpair(Flow flow) {
        Pairing pairing = pairingOf(flow);
        pairing.path.unpaired.remove(pairing.rank);
        pairing.path.inDoubt.remove(flow);
        byAnswers.remove(Keys.of(pairing.path.key, pairing.answerQpn));
    }

    private void makeRoom() {
        ledger.raise(
                FindingCode.ANALYSIS_LIMIT,
                ~MAX_FLOWS,
                () -> "There are more than " + MAX_FLOWS
                        + " flows without a handshake. The longest silent were reported as they stood.",
                ledger.frame());
        sorted(flow -> flow.meter.lastNanos()).subList(0, MAX_FLOWS / 4).forEach(this::retire);
    }

    private List<Flow> sorted(ToLongFunction<Flow> order) {
        return byRequests.values().stream()
                .sorted(Comparator.comparingLong(order))
                .toList();
    }

    private void retire(Flow flow) {
        conclude(flow);
        unpair(flow);
        Path path = pairingOf(flow).path;
        byRequests.remove(Keys.of(path.key, flow.qpn));
        path.latest = flow.equals(path.latest) ? null : path.latest;
        if (--path.flows == 0) {
            paths.remove(path.key);
        }
    }

    void finish() {
        sorted(flow -> flow.meter.firstFrame()).forEach(this::conclude);
    }

    private void conclude(Flow flow) {
        Runnable held = flow.findings.held();
        if (held != null && !flow.isPairedInDoubt() && !(pairingOf(flow).path.untidy && hasLookalike(flow))) {
            flow.broken = true;
            held.run();
        }
        flow.conclude();
    }

    /** Whether another flow between the same hosts has used PSNs like this one's, or the search has run out of steps. */
    private boolean hasLookalike(Flow flow) {
        for (Flow other : byRequests.values()) {
            if (steps == 0) {
                return true;
            }
            steps--;
            long start = other.positionOf(flow.startPsn);
            if (!other.equals(flow)
                    && pairingOf(other).path.key == pairingOf(flow).path.key
                    && start + flow.next > -ALIKE_PSNS
                    && start < other.next + ALIKE_PSNS) {
                return true;
            }
        }
        return false;
    }
}
