package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** Ends the connections that no scenario needs any more, and answers what the peer still says about them. */
final class Closer {
    /** With these, closing fits into the 5 s that a signal leaves. */
    private static final int CLOSING_TRIES = 5;

    private static final long HURRIED_WAIT = Duration.ofMillis(500).toNanos();
    private static final int MAX_KEPT = 256;
    private static final int MAX_LATE_ANSWERS = 16;

    /** A connection that is over for us, though the peer may not know yet. */
    private static final class Retired {
        final long since;
        long lastAnswer;
        int answers;
        boolean resetSince;

        Retired(long since) {
            this.since = since;
            lastAnswer = since;
        }
    }

    private final PacketSwitchboard board;
    private final BlockingTransport wire;
    private final Pace pace;
    private final CompletableFuture<?> stop;
    private final Map<Conversation, Retired> retired = new LinkedHashMap<>();
    private long lastTimeout;
    private int unconfirmed;
    private boolean everClosed;
    /** Whether the peer left the plain DREQs of the tester's last own connection unanswered. */
    private boolean ignoredOwn;
    /** Whether it has also sent no DREP since the last close that it left unconfirmed, so that waiting is in vain. */
    private boolean neverConfirms;

    Closer(PacketSwitchboard board, CompletableFuture<?> stop) {
        this.board = board;
        this.stop = stop;
        wire = board.wire;
        pace = board.pace;
    }

    /** The longest timeout that our REQs gave the connections that were closed last. */
    long lastTimeout() {
        return lastTimeout;
    }

    int unconfirmed() {
        return unconfirmed;
    }

    /** Oldest first. */
    Set<Conversation> retired() {
        return retired.keySet();
    }

    boolean isRetired(Conversation conversation) {
        return retired.containsKey(conversation);
    }

    /** At first a copy of its REQ is a straggler. Later, or after a reset, it is a client that always says the same. */
    boolean mayStraggle(Conversation conversation) {
        Retired over = retired.get(conversation);
        return over != null && !over.resetSince && wire.now() - over.since < 2 * pace.closingWait();
    }

    void onReset() {
        retired.values().forEach(over -> over.resetSince = true);
    }

    /** Ends the scenario's connections. False if the peer did not confirm the end of one. */
    boolean closeActive() {
        return close(board.active());
    }

    /** Ends the connections of the tester's own exchange, and learns whether the peer confirms that. */
    void closeOwn() {
        board.drain();
        if (board.active().stream().anyMatch(own -> own.isEstablished() || own.hasHeard(MessageType.REP))) {
            ignoredOwn = !closeActive();
            neverConfirms = ignoredOwn;
            everClosed = true;
        } else {
            closeActive();
        }
    }

    /** Ends these connections, and waits a little for the peer to confirm. False if it does not. */
    boolean close(List<Conversation> conversations) {
        board.drain();
        List<Conversation> closing = new ArrayList<>(conversations);
        closing.removeIf(conversation -> !board.release(conversation));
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
        board.receiveUntil(
                wire.now() + (hurried ? Math.min(wait, HURRIED_WAIT) : wait),
                () -> confirmed.getAsBoolean() || (!hurried && stop.isDone()));
        return confirmed.getAsBoolean();
    }

    void onHeard(Conversation owner, Conversation.Heard heard) {
        CmPacket message = heard.message();
        neverConfirms &= message.type != MessageType.DREP;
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

    private static boolean owesDrep(Conversation conversation) {
        return conversation.isEstablished() && !conversation.hasEnded() && !conversation.hasHeard(MessageType.DREQ);
    }

    void retire(Conversation conversation) {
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
                .forEach(id -> board.transmit(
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
            board.transmit(conversation, conversation.withdrawal());
        }
    }

    private void answer(Conversation conversation, MessageType type) {
        board.transmit(conversation, conversation.compose(type).set("bth.psn", wire.nextPsn()));
    }
}
