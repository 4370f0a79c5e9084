package io.rocecm.testkit.conform;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Timeouts;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tester's own exchanges: it finds the peer, learns its pace, sees that it still lives, and makes it ready again. */
final class Scout {
    private static final int FIRST_CONTACT_TRIES = 4;
    /** 4 ms. A design may rest for its last REQ's timeout, and seconds of a simulation can take hours. */
    private static final int FIRST_SIMULATED_TIMEOUT = 10;

    private static final int FIRST_BACK_OFF = 8;
    private static final int MAX_SETTLING = 64;

    /** How a request for a connection ended, and how long after its first REQ the last one was sent. */
    private record Call(boolean succeeded, Optional<CmPacket> refusal, long ignoredFor) {}

    private final PacketSwitchboard board;
    private final Pace pace;
    private final InetAddress local;
    private final long restart;
    private final @Nullable PeerReset reset;
    private @Nullable Contact contact;
    private boolean everAnswered;
    private boolean learned;

    Scout(PacketSwitchboard board, InetAddress local, long restart, @Nullable PeerReset reset) {
        this.board = board;
        this.local = local;
        this.restart = restart;
        this.reset = reset;
        pace = board.pace;
    }

    boolean canReset() {
        return reset != null;
    }

    /** Makes sure that the peer is there, unless that is known. */
    Contact contact() throws RunAbortedException {
        if (contact != null) {
            return contact;
        }
        resetPeer();
        try {
            Contact made =
                    board.byHand.isPresent() ? greet(board.byHand.get()) : isListener() ? callFirst() : meetClient();
            contact = made;
            everAnswered = true;
            return made;
        } finally {
            board.closer.closeOwn();
        }
    }

    /** False if the peer has fallen silent, and nothing can be done about that. */
    boolean isInReach() {
        return contact != null || canReset();
    }

    /** The next scenario will start by looking for the peer. */
    void loseContact() {
        contact = null;
    }

    /** Learns the peer's pace, unless that is known. */
    void learn(Contact known) throws RunAbortedException {
        if (board.byHand.isPresent()) {
            return;
        }
        if (!learned && isListener()) {
            learnListener(known);
        } else if (!learned) {
            learnClient();
        }
        learned = true;
    }

    /** Times its answers once it is warm, and how soon after one connection it takes the next. */
    private void learnListener(Contact known) throws RunAbortedException {
        settle();
        // Only the last round follows a connection that was made and closed as the scenarios' will be.
        for (int round = 0; round < 3; round++) {
            resetPeer();
            long lastTimeout = board.closer.lastTimeout();
            long limit = pace.fullPatience() + 2 * lastTimeout;
            Call call = call(limit, known.refusal().isEmpty());
            if (!call.succeeded) {
                throw new RunAbortedException(board.target.service() + " took one connection, and then "
                        + call.refusal.map(rej -> "sent only a " + rej.title()).orElse("answered no REQ")
                        + " for " + Pace.words(limit)
                        + (canReset() ? ", even after a reset" : "; if it must be reset between two, give --reset"));
            }
            pace.onRecovery(call.ignoredFor, lastTimeout);
        }
    }

    /** Resets the peer, and leaves it alone for as long as it needs and then for this much more. */
    void prepare(long extra) throws RunAbortedException {
        resetPeer();
        board.pause(pace.recovery(board.closer.lastTimeout()) + extra);
    }

    /** Whether the peer still says anything, without a reset. By then its late answers have come too. */
    boolean findsAlive() throws RunAbortedException {
        long start = board.wire.now();
        long heard = board.heardCount();
        long brief = pace.patience()
                + pace.recovery(board.closer.lastTimeout())
                + 2 * (board.closer.lastTimeout() + pace.timeout());
        if (board.byHand.isPresent()) {
            return board.byHand.get().probe(local, brief);
        }
        if (isListener()) {
            return call(canReset() ? brief : Math.max(brief, pace.fullPatience()), false).succeeded;
        }
        return board.await(
                start + (canReset() ? brief : restart), () -> board.heardCount() > heard || board.isClientWaiting());
    }

    private boolean isListener() {
        return board.target.peer() == Scenario.Peer.LISTENER;
    }

    private void resetPeer() throws RunAbortedException {
        board.pause(0);
        if (reset != null) {
            board.refuseWaiting();
            board.closer.onReset();
            board.byHand.ifPresent(HandLink::onReset);
            board.wire.flush();
            try {
                reset.reset();
            } catch (IOException e) {
                throw new RunAbortedException("the reset failed: " + e.getMessage());
            }
        }
        board.startTranscript();
    }

    /** The first call cannot know the pace, so a slow peer may still be answering copies of its REQ. */
    private void settle() throws RunAbortedException {
        long first = pace.answer();
        for (int i = 0; i < MAX_SETTLING; i++) {
            long heard = board.heardCount();
            if (!board.await(board.wire.now() + 2 * pace.slowestAnswer(), () -> board.heardCount() > heard)) {
                break;
            }
        }
        pace.startFrom(first);
    }

