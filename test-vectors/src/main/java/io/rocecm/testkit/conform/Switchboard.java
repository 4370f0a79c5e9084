package io.rocecm.testkit.conform;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.ServiceId;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each message from the peer to its connection, and ends the connections that no scenario needs any more. */
final class Switchboard {
    private static final long MILLI = 1_000_000;
    /** With these, closing fits into the 5 s that a signal leaves. */
    private static final int CLOSING_TRIES = 5;

    private static final long HURRIED_WAIT = 500 * MILLI;
    /** A REQ that has waited longer is refused, so that no scenario starts with a client that is about to give up. */
    private static final long FRESH = 500 * MILLI;

    private static final int MAX_KEPT = 256;
    private static final int MAX_LATE_ANSWERS = 16;

    /** A connection that is over for us, though the peer may not know yet. */
    private static final class Retired {
        final long since;
        long lastAnswer;
        int answers;

        Retired(long since) {
            this.since = since;
            lastAnswer = since;
        }
    }

    final Wire wire;
    final Target target;
    final Pace pace;

    private final RandomGenerator random;
    private final CompletableFuture<?> stop;
    private final long guid;
    private final List<Conversation> active = new ArrayList<>();
    /** Requests from clients that no step has taken yet. */
    private final Deque<Conversation> waiting = new ArrayDeque<>();

    private final Map<Conversation, Retired> retired = new LinkedHashMap<>();
    private Transcript transcript = new Transcript(0);
    private @Nullable Conversation lastAddressed;
    private @Nullable String stray;
    private int nextQpn;
    private long heardCount;
    private long lastTimeout;
    private int unconfirmed;
    private boolean everClosed;
    /** Whether the peer left the plain DREQs of the tester's last own connection unanswered. */
    private boolean ignoredOwn;
    /** Whether it has also sent no DREP since the last close that it left unconfirmed, so that waiting is in vain. */
    private boolean neverConfirms;

    Switchboard(Wire wire, Target target, Pace pace, RandomGenerator random, CompletableFuture<?> stop) {
        this.wire = wire;
        this.target = target;
        this.pace = pace;
        this.random = random;
        this.stop = stop;
        // A locally administered GUID of its own keeps this run's QPNs from looking stale after an earlier run.
        guid = 0x0200_0000_0000_0000L | random.nextLong(1L << 56);
        nextQpn = random.nextInt(0x100, 0x10_0000);
        CompletionStage<?> stage = stop;
        stage.whenComplete((value, failure) -> wire.wake());
    }

    /** A connection that the tester begins. */
    Conversation open(String name, InetAddress local, InetAddress peer) {
        return activate(create(local, peer), name);
    }

    private Conversation create(InetAddress local, InetAddress peer) {
        return new Conversation(target, local, peer, guid, nextQpn++, random);
    }

    private Conversation activate(Conversation conversation, String name) {
        conversation.name = name;
        active.add(conversation);
        return conversation;
    }

    /** The next client's request, left waiting. Empty if none comes in time. */
    Optional<Conversation> awaitRequest(long nanos) throws RunAbortedException {
        drain();
        for (Conversation old : List.copyOf(waiting)) {
            if (old.hasEnded() || wire.now() - old.lastStepTime > FRESH) {
                waiting.remove(old);
                retire(old);
            }
        }
        await(wire.now() + nanos, () -> !waiting.isEmpty());
        return Optional.ofNullable(waiting.peek());
    }

    boolean isClientWaiting() {
        return !waiting.isEmpty();
    }

    Conversation take(Conversation request, String name) {
        waiting.remove(request);
        activate(request, name);
        request.unread.forEach(heard -> note(request, heard));
        return request;
    }

    void send(Conversation conversation, Message message) {
        drain();
        lastAddressed = conversation;
        conversation.onAsked(message.type, wire.now());
        transmit(conversation, message);
    }

