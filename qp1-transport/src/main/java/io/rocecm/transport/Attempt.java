package io.rocecm.transport;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AbstractAttempt;
import io.rocecm.api.internal.QueuePairLease;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.frame.Bth;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.Owner;
import io.rocecm.fsm.QueuePairHandle;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Joins one attempt to the state machine, and finds its route. Confined to the loop. */
final class Attempt extends AbstractAttempt implements Owner {
    private final Engine engine;
    private ConnectionOptions options = ConnectionOptions.defaults();
    /** Null while a client looks for its route. */
    private @Nullable CmId id;

    private @Nullable Route route;
    private @Nullable Ending reserveFault;

    Attempt(Engine engine) {
        super(engine);
        this.engine = engine;
    }

    void connect(ServiceAddress peer, ConnectionOptions chosen) {
        enlist();
        begin(chosen, peer);
        findRoute(options.from().orElse(null), peer.host(), found -> {
            try {
                engine.bind(found.local());
                engine.step((machine, now) -> id = machine.connect(found.local(), peer, options, this, now));
            } catch (IOException e) {
                fail(Ending.of(EndReason.ADDRESS_UNAVAILABLE, Stages.describe(e)));
            }
        });
    }

    void requested(CmId request) {
        enlist();
        id = request;
    }

    void accept(CmId request, ConnectionOptions chosen) {
        if (!isOver()) {
            begin(chosen, request.peer());
            engine.step((machine, now) -> machine.accept(request, options, now));
        }
    }

    private void begin(ConnectionOptions chosen, ServiceAddress peer) {
        options = chosen;
        limitTime(chosen, peer);
    }

    private void findRoute(@Nullable InetAddress from, InetAddress peer, Consumer<Route> then) {
        Stages.await(
                () -> engine.transport.route(from, peer),
                engine.loop,
                found -> {
                    route = found;
                    if (!isOver()) {
                        then.accept(found);
                    }
                },
                failure -> fail(
                        failure instanceof ConnectionException typed
                                ? typed.ending()
                                : Ending.of(EndReason.NO_ROUTE, Stages.describe(failure))));
    }

    @Override
    protected void end(Ending ending) {
        CmId started = id;
        if (started == null) {
            ended(ending);
        } else if (!isOver()) {
            engine.step((machine, now) -> machine.end(started, ending, now));
        }
    }

    @Override
    protected void fail(Ending ending) {
        CmId started = id;
        if (started == null) {
            ended(ending);
        } else if (!isOver()) {
            engine.step((machine, now) -> machine.queuePairFailed(started, ending, now));
        }
    }

    @Override
    protected void firstDataSoon() {
        engine.post((machine, now) -> {
            if (id != null) {
                machine.firstData(id, now);
            }
        });
    }

    @Override
    public Optional<QueuePairHandle> reserveQueuePair() {
        try {
            return reserve(options, Bth.CM_QP + 1, engine::queuePairFreed).map(lease -> new Handle(this, lease));
        } catch (RuntimeException e) {
            Ending fault = deviceFault(Stages.describe(e));
            reserveFault = fault;
            engine.loop.execute(() -> fail(fault));
            return Optional.empty();
        }
    }

    @Override
    public void established(QueuePair queuePair, PrivateData fromPeer) {
        dropAttemptState();
        tellEstablished(new RoceConnection(this, Objects.requireNonNull(id), queuePair, fromPeer));
    }

    @Override
    public void ended(Ending ending) {
        dropAttemptState();
        // The state machine cannot tell a device that has thrown from one that is full.
        tellEnded(reserveFault != null && ending.reason() == EndReason.NO_QUEUE_PAIR ? reserveFault : ending);
    }

    private void dropAttemptState() {
        route = null;
        options = ConnectionOptions.defaults();
    }

    /** A server looks for its route only now, so that a request which is never accepted costs no look-up. */
    private void prepare(QueuePairLease lease, QueuePair queuePair) {
        CmId started = Objects.requireNonNull(id);
        Consumer<Route> program = found -> lease.prepare(
                queuePair,
                found,
                () -> engine.step((machine, now) -> machine.queuePairReady(started, now)),
                failure -> deviceFailed(Stages.describe(failure)));
        if (route == null) {
            findRoute(started.local().host(), started.peer().host(), program);
        } else {
            program.accept(route);
        }
    }

    private static final class Handle implements QueuePairHandle {
        private final QueuePairLease held;
        /** Null once stopped, so that TIMEWAIT keeps neither the attempt nor what the application has hung on it. */
        private @Nullable Attempt attempt;

        Handle(Attempt attempt, QueuePairLease held) {
            this.attempt = attempt;
            this.held = held;
        }

        @Override
        public int qpn() {
            return held.qpn();
        }

        @Override
        public void prepare(QueuePair queuePair) {
            Objects.requireNonNull(attempt).prepare(held, queuePair);
        }

        @Override
        public void stop() {
            attempt = null;
            held.stop();
        }

        @Override
        public void release() {
            held.free();
        }
    }
}