    /** Asks for a connection until it is answered, or if {@code insist} until it is accepted, and closes it. */
    private Call call(long limit, boolean insist) throws RunAbortedException {
        Predicate<Conversation> succeeded = call -> insist ? call.hasHeard(MessageType.REP) : call.isAnswered();
        long start = board.wire.now();
        try {
            Conversation call = open();
            for (long waited = 0; ; ) {
                Conversation current = call;
                long interval = Math.max(pace.timeout(), waited / 4);
                board.await(start + Math.min(waited + interval, limit), () -> succeeded.test(current));
                awaitAfterMra(call, start);
                if (succeeded.test(call) || board.wire.now() - start >= limit) {
                    return new Call(succeeded.test(call), call.refusal(), waited);
                }
                waited = board.wire.now() - start;
                if (call.isAnswered()) {
                    call = open();
                } else {
                    board.repeatRequest(call);
                }
            }
        } finally {
            board.closer.closeOwn();
        }
    }

    private Conversation open() {
        Conversation call = board.open("", local, board.target.service().host());
        board.send(call, call.compose(MessageType.REQ).withTimeouts(pace.timeoutCode()));
        return call;
    }

    private void awaitAfterMra(Conversation call, long start) throws RunAbortedException {
        if (call.hasHeard(MessageType.MRA)) {
            board.await(start + Pace.MRA_CAP, call::isAnswered);
        }
    }

    private Contact greet(HandLink link) throws RunAbortedException {
        InetAddress peer = board.target.service().host();
        if (!link.probe(local, pace.fullPatience())) {
            throw new RunAbortedException(ServiceAddress.formatHost(peer)
                    + (everAnswered
                            ? " has stopped answering" + (canReset() ? "" : "; --reset could bring it back")
                            : " does not answer a WRITE of no bytes in " + Pace.words(pace.fullPatience())
                                    + ": check the QPNs and PSNs")
                    + board.clues());
        }
        return new Contact(local, peer, Optional.empty(), restart);
    }

    private Contact meetClient() throws RunAbortedException {
        Conversation first = board.awaitRequest(restart).orElseThrow(() -> new RunAbortedException(noClient()));
        return new Contact(first.local, first.peer, Optional.empty(), restart);
    }

    /** Times the client's RTU. One that sends none is left for the scenarios to report. */
    private void learnClient() throws RunAbortedException {
        try {
            Optional<Conversation> request = board.awaitRequest(restart);
            if (request.isPresent()) {
                Conversation client = board.take(request.get(), "");
                board.send(client, client.compose(MessageType.REP));
                board.await(board.wire.now() + pace.fullPatience(), () -> client.isEstablished() || client.hasEnded());
            }
        } finally {
            board.closer.closeOwn();
        }
    }

    /** Repeats the REQ as a client would, which also draws an MRA from a listener whose application is slow. */
    private Contact callFirst() throws RunAbortedException {
        ServiceAddress service = board.target.service();
        Conversation call = board.open("", local, service.host());
        CmPacket req = call.compose(MessageType.REQ);
        long patience = pace.fullPatience();
        long interval = patience / FIRST_CONTACT_TRIES + 1;
        long wait = interval;
        if (pace.clock == Pace.Clock.SIMULATED) {
            // With so short a timeout, each retry that a slow peer is allowed only lengthens its queue.
            req.set("maxCmRetries", 2)
                    .set("localResponseTimeout", FIRST_SIMULATED_TIMEOUT)
                    .set("primaryPath.ackTimeout", FIRST_SIMULATED_TIMEOUT);
            wait = Math.min(interval, Timeouts.toNanos(FIRST_SIMULATED_TIMEOUT) / FIRST_CONTACT_TRIES);
        }
        if (learned) {
            req.set("localResponseTimeout", pace.timeoutCode());
        }
        long start = board.wire.now();
        for (long due = 0; due < patience && call.unread.isEmpty(); wait = Math.min(wait * FIRST_BACK_OFF, interval)) {
            board.send(call, req);
            due = Math.min(due + wait, patience);
            board.await(start + due, call::isAnswered);
        }
        awaitAfterMra(call, start);
        if (!call.isAnswered()) {
            throw new RunAbortedException(silence(call, board.wire.now() - start) + board.clues());
        }
        Optional<CmPacket> refusal = call.refusal();
        if (refusal.isPresent() && refusal.get().get("reason") == RejectReason.INVALID_SERVICE_ID.code()) {
            throw new RunAbortedException("nothing listens on " + service + (everAnswered ? " any more" : "")
                    + ": the host sends a " + refusal.get().title());
        }
        if (!learned) {
            pace.startFrom(board.wire.now() - start);
            pace.onAnswer(MessageType.REP, board.wire.now() - start);
        }
        return new Contact(local, service.host(), refusal.map(CmPacket::title), restart);
    }

    private String noClient() {
        String wanted = board.target.service() + " in " + Pace.words(restart);
        return (board.pace.clock == Pace.Clock.SIMULATED
                        ? "no REQ came for " + wanted + ": check that the design is out of reset and keeps connecting"
                        : "no REQ came to UDP port 4791 for " + wanted + "; run the client in a loop")
                + board.clues();
    }

    private String silence(Conversation call, long waited) {
        ServiceAddress service = board.target.service();
        if (!call.unread.isEmpty()) {
            return service + " answers a REQ with " + call.unread.element().message().type + ", but no REP or REJ";
        }
        String advice = board.pace.clock == Pace.Clock.SIMULATED
                ? "the design is out of reset, has this address and answers a REQ"
                : "the host runs RoCEv2 and that UDP port 4791 gets through";
        return everAnswered
                ? service + " has stopped answering"
                : "nothing answers at " + service + " in " + Pace.words(waited) + ": check that " + advice;
    }
}
