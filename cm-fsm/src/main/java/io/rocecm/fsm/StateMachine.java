package io.rocecm.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.frame.Frame;
import io.rocecm.fsm.History.Step;
import java.net.InetAddress;
import java.util.List;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;

/**
 * The CM protocol for one endpoint. Each method is one step: a frame, a call or the time goes in; frames go out to the
 * {@link Host} and events to the {@link Owner}s. After a step, call {@link #expire} at {@link #nextDeadline}; calling
 * it sooner is harmless.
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
    private final Dispatcher dispatcher;

    /** {@code random} gives comm ids and starting PSNs, which on a real network must be unpredictable. */
    public StateMachine(Settings settings, Host host, RandomGenerator random) {
        act = new Actions(settings, host, random);
        teardown = new Teardown(act);
        client = new ClientSide(act, teardown);
        server = new ServerSide(act, teardown);
        interruptions = new Interruptions(act, client, server, teardown);
        dispatcher = new Dispatcher(act, client, server, teardown, interruptions);
    }

    /** Takes a frame that is addressed to us. */
    public void receive(Frame frame, long now) {
        act.now = now;
        dispatcher.receive(frame);
    }

    public void expire(long now) {
        act.now = now;
        for (CmId due = act.timers.takeDue(now); due != null; due = act.timers.takeDue(now)) {
            interruptions.onTimer(due);
        }
        for (CmId next = act.pacer.takeNext(now); next != null; next = act.pacer.takeNext(now)) {
            if (next.state == State.IDLE) {
                client.onTurn(next);
            } else {
                teardown.onTurn(next);
            }
        }
    }

    public OptionalLong nextDeadline() {
        OptionalLong timer = act.timers.nextDeadline();
        OptionalLong turn = act.pacer.nextTurn(act.now);
        return turn.isEmpty() || (timer.isPresent() && timer.getAsLong() - turn.getAsLong() < 0) ? timer : turn;
    }

    /** False if another listener has that service on any of the same addresses. */
    public boolean listen(Service service) {
        return act.tables.add(service);
    }

    /** Stops listening, and ends the requests that are still undecided. */
    public void unlisten(Service service, Ending ending, long now) {
        act.tables.remove(service);
        for (CmId id : List.copyOf(service.undecided)) {
            end(id, ending, now);
        }
    }

    /** The private data must fit {@link RequestData#capacity}. */
    public CmId connect(InetAddress from, ServiceAddress peer, ConnectionOptions options, Owner owner, long now) {
        act.now = now;
        return client.connect(from, peer, options, owner);
    }

    public void accept(CmId id, ConnectionOptions options, long now) {
        act.now = now;
        server.accept(id, options);
    }

    public void reject(CmId id, PrivateData data, long now) {
        act.now = now;
        server.reject(id, data);
    }

    /** Cancels or disconnects, as the state calls for. The owner is told this ending when that is done. */
    public void end(CmId id, Ending ending, long now) {
        act.now = now;
        act.note(id, Step.END);
        interruptions.end(id, RejectReason.CONSUMER_REJECT, ending);
    }

    public void queuePairReady(CmId id, long now) {
        act.now = now;
        interruptions.onQueuePairReady(id);
    }

    /** The queue pair could not be prepared, or has failed since. */
    public void queuePairFailed(CmId id, Ending ending, long now) {
        act.now = now;
        act.note(id, Step.QUEUE_PAIR_FAILED);
        interruptions.end(id, RejectReason.NO_RESOURCES, ending);
    }

    /** A released queue pair can be reserved again. */
    public void queuePairFreed(long now) {
        act.now = now;
        client.onQueuePairFreed();
    }

    public void firstData(CmId id, long now) {
        act.now = now;
        server.onFirstData(id);
    }

    /** Stops all listeners and begins to end every connection. */
    public void endAll(Ending ending, long now) {
        act.tables.removeAllServices();
        for (CmId id : act.tables.all()) {
            if (id.state != State.TIMEWAIT) {
                end(id, ending, now);
            }
        }
    }

    /** After {@link #endAll}: waits for no more DREPs, cuts TIMEWAIT short, and so releases every queue pair. */
    public void forgetAll(long now) {
        act.now = now;
        for (CmId id : act.tables.all()) {
            if (id.state == State.DREQ_SENT) {
                teardown.stopWaiting(id);
            } else {
                act.forget(id);
            }
        }
    }

    /** How many comm ids are in use, those in TIMEWAIT included. */
    public int commIdsInUse() {
        return act.tables.size();
    }

    public Counters counters() {
        return act.counters;
    }
}
