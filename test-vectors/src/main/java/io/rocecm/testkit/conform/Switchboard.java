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
import java.util.Locale;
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

    private static final long CLOSING_WAIT = 500 * MILLI;
    /** A REQ that has waited longer is refused, so that no scenario starts with a client that is about to give up. */
    private static final long FRESH = 500 * MILLI;
    /** For this long a copy of a finished REQ is a straggler. Later it is a client that always says the same. */
    private static final long STRAGGLING = 1000 * MILLI;

    private static final int MAX_KEPT = 256;
    private static final int MAX_LATE_ANSWERS = 16;
    private static final int MAX_TRANSCRIPT = 200;

    /** A connection that is over for us, though the peer may not know yet. */
    private static final class Retired {
        final long since;
        int answers;

        Retired(long since) {
            this.since = since;
        }
    }

    final Wire wire;
    final Target target;

    private final RandomGenerator random;
    private final CompletableFuture<?> stop;
    private final long guid;
    private final List<Conversation> active = new ArrayList<>();
    /** Requests from clients that no step has taken yet. */
    private final Deque<Conversation> waiting = new ArrayDeque<>();

    private final Map<Conversation, Retired> retired = new LinkedHashMap<>();
    private final List<String> transcript = new ArrayList<>();
    private long transcriptStart;
    private @Nullable String stray;
    private int nextQpn;

    Switchboard(Wire wire, Target target, RandomGenerator random, CompletableFuture<?> stop) {
        this.wire = wire;
        this.target = target;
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

    Conversation take(Conversation request, String name) {
        waiting.remove(request);
        activate(request, name);
        request.unread.forEach(heard -> note(request, "<-", heard.message(), heard.time(), heard.repeat()));
        return request;
    }

    void send(Conversation conversation, Message message) {
        drain();
        transmit(conversation, message);
    }

    private void transmit(Conversation conversation, Message message) {
        conversation.onSent(message, wire.now());
        note(conversation, "->", message, wire.now(), false);
        wire.send(conversation.local, conversation.peer, message);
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
            deliver(arrival);
        }
    }

    private void deliver(Wire.Arrival arrival) {
        Message message = arrival.message();
        Conversation owner = message.type == MessageType.REQ ? ownerOfRequest(arrival) : owner(arrival);
        if (owner == null) {
            onStranger(arrival);
            return;
        }
        note(
                owner,
                "<-",
                message,
                arrival.time(),
                owner.onHeard(message, arrival.time()).repeat());
        Retired over = retired.get(owner);
        boolean asks =
                EnumSet.of(MessageType.REP, MessageType.RTU, MessageType.DREQ).contains(message.type);
        if (over != null && asks && over.answers++ < MAX_LATE_ANSWERS) {
            windUp(owner);
        }
    }

    /** Oldest first. */
    private List<Conversation> with(InetAddress peer) {
        return Stream.of(retired.keySet(), active, waiting)
                .flatMap(group -> group.stream())
                .filter(conversation -> conversation.peer.equals(peer))
                .toList();
    }

    private @Nullable Conversation owner(Wire.Arrival arrival) {
        Conversation best = null;
        int surest = 1;
        for (Conversation candidate : with(arrival.peer())) {
            int claim = candidate.claim(arrival.message());
            if (claim >= surest) {
                best = candidate;
                surest = claim;
            }
        }
        return best;
    }

    private @Nullable Conversation ownerOfRequest(Wire.Arrival arrival) {
        Message req = arrival.message();
        Conversation owner = null;
        for (Conversation candidate : with(arrival.peer())) {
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
            return req.repeats(first) && wire.now() - over.since < STRAGGLING;
        }
        boolean answered = conversation.hasSent(MessageType.REJ) || conversation.isEstablished();
        return answered ? req.repeats(first) : req.get("localCommId") == first.get("localCommId");
    }

    private void onStranger(Wire.Arrival arrival) {
        Message message = arrival.message();
        String from = " came from " + ServiceAddress.formatHost(arrival.peer());
        if (message.type != MessageType.REQ || target.peer() != Scenario.Peer.CLIENT) {
            stray = Message.one(message) + from + " that belongs to no connection";
        } else if (message.get("serviceId") != target.service().serviceId()) {
            stray = "a REQ" + from + " for another service, " + ServiceId.describe(message.get("serviceId"));
        } else if (waiting.size() < MAX_KEPT) {
            Conversation request = create(arrival.local(), arrival.peer());
            request.onHeard(message, arrival.time());
            request.lastStepTime = arrival.time();
            waiting.add(request);
        }
    }

    /** What else was noticed since {@link #startTranscript}, as the end of a sentence that says that nothing came. */
    String clues() {
        return Stream.concat(wire.takeTrouble().stream(), Stream.ofNullable(stray))
                .map(clue -> "; " + clue)
                .collect(Collectors.joining());
    }

    /** Ends the scenario's connections, and waits a little for the peer to confirm. Returns how many it did not. */
    int closeActive() {
        drain();
        List<Conversation> closing = new ArrayList<>(active);
        active.clear();
        closing.forEach(this::retire);
        BooleanSupplier confirmed = () -> {
            closing.removeIf(conversation -> !owesDrep(conversation));
            return closing.isEmpty();
        };
        for (int tries = 1; !receiveUntil(wire.now() + CLOSING_WAIT, confirmed) && tries < CLOSING_TRIES; tries++) {
            closing.forEach(this::windUp);
        }
        return closing.size();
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
        transcript.clear();
        transcriptStart = wire.now();
        stray = null;
        wire.takeTrouble();
    }

    List<String> transcript() {
        return List.copyOf(transcript);
    }

    private void note(Conversation conversation, String arrow, Message message, long time, boolean repeat) {
        if (!conversation.name.isEmpty() && transcript.size() < MAX_TRANSCRIPT) {
            String remark = retired.containsKey(conversation) ? " (closing)" : repeat ? " (again)" : "";
            double seconds = (time - transcriptStart) / 1e9;
            transcript.add(
                    String.format(Locale.ROOT, "%7.3f %s %s %s%s", seconds, conversation.name, arrow, message, remark));
        }
    }
}
