package io.rocecm.transport.endpoint;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.Protocol;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Attempt;
import io.rocecm.api.internal.OnDevice;
import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.frame.Bth;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.State;
import io.rocecm.transport.journal.JournalEntry;
import io.rocecm.transport.journal.JournaledQueuePair;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Joins one connection's record in the state machine to its {@link Attempt}, and finds its route. Once it is established
 * the application sees it as a {@link Connection}, whose methods any thread may call. The rest is confined to the loop.
 */
final class RoceConnection implements Connection, OnDevice, Attempt.Steering {
    final Attempt attempt;
    private final Engine engine;
    private ConnectionOptions options = ConnectionOptions.defaults();
    private PrivateData fromPeer = PrivateData.EMPTY;

    /** Null while a client looks for its route. */
    private @Nullable CmId id;

    private @Nullable Route route;
    private @Nullable Ending reserveFault;

    RoceConnection(Engine engine) {
        this.engine = engine;
        attempt = new Attempt(engine.core, this);
    }

    void connect(ServiceAddress peer, ConnectionOptions chosen) {
        attempt.enlist();
        choose(chosen, peer);
        findRoute(options.from().orElse(null), peer.host(), () -> {
            try {
                engine.bind(route().local());
            } catch (IOException e) {
                fail(Ending.of(EndReason.ADDRESS_UNAVAILABLE, Stages.describe(e)));
                return;
            }
            long now = engine.now();
            own(engine.machine.newClient(route().local(), peer, options, now));
            engine.machine.connect(id(), now);
        });
    }

    void requested(CmId request) {
        attempt.enlist();
        own(request);
    }

    void restore(JournalEntry entry, JournaledQueuePair held) {
        attempt.enlist();
        route = entry.route();
        fromPeer = entry.connection().fromPeer();
        own(engine.machine.restore(entry.connection(), attempt.adopt(held, entry.qpn()), engine.now()));
    }

    void accept(ConnectionOptions chosen) {
        if (!attempt.isOver()) {
            choose(chosen, peer());
            engine.machine.accept(id(), options, engine.now());
        }
    }

    void reject(PrivateData data) {
        engine.machine.reject(id(), data, engine.now());
    }

    private void own(CmId record) {
        id = record;
        record.owner = this;
    }

    private CmId id() {
        return Objects.requireNonNull(id);
    }

    private void choose(ConnectionOptions chosen, ServiceAddress peer) {
        options = chosen;
        attempt.limitTime(chosen, peer);
    }

    private void findRoute(@Nullable InetAddress from, InetAddress peer, Runnable then) {
        Stages.continueWith(() -> engine.transport.route(from, peer), engine.loop, (found, failure) -> {
            if (failure instanceof ConnectionException typed) {
                fail(typed.ending());
            } else if (failure != null) {
                fail(Ending.of(EndReason.NO_ROUTE, Stages.describe(failure)));
            } else if (!attempt.isOver()) {
                route = found;
                then.run();
            }
        });
    }

    @Nullable
    QueuePairHandle reserveQueuePair() {
        try {
            return attempt.reserve(options, Bth.CM_QP + 1);
        } catch (RuntimeException e) {
            Ending fault = Attempt.deviceFault(Stages.describe(e));
            reserveFault = fault;
            engine.loop.execute(() -> fail(fault));
            return null;
        }
    }

    /** A server looks for its route only now, so that a request which is never accepted costs no look-up. */
    void prepareQueuePair() {
        fromPeer = id().fromPeer();
        if (route == null) {
            findRoute(local().host(), peer().host(), this::writeAhead);
        } else {
            writeAhead();
        }
    }

    /** The lease is not preparing yet, so an attempt that ends meanwhile waits for no disk, and never reaches the device. */
    private void writeAhead() {
        JournaledQueuePair journaled = journaled();
        if (journaled != null && !attempt.isOver()) {
            Stages.await(
                    () -> journaled.starting(id().save(fromPeer), route()),
                    engine.loop,
                    written -> program(),
                    this::failToPrepare);
        } else {
            program();
        }
    }

