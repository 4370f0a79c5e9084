package io.rocecm.iwarp.tcp;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Attempt;
import io.rocecm.api.internal.QueuePairLease;
import io.rocecm.api.internal.Stages;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.fsm.Depths;
import io.rocecm.iwarp.fsm.MpaState;
import io.rocecm.iwarp.fsm.Owner;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Joins one connection's state machine to the application and the device. Confined to the loop. */
final class TcpAttempt implements Attempt.Steering, Owner {
    private static final Ending NO_QUEUE_PAIR =
            Ending.of(EndReason.NO_QUEUE_PAIR, "no queue pair is free: the device has them all in use");

    final Attempt attempt;
    private final TcpEngine engine;
    private int trafficClass;
    /** Null only until a client has its queue pair. */
    private @Nullable TcpWire wire;

    private @Nullable TcpListener undecidedAt;
    private @Nullable QueuePairLease held;
    private @Nullable QueuePair queuePair;
    private @Nullable TcpConnection made;

    TcpAttempt(TcpEngine engine) {
        attempt = new Attempt(engine.core, this);
        this.engine = engine;
    }

    TcpWire wire() {
        return Objects.requireNonNull(wire);
    }

    void connect(ServiceAddress peer, ConnectionOptions options) {
        attempt.enlist();
        if (begin(options, peer)) {
            wire = TcpWire.outgoing(engine, this, peer, options);
            engine.running.add(this);
        }
    }

    void adopt(TcpWire requesting, TcpListener listener) {
        attempt.enlist();
        engine.running.add(this);
        wire = requesting;
        undecidedAt = listener;
        requesting.machine().handOver(this);
    }

    void accept(ConnectionOptions options) {
        if (wire().machine().state() == MpaState.REQUEST_RECEIVED && begin(options, wire().peer)) {
            wire().setTrafficClass(trafficClass);
            wire().machine().accept(options);
        }
        leaveBacklog();
    }

    void reject(PrivateData data) {
        wire().machine().reject(data);
        leaveBacklog();
    }

    private void leaveBacklog() {
        if (undecidedAt != null) {
            undecidedAt.decided(this);
            undecidedAt = null;
        }
    }

    /** Says whether there is a queue pair to go on with. */
    private boolean begin(ConnectionOptions options, ServiceAddress peer) {
        trafficClass = options.trafficClass();
        attempt.limitTime(options, peer);
        try {
            held = attempt.reserve(options, 0);
        } catch (RuntimeException e) {
            deviceThrew(e);
            return false;
        }
        if (held == null) {
            fail(NO_QUEUE_PAIR);
        }
        return held != null;
    }

    @Override
    public void end(Ending ending) {
        if (wire == null) {
            ended(ending);
        } else {
            wire.machine().end(ending);
        }
    }

    @Override
    public void fail(Ending ending) {
        if (wire == null) {
            ended(ending);
        } else if (!attempt.isOver()) {
            wire.machine().queuePairFailed(ending);
        }
    }

    @Override
    public void prepareQueuePair(Depths depths) {
        QueuePairLease lease = Objects.requireNonNull(held);
        queuePair = new QueuePair(lease.qpn(), 0, 0, 0, 0, depths.ord(), depths.ird(), 0, 0, 0, trafficClass);
        // The state machine is in the middle of a step.
        lease.prepare(
                queuePair,
                wire().route(),
                PathAttributes.defaults(),
                failure -> engine.loop.execute(
                        failure == null ? wire().machine()::queuePairReady : () -> deviceThrew(failure)));
    }

    @Override
    public void drainQueuePair() {
        Objects.requireNonNull(held).drain(wire().machine()::queuePairDrained, this::deviceThrew);
    }

    private void deviceThrew(Throwable failure) {
        fail(Attempt.deviceFault(Stages.describe(failure)));
    }

    @Override
    public void stopQueuePair() {
        if (held != null) {
            held.stop();
        }
    }

    @Override
    public void established(Negotiation agreed, PrivateData fromPeer) {
        made = new TcpConnection(engine, this, Objects.requireNonNull(queuePair), agreed, fromPeer);
        attempt.tellEstablished(made);
    }

    @Override
    public void received(Segment segment) {
        Objects.requireNonNull(made).received(segment);
    }

    @Override
    public void terminatedBy(Terminate fromPeer) {
        if (made != null) {
            made.terminatedBy(fromPeer);
        }
    }

    /** TCP keeps old segments away from a new connection, so the queue pair needs no TIMEWAIT. */
    @Override
    public void ended(Ending ending) {
        if (attempt.isOver()) {
            return;
        }
        engine.running.remove(this);
        engine.counters.ended(ending);
        if (made != null) {
            made.failUnsent(ending);
        }
        if (held != null) {
            held.free();
        }
        attempt.tellEnded(ending);
        leaveBacklog();
    }
}
