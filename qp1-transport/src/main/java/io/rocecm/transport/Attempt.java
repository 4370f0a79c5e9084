package io.rocecm.transport;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.QueuePairLease;
import io.rocecm.api.internal.Stages;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.Owner;
import io.rocecm.fsm.QueuePairHandle;
import io.rocecm.fsm.StateMachine;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection from the application's call to its end, between the state machine, the device and the application's
 * futures. Confined to the loop, apart from the futures and the methods that say otherwise.
 */
final class Attempt implements Owner {
    private static final Ending CANCELLED = Ending.of(EndReason.CANCELLED, "cancelled");

    final long number;
    final CompletableFuture<Connection> established = new CompletableFuture<>();
    final CompletableFuture<Ending> ended = new CompletableFuture<>();

    private final Engine engine;
    private ConnectionOptions options = ConnectionOptions.defaults();
    /** Null while a client looks for its route. */
    private @Nullable CmId id;

    private @Nullable Route route;
    private @Nullable QueuePairLease lease;
    private Scheduler.@Nullable Timer timeLimit;
    private volatile @Nullable RoceConnection connection;
    private boolean over;

    @SuppressWarnings("FutureReturnValueIgnored") // Only the callback matters.
    Attempt(Engine engine) {
        this.engine = engine;
        number = engine.nextNumber();
        // The application withdraws by failing the future itself, with cancel or orTimeout.
        established.whenComplete((result, failure) -> {
            if (result == null && !(failure instanceof ConnectionException)) {
                endSoon(CANCELLED);
            }
        });
    }

    /** From any thread. */
    Optional<Connection> connection() {
        return Optional.ofNullable(connection);
    }

    void connect(ServiceAddress peer, ConnectionOptions chosen) {
        engine.attempts.add(this);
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
        engine.attempts.add(this);
        id = request;
    }

    void accept(CmId request, ConnectionOptions chosen) {
        if (!over) {
            begin(chosen, request.peer());
            engine.step((machine, now) -> machine.accept(request, options, now));
        }
    }

    private void begin(ConnectionOptions chosen, ServiceAddress peer) {
        options = chosen;
        options.timeout()
                .ifPresent(limit -> timeLimit = engine.loop.schedule(limit, () -> {
                    String time = limit.toMillis() % 1000 == 0 ? limit.toSeconds() + " s" : limit.toMillis() + " ms";
                    end(Ending.of(EndReason.TIMED_OUT, "timed out: no connection with " + peer + " within " + time));
                }));
    }

    private void findRoute(@Nullable InetAddress from, InetAddress peer, Consumer<Route> then) {
        Stages.await(
                () -> engine.transport.route(from, peer),
                engine.loop,
                found -> {
                    route = found;
                    if (!over) {
                        then.accept(found);
                    }
                },
                failure -> fail(
                        failure instanceof ConnectionException typed
                                ? typed.ending()
                                : Ending.of(EndReason.NO_ROUTE, Stages.describe(failure))));
    }

    /** From any thread. */
    void endSoon(Ending ending) {
        engine.loop.execute(() -> end(ending));
    }

    void end(Ending ending) {
        CmId started = id;
        if (started == null) {
            ended(ending);
        } else if (!over) {
            engine.step((machine, now) -> machine.end(started, ending, now));
        }
    }

    private void fail(Ending ending) {
        CmId started = id;
        if (started == null) {
            ended(ending);
        } else if (!over) {
            engine.step((machine, now) -> machine.queuePairFailed(started, ending, now));
        }
    }

    private void deviceFailed(String why) {
        fail(Ending.of(EndReason.QUEUE_PAIR_FAILED, "the queue pair failed: " + why));
    }

    /** From any thread. */
    void firstDataSoon() {
        engine.post((machine, now) -> {
            if (id != null) {
                machine.firstData(id, now);
            }
        });
    }

    /** The endpoint is closing, and can wait no longer for the device. */
    void stopWaiting() {
        if (lease != null) {
            lease.stopWaiting();
        }
    }

    @Override
    public Optional<QueuePairHandle> reserveQueuePair() {
        try {
            return engine.device.reserve(options, new DeviceEvents()).map(Handle::new);
        } catch (RuntimeException e) {
            engine.loop.execute(() -> deviceFailed(Stages.describe(e)));
            return Optional.empty();
        }
    }

    @Override
    public void established(QueuePair queuePair, PrivateData fromPeer) {
        dropAttemptState();
        RoceConnection made = new RoceConnection(this, Objects.requireNonNull(id), queuePair, fromPeer);
        connection = made;
        engine.callBack(() -> established.complete(made));
    }

    @Override
    public void ended(Ending ending) {
        if (over) {
            return;
        }
        over = true;
        dropAttemptState();
        // Once told, the application may reuse the queue pair's memory, so the device must have stopped.
        if (lease == null) {
            tellApplication(ending);
        } else {
            lease.whenStopped(() -> tellApplication(ending));
        }
    }

    private void dropAttemptState() {
        if (timeLimit != null) {
            timeLimit.cancel();
            timeLimit = null;
        }
        route = null;
        options = ConnectionOptions.defaults();
    }

    private void tellApplication(Ending ending) {
        if (connection == null) {
            engine.callBack(() -> established.completeExceptionally(new ConnectionException(ending)));
        }
        engine.callBack(() -> ended.complete(ending));
        engine.forget(this);
    }

    private final class DeviceEvents implements QueuePairPort.Events {
        @Override
        public void firstData() {
            firstDataSoon();
        }

        @Override
        public void failed(String why) {
            engine.loop.execute(() -> deviceFailed(why));
        }
    }

    private final class Handle implements QueuePairHandle {
        private final QueuePairLease held;

        Handle(QueuePairPort.Reservation reservation) {
            held = new QueuePairLease(reservation, engine.loop, () -> engine.post(StateMachine::queuePairFreed));
            lease = held;
        }

        @Override
        public int qpn() {
            return held.qpn();
        }

        /** A server looks for its route only now, so that a request which is never accepted costs no look-up. */
        @Override
        public void prepare(QueuePair queuePair) {
            CmId started = Objects.requireNonNull(id);
            Consumer<Route> program = found -> held.prepare(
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

        @Override
        public void stop() {
            held.stop();
        }

        @Override
        public void release() {
            held.free();
        }
    }
}