    /** Sends the last REQ again. That is no step of the scenario. */
    void repeatRequest(Conversation conversation) {
        Message req = conversation.lastSent(MessageType.REQ);
        conversation.onRequestRepeated(wire.now());
        transcript.add(wire.now(), conversation.name, Transcript.Role.SENT_AGAIN, req);
        wire.send(conversation.local, conversation.peer, req);
    }

    private void transmit(Conversation conversation, Message message) {
        conversation.onSent(message, wire.now());
        Transcript.Role role = retired.containsKey(conversation) ? Transcript.Role.SENT_CLOSING : Transcript.Role.SENT;
        transcript.add(wire.now(), conversation.name, role, message);
        wire.send(conversation.local, conversation.peer, message);
    }

    void pause(long nanos) throws RunAbortedException {
        await(wire.now() + nanos, () -> false);
    }

    /** How many CM messages have come that belong to a connection or ask for one. */
    long heardCount() {
        return heardCount;
    }

    /** The longest timeout that our REQs gave the connections that were closed last. */
    long lastTimeout() {
        return lastTimeout;
    }

    int unconfirmed() {
        return unconfirmed;
    }

    /** Receives until the condition holds. False if the deadline comes first. */
    boolean await(long deadline, BooleanSupplier condition) throws RunAbortedException {
        boolean met = receiveUntil(deadline, () -> stop.isDone() || condition.getAsBoolean());
        if (stop.isDone()) {
            throw new RunAbortedException("the run was interrupted");
        }
        return met;
    }

    private boolean receiveUntil(long deadline, BooleanSupplier condition) {
        while (true) {
            boolean late = wire.now() - deadline >= 0;
            drain();
            if (condition.getAsBoolean()) {
                return true;
            }
            if (late) {
                return false;
            }
            wire.sleep(deadline, condition);
        }
    }

    /** Bounded, so that a flood cannot keep a deadline from being noticed. */
    private void drain() {
        for (int i = 0; i < MAX_KEPT; i++) {
            Wire.Arrival arrival = wire.poll();
            if (arrival == null) {
                return;
            }
            if (arrival.packet() instanceof Message message) {
                deliver(arrival, message);
            } else if (arrival.packet() instanceof TransportPacket packet) {
                deliver(arrival, packet);
            }
        }
    }

    private void deliver(Wire.Arrival arrival, Message message) {
        Conversation owner = message.type == MessageType.REQ
                ? ownerOfRequest(arrival.peer(), message)
                : owner(arrival.peer(), message);
        if (owner == null) {
            onStranger(arrival, message);
            return;
        }
        heardCount++;
        neverConfirms &= message.type != MessageType.DREP;
        owner.answerTime(message, arrival.time()).ifPresent(took -> pace.onAnswer(message.type, took));
        Conversation.Heard heard = owner.onHeard(message, arrival.time());
        note(owner, heard);
        Retired over = retired.get(owner);
        boolean asks =
                EnumSet.of(MessageType.REP, MessageType.RTU, MessageType.DREQ).contains(message.type);
        if (over == null || !asks) {
            return;
        }
        // Answering a copy that was sent before our last answer arrived would only bury a slow peer.
        boolean crossed =
                heard.repeat() && message.type != MessageType.DREQ && wire.now() - over.lastAnswer < pace.closingWait();
        if (!crossed && over.answers++ < MAX_LATE_ANSWERS) {
            over.lastAnswer = wire.now();
            windUp(owner);
        }
    }

    /** A response for a queue pair that is not ours is taken for the answer to the last message. */
    private void deliver(Wire.Arrival arrival, TransportPacket packet) {
        List<Conversation> known = with(arrival.peer());
        Conversation owner = known.stream()
                .filter(candidate -> candidate.isFor(packet))
                .reduce((older, newer) -> newer)
                .orElse(packet.isResponse() && known.contains(lastAddressed) ? lastAddressed : null);
        if (owner != null) {
            owner.onHeard(packet);
        }
        if (!known.isEmpty()) {
            transcript.add(
                    arrival.time(), owner == null ? Transcript.STRAY : owner.name, Transcript.Role.HEARD, packet);
        }
    }

