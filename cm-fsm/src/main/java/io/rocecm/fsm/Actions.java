package io.rocecm.fsm;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.internal.MadBuffer;
import io.rocecm.codec.internal.Psn;
import io.rocecm.fsm.History.Step;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The verbs that transitions are written in, and the tables that they act on. */
final class Actions {
    final Settings settings;
    final Surroundings surroundings;
    final RandomGenerator random;
    final Timing timing;
    final Tables tables;
    final Services services = new Services();
    final Timers timers = new Timers();
    final Counters counters = new Counters();
    final Pacer pacer;
    final Quotas quotas;
    final QueuePairQueue waitingForQueuePair = new QueuePairQueue();
    final QueuePairQueue acceptedWithoutQueuePair = new QueuePairQueue();
    final StaleQpns stale = new StaleQpns(this);
    final Queue<Event> events = new ArrayDeque<>();

    /** Peers that had all the unanswered REQs that they may have, until this step took one away. */
    final Queue<InetAddress> relievedPeers = new ArrayDeque<>();

    /** Queue pairs that no connection has any more, and that are not yet free. */
    int returningQueuePairs;
    /** Probes whose outcome a full device waits for. */
    int hastyProbes;

    /** The time of the step in progress. */
    long now;

    Actions(Settings settings, Surroundings surroundings, RandomGenerator random) {
        this.settings = settings;
        this.surroundings = surroundings;
        this.random = random;
        timing = new Timing(settings);
        tables = new Tables(random, settings.hashSecret());
        pacer = new Pacer(settings.maxInFlight());
        quotas = new Quotas(settings);
    }

    void emit(Event event) {
        events.add(event);
    }

    void note(CmId id, Step step) {
        note(id, step, MessageType.UNKNOWN);
    }

    /** TIMEWAIT keeps no history. */
    void note(Entry entry, Step step, MessageType type) {
        if (entry instanceof CmId id) {
            id.history.add(now, step, type, id.state);
        }
    }

    void drop(DropReason reason) {
        counters.dropped(reason);
    }

    void duplicate(MessageType type) {
        counters.count(Counters.Fate.DUPLICATE, type);
    }

    int randomPsn() {
        return random.nextInt(Psn.COUNT);
    }

    long caGuid(CmId id) {
        return surroundings.caGuid(id.localHost());
    }

    void enter(CmId id, State state) {
        stopAwaitingAnswer(id);
        id.state = state;
        id.history.ledTo(state);
    }

    void enter(CmId id, State state, long timerNanos) {
        enter(id, state);
        startTimer(id, timerNanos);
    }

    private void stopAwaitingAnswer(CmId id) {
        pacer.remove(id, now);
        if (id.state == State.STALE_WAIT && id.reserved != null) {
            stale.leave(id);
        }
        if (id.probedInHaste) {
            id.probedInHaste = false;
            hastyProbes--;
        }
        if (id.charge == Quotas.Charge.UNANSWERED) {
            if (!quotas.mayAskAgain(id.peerHost())) {
                relievedPeers.add(id.peerHost());
            }
            quotas.discharge(id);
        }
    }

    void startTimer(Entry entry, long nanos) {
        timers.start(entry, now, nanos);
    }

    /** Sends a message that belongs to no connection of ours. */
    void transmit(MadBuffer mad) {
        counters.count(Counters.Fate.SENT, mad.type());
        emit(new Event.Send(mad));
    }

    void send(CmId id, MadBuffer mad) {
        id.lastSent = mad;
        note(id, Step.SENT, mad.type());
        transmit(mad);
    }

