package io.rocecm.fsm;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.Subject;
import io.rocecm.fsm.History.Step;
import java.util.Objects;
import java.util.random.RandomGenerator;

/** The verbs that transitions are written in, and the tables that they act on. */
final class Actions {
    final Settings settings;
    final Host host;
    final RandomGenerator random;
    final Timing timing;
    final Tables tables;
    final Timers timers = new Timers();
    final Counters counters = new Counters();
    final Outbox outbox;
    final Pacer pacer;
    final Quotas quotas;

    /** The time of the step in progress. */
    long now;

    Actions(Settings settings, Host host, RandomGenerator random) {
        this.settings = settings;
        this.host = host;
        this.random = random;
        timing = new Timing(settings);
        tables = new Tables(random);
        pacer = new Pacer(settings.maxInFlight());
        quotas = new Quotas(settings.maxHalfOpenPerAddress());
        outbox = new Outbox(host, counters, settings.sourcePort());
    }

    void note(CmId id, Step step) {
        note(id, step, MessageType.UNKNOWN);
    }

    void note(CmId id, Step step, MessageType type) {
        id.history.add(now, step, type, id.state);
    }

    void drop(DropReason reason) {
        counters.dropped(reason);
    }

    void duplicate(MessageType type) {
        counters.count(Counters.Event.DUPLICATE, type);
    }

    int randomPsn() {
        return random.nextInt(1 << 24);
    }

    long caGuid(CmId id) {
        return host.caGuid(id.local.host());
    }

    void enter(CmId id, State state) {
        pacer.remove(id);
        id.state = state;
        id.history.ledTo(state);
    }

    void enter(CmId id, State state, long timerNanos) {
        enter(id, state);
        startTimer(id, timerNanos);
    }

    void startTimer(CmId id, long nanos) {
        timers.start(id, now, nanos);
    }

    void send(CmId id, CmMessage message) {
        send(id, id.transactionId, message);
    }

    void send(CmId id, long transactionId, CmMessage message) {
        id.lastSent = Mad.of(transactionId, message);
        note(id, Step.SENT, message.type());
        outbox.send(id, id.lastSent);
    }

    /** Sends a message that needs an answer, with a fresh retry budget. */
    void sendAndWait(CmId id, CmMessage message, State next) {
        send(id, message);
        id.retriesLeft = id.maxRetries;
        enter(id, next, id.waitNanos);
    }

    /** Sends the last message again and restarts the timer. False if the budget is spent. */
    boolean retry(CmId id) {
        if (id.retriesLeft == 0) {
            return false;
        }
        id.retriesLeft--;
        resend(id, Objects.requireNonNull(id.lastSent));
        startTimer(id, id.waitNanos);
        return true;
    }

    void resend(CmId id, Mad mad) {
        MessageType type = mad.message().type();
        note(id, Step.RESENT, type);
        counters.count(Counters.Event.RETRANSMITTED, type);
        outbox.send(id, mad);
    }

    /** The peer asks again, so it has missed our MRA or REJ, if that is what we last sent. */
    void repeatMraOrRej(CmId id) {
        if (id.lastSent != null && isMraOrRej(id.lastSent)) {
            resend(id, id.lastSent);
        }
    }

    private static boolean isMraOrRej(Mad mad) {
        return mad.message() instanceof Mra || mad.message() instanceof Rej;
    }

    /** Asks the peer for more time, and limits how much of it we take. */
    void sendMra(CmId id, Subject subject, State next) {
        send(
                id,
                Mra.builder()
                        .localCommId(id.localCommId)
                        .remoteCommId(id.remoteCommId())
                        .subject(subject)
                        .serviceTimeout(Timing.SERVICE_TIMEOUT)
                        .build());
        enter(id, next, settings.decisionTimeout().toNanos());
    }

    void refuse(CmId id, Refusal refusal, EndReason endReason) {
        sendRej(id, refusal);
        timewait(id, refusal.toEnding(endReason, id.peer));
    }

    void sendRej(CmId id, Refusal refusal) {
        Subject subject = switch (id.state) {
            case REQ_RCVD, MRA_REQ_SENT -> Subject.REQ;
            case REP_RCVD, MRA_REP_SENT -> Subject.REP;
            default -> Subject.OTHER;
        };
        counters.refused(refusal.reason());
        send(id, refusal.toRej(id.localCommId, id.remoteCommId(), subject));
    }

    /** Refuses a REQ or a REP without keeping anything. */
    void replyRej(Received to, Refusal refusal, int localCommId, int remoteCommId, Subject subject) {
        counters.refused(refusal.reason());
        outbox.reply(to, refusal.toRej(localCommId, remoteCommId, subject));
    }

    void establish(CmId id) {
        PrivateData fromPeer = id.handshake().fromPeer;
        id.handshake = null;
        id.lastSent = null;
        timers.stop(id);
        quotas.discharge(id);
        enter(id, State.ESTABLISHED);
        id.owner.established(id.queuePair(), fromPeer);
    }

    void stopQueuePair(CmId id) {
        tables.removePeerQpn(id);
        if (id.reserved != null) {
            id.reserved.stop();
        }
    }

    /** Ends the connection, but holds its ids and its QPN while old packets may still arrive. */
    void timewait(CmId id, Ending ending) {
        stopQueuePair(id);
        // Nothing else is sent again from here on, and a busy endpoint has many connections in this state.
        if (id.lastSent != null && !isMraOrRej(id.lastSent)) {
            id.lastSent = null;
        }
        if (id.reserved == null && !quotas.chargeRefusal(id)) {
            forget(id);
        } else {
            enter(id, State.TIMEWAIT, id.timewaitNanos);
        }
        tellOwner(id, ending);
    }

    /** Ends a connection for which no packet can be on its way. */
    void close(CmId id, Ending ending) {
        forget(id);
        tellOwner(id, ending);
    }

    void forget(CmId id) {
        timers.stop(id);
        tables.remove(id);
        quotas.discharge(id);
        enter(id, State.CLOSED);
        id.lastSent = null;
        if (id.reserved != null) {
            id.reserved.release();
            id.reserved = null;
        }
    }

    private static void tellOwner(CmId id, Ending ending) {
        if (id.handshake != null) {
            id.handshake.decide(id);
            id.handshake = null;
        }
        Owner owner = id.owner;
        id.owner = Owner.NOBODY;
        owner.ended(ending);
    }
}
