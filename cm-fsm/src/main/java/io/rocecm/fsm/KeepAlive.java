package io.rocecm.fsm;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.fsm.History.Step;
import java.net.InetAddress;
import java.util.function.Predicate;

/**
 * Finds peers that are dead or have forgotten a connection, with CM messages alone. The probe is a REP, which a peer that
 * still has the connection answers with an RTU. For a server that is only a repeat. From a client it is outside the
 * protocol, so a client first asks a harmless question, and probes only a peer that answers as Linux does.
 */
final class KeepAlive {
    private static final int PROBES = 6;
    private static final long SHORTEST_GAP_NANOS = 500_000_000;
    /** Requests come from outside, and each round visits every connection. */
    private static final long BETWEEN_ROUNDS_NANOS = 1_000_000_000;

    private final Actions act;
    private final Teardown teardown;
    private final Rounds forQueuePair = new Rounds();
    private final Rounds forLimit = new Rounds();

    KeepAlive(Actions act, Teardown teardown) {
        this.act = act;
        this.teardown = teardown;
    }

    private boolean isOn() {
        return !act.settings.keepAlive().isZero();
    }

    /** A client asks while its peer is sure to be there, since a dead one would never tell. */
    void onEstablished(CmId id) {
        if (isOn() && !id.answersProbes) {
            begin(id);
        }
    }

    void onTimer(CmId id) {
        if (id.lastSent == null) {
            begin(id);
        } else if (id.retriesLeft > 0) {
            id.retriesLeft--;
            act.resend(id, id.lastSent);
            act.startTimer(id, gap(id));
        } else if (id.answersProbes) {
            teardown.leaveDeadPeer(id);
        } else {
            act.rest(id);
        }
    }

    private void begin(CmId id) {
        act.timers.stop(id);
        if (act.pacer.admit(id, act.now)) {
            onTurn(id);
        }
    }

    void onTurn(CmId id) {
        act.send(id, id.answersProbes ? Negotiation.reply(id, act.caGuid(id)) : FixedAnswers.question(id));
        id.retriesLeft = PROBES - 1;
        act.startTimer(id, gap(id));
        act.pacer.sent(id, act.now);
    }

    private long gap(CmId id) {
        return id.probedInHaste || !id.answersProbes
                ? SHORTEST_GAP_NANOS
                : Math.max(act.settings.keepAlive().toNanos() / PROBES, SHORTEST_GAP_NANOS);
    }

    /** An RTU has come for an established connection. */
    void onAnswer(CmId id) {
        if (id.lastSent != null && id.answersProbes) {
            act.rest(id);
        } else {
            act.duplicate(MessageType.RTU);
        }
    }

    /** False if we have not asked. */
    boolean onClassPortInfo(Received message) {
        Entry asker = act.tables.byLocalCommId((int) message.transactionId());
        if (!(asker instanceof CmId id)
                || !message.travelledOn(id)
                || id.state != State.ESTABLISHED
                || id.answersProbes
                || id.lastSent == null) {
            return false;
        }
        act.note(id, Step.RECEIVED, MessageType.CLASS_PORT_INFO);
        id.answersProbes = FixedAnswers.isAsLinuxAnswers(message.mad());
        act.rest(id);
        if (id.answersProbes) {
            act.emit(new Event.Changed(id));
        }
        return true;
    }

    /** A request lacks a queue pair that a dead peer may hold, so every peer is probed now, at the shortest gaps. */
    void hurry() {
        if (isOn() && forQueuePair.begin(act.now)) {
            probeInHaste(id -> true);
        }
    }

    /** An address is at its limit. Probing the others would make no room for it, and give them only 3 s to answer. */
    void hurry(InetAddress peer) {
        if (isOn() && forLimit.begin(act.now)) {
            probeInHaste(id -> id.peerHost().equals(peer));
        }
    }

    private void probeInHaste(Predicate<CmId> suspect) {
        for (CmId id : act.tables.connections()) {
            if (id.state == State.ESTABLISHED && id.answersProbes && !id.probedInHaste && suspect.test(id)) {
                act.rest(id);
                id.probedInHaste = true;
                act.hastyProbes++;
                begin(id);
            }
        }
    }

    /** Keeps rounds of hasty probes apart. */
    private static final class Rounds {
        private boolean any;
        private long last;

        /** False if it is too soon. */
        boolean begin(long now) {
            if (any && now - last < BETWEEN_ROUNDS_NANOS) {
                return false;
            }
            any = true;
            last = now;
            return true;
        }
    }
}