    /** Oldest first. */
    private List<Conversation> with(InetAddress peer) {
        return Stream.of(retired.keySet(), active, waiting)
                .flatMap(group -> group.stream())
                .filter(conversation -> conversation.peer.equals(peer))
                .toList();
    }

    private @Nullable Conversation owner(InetAddress peer, Message message) {
        Conversation best = null;
        int surest = 1;
        for (Conversation candidate : with(peer)) {
            int claim = candidate.claim(message);
            if (claim >= surest) {
                best = candidate;
                surest = claim;
            }
        }
        return best;
    }

    private @Nullable Conversation ownerOfRequest(InetAddress peer, Message req) {
        Conversation owner = null;
        for (Conversation candidate : with(peer)) {
            if (candidate.isPeersRequest() && continues(candidate, req)) {
                owner = candidate;
            }
        }
        return owner;
    }

    /** Once a request has its answer, only an exact copy belongs to it: a restarted client may use its comm id again. */
    private boolean continues(Conversation conversation, Message req) {
        Message first = conversation.offers.get(0);
        Retired over = retired.get(conversation);
        if (over != null) {
            // At first a copy is a straggler. Later it is a client that always says the same.
            return req.repeats(first) && wire.now() - over.since < 2 * pace.closingWait();
        }
        boolean answered = conversation.hasSent(MessageType.REJ) || conversation.isEstablished();
        return answered ? req.repeats(first) : req.get("localCommId") == first.get("localCommId");
    }

    private void onStranger(Wire.Arrival arrival, Message message) {
        String from = " came from " + ServiceAddress.formatHost(arrival.peer());
        if (message.type != MessageType.REQ || target.peer() != Scenario.Peer.CLIENT) {
            stray = Message.one(message) + from + " that belongs to no connection";
            transcript.add(arrival.time(), Transcript.STRAY, Transcript.Role.HEARD, message);
        } else if (message.get("serviceId") != target.service().serviceId()) {
            stray = "a REQ" + from + " for another service, " + ServiceId.describe(message.get("serviceId"));
        } else if (waiting.size() < MAX_KEPT) {
            Conversation request = create(arrival.local(), arrival.peer());
            request.onHeard(message, arrival.time());
            request.lastStepTime = arrival.time();
            waiting.add(request);
            heardCount++;
        }
    }

    /** What else was noticed since {@link #startTranscript}, as the end of a sentence that says that nothing came. */
    String clues() {
        return Stream.concat(wire.takeTrouble().stream(), Stream.ofNullable(stray))
                .map(clue -> "; " + clue)
                .collect(Collectors.joining());
    }

    /** Ends the scenario's connections. False if the peer did not confirm the end of one. */
    boolean closeActive() {
        return close(List.copyOf(active));
    }

    /** Ends the connections of the tester's own exchange, and learns whether the peer confirms that. */
    void closeOwn() {
        drain();
        if (active.stream().anyMatch(own -> own.isEstablished() || own.hasHeard(MessageType.REP))) {
            ignoredOwn = !closeActive();
            neverConfirms = ignoredOwn;
            everClosed = true;
        } else {
            closeActive();
        }
    }

    /** Ends these connections, and waits a little for the peer to confirm. False if it does not. */
    boolean close(List<Conversation> conversations) {
        drain();
        List<Conversation> closing = new ArrayList<>(conversations);
        closing.retainAll(active);
        active.removeAll(closing);
        closing.forEach(this::retire);
        lastTimeout = closing.stream()
                .filter(conversation -> !conversation.isPeersRequest())
                .mapToLong(Conversation::timeoutNanos)
                .max()
                .orElse(lastTimeout);
        BooleanSupplier confirmed = () -> {
            closing.removeIf(conversation -> !owesDrep(conversation));
            return closing.isEmpty();
        };
        int tries = neverConfirms ? 1 : CLOSING_TRIES;
        while (!awaitConfirmation(confirmed) && --tries > 0) {
            closing.forEach(this::windUp);
        }
        unconfirmed += closing.size();
        neverConfirms |= ignoredOwn && !closing.isEmpty();
        return closing.isEmpty();
    }

