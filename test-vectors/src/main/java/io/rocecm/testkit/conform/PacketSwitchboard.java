package io.rocecm.testkit.conform;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Frame;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each packet from the peer to its connection, and keeps the transcript. */
final class PacketSwitchboard {
    /** A REQ that has waited longer is refused, so that no scenario starts with a client that is about to give up. */
    private static final long FRESH = Duration.ofMillis(500).toNanos();

    private static final int MAX_KEPT = 256;

    final BlockingTransport wire;
    final Target target;
    final Pace pace;
    final Closer closer;
    final Optional<HandLink> byHand;

    private final RandomGenerator random;
    private final CompletableFuture<?> stop;
    private final long guid;
    private final List<Conversation> active = new ArrayList<>();
    /** Requests from clients that no step has taken yet. */
    private final Deque<Conversation> waiting = new ArrayDeque<>();

    private Transcript transcript = new Transcript(0);
    private @Nullable Conversation lastAddressed;
    private @Nullable String stray;
    private int nextQpn;
    private long heardCount;

    PacketSwitchboard(
            BlockingTransport wire, Target target, Pace pace, RandomGenerator random, CompletableFuture<?> stop) {
        this.wire = wire;
        this.target = target;
        this.pace = pace;
        this.random = random;
        this.stop = stop;
        closer = new Closer(this, stop);
        byHand = target.dataPeer().byHand().map(link -> new HandLink(this, link));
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
                closer.retire(old);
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

    void send(Conversation conversation, CmPacket message) {
        drain();
        lastAddressed = conversation;
        conversation.onAsked(message.type, wire.now());
        transmit(conversation, message);
    }

    void send(Conversation conversation, Draft draft) throws Setback {
        lastAddressed = conversation;
        conversation.lastStepTime = wire.now();
        conversation.data.forgetRepeats();
        for (Frame frame : draft.frames(() -> wire.addressed(conversation.local, conversation.peer))) {
            transcript.add(wire.now(), conversation.name, Transcript.Role.SENT, new TransportPacket(frame), true);
            conversation.data.backlog += frame.length();
            wire.send(frame);
        }
    }

    /** Sends the last REQ again. That is no step of the scenario. */
    void repeatRequest(Conversation conversation) {
        CmPacket req = conversation.lastSent(MessageType.REQ);
        conversation.question.onRequestRepeated(wire.now());
        transcript.add(wire.now(), conversation.name, Transcript.Role.SENT_AGAIN, req);
        wire.send(conversation.local, conversation.peer, req);
    }

    void transmit(Conversation conversation, CmPacket message) {
        conversation.onSent(message, wire.now());
        Transcript.Role role = closer.isRetired(conversation) ? Transcript.Role.SENT_CLOSING : Transcript.Role.SENT;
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

    /** Receives until the condition holds. False if the deadline comes first. */
    boolean await(long deadline, BooleanSupplier condition) throws RunAbortedException {
        boolean met = receiveUntil(deadline, () -> stop.isDone() || condition.getAsBoolean());
        if (stop.isDone()) {
            throw new RunAbortedException("the run was interrupted");
        }
        return met;
    }

    /** As {@link #await}, but it goes on after a signal. */
    boolean receiveUntil(long deadline, BooleanSupplier condition) {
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
    void drain() {
        for (int i = 0; i < MAX_KEPT; i++) {
            BlockingTransport.Arrival arrival = wire.poll();
            if (arrival == null) {
                return;
            }
            if (arrival.packet() instanceof CmPacket message) {
                deliver(arrival, message);
            } else if (arrival.packet() instanceof TransportPacket packet) {
                deliver(arrival, packet);
            }
        }
    }

    private void deliver(BlockingTransport.Arrival arrival, CmPacket message) {
        Conversation owner = message.type == MessageType.REQ
                ? ownerOfRequest(arrival.peer(), message)
                : owner(arrival.peer(), message);
        if (owner == null) {
            onStranger(arrival, message);
            return;
        }
        heardCount++;
        owner.question.answerTime(message, arrival.time()).ifPresent(took -> pace.onAnswer(message.type, took));
        Conversation.Heard heard = owner.onHeard(message, arrival.time());
        note(owner, heard);
        // A design that always uses the same comm id has not meant an old connection by it.
        if (owner.name.isEmpty() && owner.ids.claim(message) == 1) {
            transcript.add(arrival.time(), Transcript.STRAY, Transcript.Role.HEARD, message);
        }
        closer.onHeard(owner, heard);
    }

    /** A response for a queue pair that is not ours is taken for the answer to the last message. */
    private void deliver(BlockingTransport.Arrival arrival, TransportPacket packet) {
        List<Conversation> known = with(arrival.peer());
        Conversation owner = known.stream()
                .filter(candidate -> candidate.isFor(packet))
                .reduce((older, newer) -> newer)
                .orElse(packet.isResponse() && known.contains(lastAddressed) ? lastAddressed : null);
        if (owner != null) {
            owner.data.onHeard(packet, arrival.time());
        }
        if (!known.isEmpty()) {
            String name = owner == null ? Transcript.STRAY : owner.name;
            transcript.add(arrival.time(), name, Transcript.Role.HEARD, packet, owner != null && owner.data.isUsed());
        }
    }

    /** Oldest first. */
    private List<Conversation> with(InetAddress peer) {
        return Stream.of(closer.retired(), active, waiting)
                .flatMap(group -> group.stream())
                .filter(conversation -> conversation.peer.equals(peer))
                .toList();
    }

    private @Nullable Conversation owner(InetAddress peer, CmPacket message) {
        Conversation best = null;
        int surest = 1;
        for (Conversation candidate : with(peer)) {
            int claim = candidate.ids.claim(message);
            if (claim >= surest) {
                best = candidate;
                surest = claim;
            }
        }
        return best;
    }

    private @Nullable Conversation ownerOfRequest(InetAddress peer, CmPacket req) {
        Conversation owner = null;
        for (Conversation candidate : with(peer)) {
            if (candidate.isPeersRequest() && continues(candidate, req)) {
                owner = candidate;
            }
        }
        return owner;
    }

    /** Once a request has its answer, only an exact copy belongs to it: a restarted client may use its comm id again. */
    private boolean continues(Conversation conversation, CmPacket req) {
        CmPacket first = conversation.offers.get(0);
        if (closer.isRetired(conversation)) {
            return req.repeats(first) && closer.mayStraggle(conversation);
        }
        boolean answered = conversation.hasSent(MessageType.REJ) || conversation.isEstablished();
        return answered ? req.repeats(first) : req.get("localCommId") == first.get("localCommId");
    }

    private void onStranger(BlockingTransport.Arrival arrival, CmPacket message) {
        String from = " came from " + ServiceAddress.formatHost(arrival.peer());
        if (message.type != MessageType.REQ || target.peer() != Scenario.Peer.CLIENT) {
            stray = CmPacket.one(message) + from + " that belongs to no connection";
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

    List<Conversation> active() {
        return List.copyOf(active);
    }

    /** Hands a connection over to be closed. False if that has been done. */
    boolean release(Conversation conversation) {
        return active.remove(conversation);
    }

    void refuseWaiting() {
        drain();
        while (!waiting.isEmpty()) {
            closer.retire(waiting.remove());
        }
    }

    void startTranscript() {
        drain();
        closer.retired().forEach(conversation -> conversation.name = "");
        transcript = new Transcript(wire.now());
        stray = null;
        wire.takeTrouble();
    }

    Transcript transcript() {
        return transcript;
    }

    private void note(Conversation conversation, Conversation.Heard heard) {
        Transcript.Role live = heard.repeat() ? Transcript.Role.HEARD_AGAIN : Transcript.Role.HEARD;
        Transcript.Role role = closer.isRetired(conversation) ? Transcript.Role.HEARD_CLOSING : live;
        transcript.add(heard.time(), conversation.name, role, heard.message());
    }
}