    /** Sends a message that needs an answer, with a fresh retry budget. */
    void sendAndWait(CmId id, MadBuffer mad, State next) {
        send(id, mad);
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

    void resend(Entry entry, MadBuffer mad) {
        note(entry, Step.RESENT, mad.type());
        counters.count(Counters.Fate.RETRANSMITTED, mad.type());
        transmit(mad);
    }

    /** The peer asks again, so it has missed our MRA or REJ, if that is what we last sent. */
    void repeatMraOrRej(Entry entry) {
        if (isMraOrRej(entry.lastSent)) {
            resend(entry, Objects.requireNonNull(entry.lastSent));
        }
    }

    static boolean isMraOrRej(@Nullable MadBuffer mad) {
        return mad != null && (mad.type() == MessageType.MRA || mad.type() == MessageType.REJ);
    }

    /** Asks the peer for more time, and limits how much of it we take. */
    void sendMra(CmId id, Subject subject, State next) {
        send(
                id,
                id.draft(MessageType.MRA, id.transactionId)
                        .set(Mra.LOCAL_COMM_ID, id.localCommId)
                        .set(Mra.REMOTE_COMM_ID, id.remoteCommId)
                        .set(Mra.SUBJECT, subject.code())
                        .set(Mra.SERVICE_TIMEOUT, Timing.SERVICE_TIMEOUT));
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
        send(
                id,
                refusal.writeTo(id.draft(MessageType.REJ, id.transactionId), id.localCommId, id.remoteCommId, subject));
    }

    /** Refuses a REQ or a REP without keeping anything. */
    void replyRej(Received to, Refusal refusal, int localCommId, int remoteCommId, Subject subject) {
        counters.refused(refusal.reason());
        transmit(refusal.writeTo(to.draftAnswer(MessageType.REJ), localCommId, remoteCommId, subject));
    }

    /** False if the device has none free. */
    boolean reserveQueuePair(CmId id) {
        id.reserved = surroundings.reserveQueuePair(id);
        id.stopped = false;
        return id.reserved != null;
    }

    void prepareQueuePair(CmId id) {
        emit(new Event.Prepare(id));
    }

    void establish(CmId id) {
        PrivateData fromPeer = id.handshake().fromPeer;
        id.handshake = null;
        quotas.discharge(id);
        rest(id);
        emit(new Event.Established(id, fromPeer));
    }

    /** An established connection waits for nothing but its next probe. */
    void rest(CmId id) {
        id.lastSent = null;
        enter(id, State.ESTABLISHED);
        if (settings.keepAlive().isZero()) {
            timers.stop(id);
        } else {
            startTimer(id, settings.keepAlive().toNanos());
        }
    }

    void stopQueuePair(CmId id) {
        tables.removePeerQpn(id);
        if (id.reserved != null && !id.stopped) {
            id.stopped = true;
            emit(new Event.Stop(id.reserved));
        }
    }

    /** Ends the connection, but holds its ids and its QPN while old packets may still arrive. */
    void timewait(CmId id, Ending ending) {
        timewait(id);
        tellOwner(id, ending);
    }

    /** For a request that no application has seen. */
    void timewait(CmId id) {
        if (id.reserved == null && !quotas.chargeRefusal(id)) {
            close(id);
        } else {
            retire(id);
            enter(id, State.TIMEWAIT);
        }
    }

    /** Leaves the comm ids and the queue pair to sit out TIMEWAIT on their own. */
    private Timewait retire(CmId id) {
        stopQueuePair(id);
        stopAwaitingAnswer(id);
        timers.stop(id);
        returningQueuePairs += id.reserved == null ? 0 : 1;
        Timewait kept = new Timewait(id);
        tables.handOver(id, kept);
        startTimer(kept, id.timewaitNanos);
        return kept;
    }

    /** The attempt goes on under a new comm id, so that no answer about the old queue pair is taken for one about the next. */
    void giveUpQueuePair(CmId id) {
        Timewait kept = retire(id);
        id.queuePair = null;
        tables.add(id);
        if (id.knowsPeer) {
            tables.removePeerCommId(kept);
            tables.addPeerCommId(id, id.peerGuid, id.remoteCommId);
            tables.addPeerQpn(id, id.peerQpn);
            quotas.chargeHalfOpen(id);
        }
    }

    /** A peer remembers the comm id of a REQ that it has refused. Ours stays taken, in case that REQ is answered after all. */
    void renewCommId(CmId id) {
        QueuePairHandle held = id.reserved;
        id.reserved = null;
        giveUpQueuePair(id);
        id.reserved = held;
    }

    /** Ends a connection for which no packet can be on its way. */
    void close(CmId id, Ending ending) {
        close(id);
        tellOwner(id, ending);
    }

    private void close(CmId id) {
        tables.removePeerQpn(id);
        enter(id, State.CLOSED);
        returningQueuePairs += id.reserved == null ? 0 : 1;
        forget(id);
    }

    void forget(Entry entry) {
        timers.stop(entry);
        tables.remove(entry);
        quotas.discharge(entry);
        entry.lastSent = null;
        if (entry.reserved != null) {
            emit(new Event.Release(entry.reserved));
            entry.reserved = null;
        }
    }

    /** For a connection that goes on in a later process. Nobody is told, and its queue pair stays as it is. */
    void abandon(CmId id) {
        id.reserved = null;
        close(id);
    }

    private void tellOwner(CmId id, Ending ending) {
        quotas.uncount(id);
        acceptedWithoutQueuePair.remove(id);
        if (id.handshake != null) {
            id.handshake.decide(id);
            id.handshake = null;
        }
        emit(new Event.Ended(id, ending));
    }
}