    private boolean awaitConfirmation(BooleanSupplier confirmed) {
        // A DREP waits for the application, and until one has come we cannot know how slow that is.
        long wait = neverConfirms ? pace.answer() : pace.closingWait() * (everClosed ? 1 : 2);
        boolean hurried = stop.isDone();
        receiveUntil(
                wire.now() + (hurried ? Math.min(wait, HURRIED_WAIT) : wait),
                () -> confirmed.getAsBoolean() || (!hurried && stop.isDone()));
        return confirmed.getAsBoolean();
    }

    void refuseWaiting() {
        drain();
        while (!waiting.isEmpty()) {
            retire(waiting.remove());
        }
    }

    private static boolean owesDrep(Conversation conversation) {
        return conversation.isEstablished() && !conversation.hasEnded() && !conversation.hasHeard(MessageType.DREQ);
    }

    private void retire(Conversation conversation) {
        retired.put(conversation, new Retired(wire.now()));
        if (retired.size() > MAX_KEPT) {
            retired.remove(retired.keySet().iterator().next());
        }
        // Each further REP with a comm id of its own is a further connection at the peer.
        conversation.offers.stream()
                .filter(offer -> offer.type == MessageType.REP)
                .map(offer -> offer.get("localCommId"))
                .distinct()
                .skip(1)
                .forEach(id -> transmit(
                        conversation, conversation.compose(MessageType.REJ).set("remoteCommId", id)));
        if (conversation.isEstablished() || conversation.hasHeard(MessageType.REP)) {
            conversation.onAsked(MessageType.DREQ, wire.now());
        }
        windUp(conversation);
    }

    /** What a step sent may have been broken on purpose, so this goes only by what the peer has said. */
    private void windUp(Conversation conversation) {
        if (conversation.hasHeard(MessageType.DREQ)) {
            answer(conversation, MessageType.DREP);
        } else if (conversation.hasEnded()) {
            return;
        } else if (conversation.hasHeard(MessageType.RTU)) {
            answer(conversation, MessageType.DREQ);
        } else if (conversation.isPeersRequest()) {
            answer(conversation, MessageType.REJ);
            if (conversation.hasSent(MessageType.REP)) {
                // Its RTU may be on the way, and then it is too late for the REJ.
                answer(conversation, MessageType.DREQ);
            }
        } else if (conversation.hasHeard(MessageType.REP)) {
            // Unlike a REJ, this way out is confirmed.
            answer(conversation, MessageType.RTU);
            answer(conversation, MessageType.DREQ);
        } else if (conversation.hasSent(MessageType.REQ)) {
            transmit(conversation, conversation.withdrawal());
        }
    }

    private void answer(Conversation conversation, MessageType type) {
        transmit(conversation, conversation.compose(type).set("bth.psn", wire.nextPsn()));
    }

    void startTranscript() {
        drain();
        retired.keySet().forEach(conversation -> conversation.name = "");
        transcript = new Transcript(wire.now());
        stray = null;
        wire.takeTrouble();
    }

    Transcript transcript() {
        return transcript;
    }

    private void note(Conversation conversation, Conversation.Heard heard) {
        Transcript.Role live = heard.repeat() ? Transcript.Role.HEARD_AGAIN : Transcript.Role.HEARD;
        Transcript.Role role = retired.containsKey(conversation) ? Transcript.Role.HEARD_CLOSING : live;
        transcript.add(heard.time(), conversation.name, role, heard.message());
    }
}
