package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.fsm.History.Step;
import java.net.InetAddress;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * The CM protocol for one endpoint. Each method is one step: a MAD, a call or the time goes in, and {@link Event}s come out.
 * After a step, call {@link #expire} at {@link #nextDeadline}; calling it sooner is harmless.
 *
 * <p>One thread makes all calls. {@code now} is in nanoseconds, on any clock that never runs backwards. A call about a
 * connection that has meanwhile ended does nothing.
 */
public final class StateMachine {
    private final Actions act;
    private final ClientSide client;
    private final ServerSide server;
    private final Teardown teardown;
    private final Interruptions interruptions;
    private final KeepAlive keepAlive;
    private final Dispatcher dispatcher;
    private final Consumer<Event> listener;
    private boolean emitting;
    private boolean serversFirst;

    /** {@code random} gives comm ids and starting PSNs, which on a real network must be unpredictable. */
    public StateMachine(
            Settings settings, Surroundings surroundings, RandomGenerator random, Consumer<Event> listener) {
        this.listener = listener;
        act = new Actions(settings, surroundings, random);
        teardown = new Teardown(act);
        keepAlive = new KeepAlive(act, teardown);
        client = new ClientSide(act, teardown, keepAlive);
        server = new ServerSide(act, teardown, keepAlive);
        interruptions = new Interruptions(act, client, server, teardown, keepAlive);
        dispatcher = new Dispatcher(act, client, server, teardown, interruptions, keepAlive);
    }

    /** Takes a MAD that is addressed to us. */
    public void receive(Received message, long now) {
        act.now = now;
        dispatcher.receive(message);
        finishStep();
    }

    public void expire(long now) {
        act.now = now;
        for (Entry due = act.timers.takeDue(now); due != null; due = act.timers.takeDue(now)) {
            if (due instanceof CmId id) {
                interruptions.onTimer(id);
            } else {
                act.forget(due);
            }
        }
        for (CmId next = act.pacer.takeNext(now); next != null; next = act.pacer.takeNext(now)) {
            switch (next.state) {
                case IDLE -> client.onTurn(next);
                case ESTABLISHED -> keepAlive.onTurn(next);
                default -> teardown.onTurn(next);
            }
        }
        finishStep();
    }

    public OptionalLong nextDeadline() {
        OptionalLong timer = act.timers.nextDeadline();
        OptionalLong turn = act.pacer.nextTurn();
        return turn.isEmpty() || (timer.isPresent() && timer.getAsLong() - turn.getAsLong() < 0) ? timer : turn;
    }

    /** False if another listener has that service on any of the same addresses. */
    public boolean listen(Service service) {
        return act.services.add(service);
    }

    /** Stops listening, and ends the requests that are still undecided. */
    public void unlisten(Service service, Ending ending, long now) {
        act.services.remove(service);
        endEach(List.copyOf(service.undecided), ending, now);
    }

    /** Makes the record of a connection that we will open, without a step. The private data must fit {@link RequestData#capacity}. */
    public CmId newClient(InetAddress from, ServiceAddress peer, ConnectionOptions options, long now) {
        act.now = now;
        return client.create(from, peer, options);
    }

    public void connect(CmId id, long now) {
        act.now = now;
        act.tables.add(id);
        client.begin(id);
        finishStep();
    }

    /** Makes the record of an earlier process's connection, established, without a step. Before any other connection. */
    public CmId restore(SavedConnection saved, QueuePairHandle queuePair, long now) {
        act.now = now;
        CmId id = saved.toRecord(now);
        id.reserved = queuePair;
        id.timewaitNanos = act.timing.timewait(saved.queuePair().ackTimeoutExponent());
        act.tables.addRestored(id, saved.peerGuid(), saved.remoteCommId());
        if (id.role == CmId.Role.SERVER) {
            act.quotas.count(id);
        }
        act.note(id, Step.ADOPTED);
        act.rest(id);
        return id;
    }

    public void accept(CmId id, ConnectionOptions options, long now) {
        act.now = now;
        server.accept(id, options);
        finishStep();
    }

    public void reject(CmId id, PrivateData data, long now) {
        act.now = now;
        server.reject(id, data);
        finishStep();
    }

    /** Cancels or disconnects, as the state calls for. {@link Event.Ended} has this ending when that is done. */
    public void end(CmId id, Ending ending, long now) {
        act.now = now;
        end(id, ending);
        finishStep();
    }

    public void queuePairReady(CmId id, long now) {
        act.now = now;
        interruptions.onQueuePairReady(id);
        finishStep();
    }

    /** The queue pair could not be prepared, or has failed since. */
    public void queuePairFailed(CmId id, Ending ending, long now) {
        act.now = now;
        act.note(id, Step.QUEUE_PAIR_FAILED);
        interruptions.end(id, RejectReason.NO_RESOURCES, ending);
        finishStep();
    }

    /** A released queue pair can be reserved again. */
    public void queuePairFreed(long now) {
        act.now = now;
        act.returningQueuePairs = Math.max(act.returningQueuePairs - 1, 0);
        // The two sides take turns at having the first choice.
        serversFirst = !serversFirst;
        if (!(serversFirst && server.onQueuePairFreed()) && !client.onQueuePairFreed()) {
            server.onQueuePairFreed();
        }
        finishStep();
    }

    public void firstData(CmId id, long now) {
        act.now = now;
        server.onFirstData(id);
        finishStep();
    }

    /** Stops all listeners and begins to end every connection. */
    public void endAll(Ending ending, long now) {
        act.services.clear();
        endEach(act.tables.connections(), ending, now);
    }

    /** As {@link #endAll}, but the established connections go on until {@link #forgetAll}, which leaves them to a later process. */
    public void endHandshakes(Ending ending, long now) {
        act.services.clear();
        endEach(
                act.tables.connections().stream()
                        .filter(id -> id.state != State.ESTABLISHED)
                        .toList(),
                ending,
                now);
    }

    /** After {@link #endAll}: waits for no more DREPs. The DREQs that are queued still leave at a pace. */
    public void stopWaitingForPeers(long now) {
        act.now = now;
        act.tables.connections().forEach(teardown::stopWaiting);
        finishStep();
    }

    /** After {@link #endAll}: sends the last DREQs, cuts TIMEWAIT short, and so releases every queue pair. */
    public void forgetAll(long now) {
        act.now = now;
        act.tables.connections().forEach(teardown::giveUp);
        act.tables.all().forEach(act::forget);
        finishStep();
    }

    /** How many comm ids are in use, those in TIMEWAIT included. */
    public int commIdsInUse() {
        return act.tables.size();
    }

    /** As {@link CmId#state}, but CLOSED once its TIMEWAIT is over. */
    public State stateOf(CmId id) {
        return act.tables.byLocalCommId(id.localCommId) == null ? State.CLOSED : id.state;
    }

    public Counters counters() {
        return act.counters;
    }

    private void endEach(List<CmId> ids, Ending ending, long now) {
        act.now = now;
        ids.forEach(id -> end(id, ending));
        finishStep();
    }

    private void end(CmId id, Ending ending) {
        act.note(id, Step.END);
        interruptions.end(id, RejectReason.CONSUMER_REJECT, ending);
    }

    /** A step that the listener takes adds its events behind those that are still to come. */
    private void finishStep() {
        for (InetAddress peer = act.relievedPeers.poll(); peer != null; peer = act.relievedPeers.poll()) {
            client.onPeerRelieved(peer);
        }
        server.refuseThoseWaitingInVain();
        if (emitting) {
            return;
        }
        emitting = true;
        try {
            for (Event event = act.events.poll(); event != null; event = act.events.poll()) {
                listener.accept(event);
            }
        } finally {
            emitting = false;
        }
    }
}