    private void program() {
        attempt.lease().prepare(queuePair(), route(), pathAttributes(), failure -> {
            if (failure == null) {
                engine.machine.queuePairReady(id(), engine.now());
            } else {
                failToPrepare(failure);
            }
        });
    }

    private void failToPrepare(Throwable failure) {
        fail(Attempt.deviceFault(Stages.describe(failure)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The wait for the journal never fails.
    void established(PrivateData data) {
        options = ConnectionOptions.defaults();
        fromPeer = data;
        attempt.establishedUntold(this);
        JournaledQueuePair journaled = journaled();
        if (journaled == null) {
            attempt.tellIfEstablished();
        } else {
            journaled.established(id().save(data)).thenRun(attempt::tellIfEstablished);
        }
    }

    /** Null if the endpoint keeps no journal. */
    private @Nullable JournaledQueuePair journaled() {
        return attempt.lease().reservation() instanceof JournaledQueuePair journaled ? journaled : null;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for it.
    void changed() {
        JournaledQueuePair journaled = journaled();
        if (journaled != null) {
            journaled.established(id().save(fromPeer));
        }
    }

    void ended(Ending ending) {
        options = ConnectionOptions.defaults();
        // The state machine cannot tell a device that has thrown from one that is full.
        attempt.tellEnded(
                reserveFault != null && ending.reason() == EndReason.NO_QUEUE_PAIR
                        ? reserveFault
                        : withBlockage(ending));
    }

    /** A peer cannot answer what never left. */
    private Ending withBlockage(Ending ending) {
        return switch (ending.reason()) {
            case UNREACHABLE ->
                engine.transport.blockage().map(Attempt::deviceFault).orElse(ending);
            case TIMED_OUT ->
                engine.transport
                        .blockage()
                        .map(why -> Ending.of(EndReason.TIMED_OUT, "timed out: " + why))
                        .orElse(ending);
            default -> ending;
        };
    }

    @Override
    public void end(Ending ending) {
        if (id == null) {
            ended(ending);
        } else if (!attempt.isOver()) {
            engine.machine.end(id, ending, engine.now());
        }
    }

    @Override
    public void fail(Ending ending) {
        if (id == null) {
            ended(ending);
        } else if (!attempt.isOver()) {
            engine.machine.queuePairFailed(id, ending, engine.now());
        }
    }

    @Override
    public void firstData() {
        if (id != null) {
            engine.machine.firstData(id, engine.now());
        }
    }

    @Override
    public long number() {
        return attempt.number();
    }

    @Override
    public Protocol protocol() {
        return Protocol.ROCE;
    }

    @Override
    public ServiceAddress local() {
        return id().local();
    }

    @Override
    public ServiceAddress peer() {
        return id().peer();
    }

    @Override
    public QueuePair queuePair() {
        return id().queuePair();
    }

    @Override
    public Route route() {
        return Objects.requireNonNull(route);
    }

    @Override
    public PathAttributes pathAttributes() {
        return id().pathAttributes();
    }

    @Override
    public PrivateData privateData() {
        return fromPeer;
    }

    @Override
    public boolean isEstablished() {
        return !attempt.isLeaving() && id().state() == State.ESTABLISHED;
    }

    @Override
    public List<HistoryEntry> history() {
        return id().history();
    }

    @Override
    public CompletableFuture<Ending> ended() {
        return attempt.ended();
    }

    @Override
    public CompletableFuture<Ending> disconnect() {
        close();
        return ended();
    }

    @Override
    public void close() {
        attempt.disconnect();
    }

    @Override
    public QueuePairPort.Reservation reservation() {
        QueuePairPort.Reservation held = attempt.lease().reservation();
        return held instanceof JournaledQueuePair journaled ? journaled.device() : held;
    }

    @Override
    public void callBack(Runnable callback) {
        attempt.callBack(callback);
    }

    @Override
    public String toString() {
        return "connection " + number() + " from " + local() + " to " + peer() + ", " + id().state();
    }
}
