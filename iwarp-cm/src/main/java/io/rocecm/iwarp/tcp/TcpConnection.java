package io.rocecm.iwarp.tcp;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PrivateData;
import io.rocecm.api.Protocol;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Attempt;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.OnDevice;
import io.rocecm.api.internal.Stages;
import io.rocecm.iwarp.IwarpConnection;
import io.rocecm.iwarp.SegmentHandler;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import io.rocecm.iwarp.fsm.MpaState;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The application's view of an established {@link TcpAttempt}, with its segments in both directions. */
final class TcpConnection implements IwarpConnection, OnDevice {
    private static final Ending ABORTED = Ending.of(EndReason.ABORTED, "aborted: our application reset the connection");

    private final TcpEngine engine;
    private final Attempt attempt;
    private final TcpWire wire;
    private final QueuePair queuePair;
    private final PrivateData fromPeer;
    private final Negotiation negotiation;
    private final MessageOutbox outbox;
    private final SegmentInbox inbox = new SegmentInbox();
    private volatile @Nullable Terminate peerTerminate;
    private boolean delivering;

    TcpConnection(
            TcpEngine engine, TcpAttempt owner, QueuePair queuePair, Negotiation negotiation, PrivateData fromPeer) {
        this.queuePair = queuePair;
        this.fromPeer = fromPeer;
        this.engine = engine;
        this.negotiation = negotiation;
        attempt = owner.attempt;
        wire = owner.wire();
        outbox = new MessageOutbox(engine, attempt, wire, this::deliverSoon);
    }

    @Override
    public Protocol protocol() {
        return Protocol.IWARP;
    }

    @Override
    public ServiceAddress local() {
        return wire.local();
    }

    @Override
    public ServiceAddress peer() {
        return wire.peer;
    }

    @Override
    public long number() {
        return attempt.number();
    }

    @Override
    public QueuePair queuePair() {
        return queuePair;
    }

    @Override
    public Route route() {
        return wire.route();
    }

    @Override
    public PrivateData privateData() {
        return fromPeer;
    }

    @Override
    public boolean isEstablished() {
        return !attempt.isLeaving() && wire.machine().state() == MpaState.ESTABLISHED;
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
        return attempt.lease().reservation();
    }

    @Override
    public void callBack(Runnable callback) {
        attempt.callBack(callback);
    }

    @Override
    public List<HistoryEntry> history() {
        return wire.history.entries();
    }

    @Override
    public Negotiation negotiation() {
        return negotiation;
    }

    @Override
    public Optional<Terminate> peerTerminate() {
        return Optional.ofNullable(peerTerminate);
    }

    void terminatedBy(Terminate fromPeer) {
        peerTerminate = fromPeer;
    }

    @Override
    public CompletableFuture<Ending> abort() {
        attempt.leave(() -> wire.machine().abort(ABORTED));
        return ended();
    }

    @Override
    public CompletableFuture<Ending> terminate(Terminate why) {
        Ending terminated = Ending.of(EndReason.TERMINATED, "our application sent a Terminate: " + why);
        attempt.leave(() -> wire.machine().terminate(why, terminated));
        return ended();
    }

    @Override
    public CompletableFuture<Void> send(Segment message) {
        if (message.is(RdmapOpcode.TERMINATE)) {
            throw new IllegalArgumentException("a Terminate ends the connection: call terminate");
        }
        return outbox.send(message);
    }

    void failUnsent(Ending over) {
        outbox.failAll(over);
        deliverSoon();
    }

    void received(Segment segment) {
        if (engine.segmentHandler == null) {
            engine.counters.unhandled.incrementAndGet();
        } else {
            inbox.add(segment);
            deliverSoon();
        }
    }

    private void deliverSoon() {
        SegmentHandler handler = engine.segmentHandler;
        if (handler != null && !delivering) {
            delivering = true;
            wire.setApplicationReading(false);
            engine.loop.execute(() -> deliver(handler));
        }
    }

    /** One batch at a time, so that segments keep their order on any executor. */
    private void deliver(SegmentHandler handler) {
        List<Segment> batch = inbox.nextBatch(outbox.hasRoomForAResponse());
        outbox.setAnswering(!batch.isEmpty() && batch.get(batch.size() - 1).is(RdmapOpcode.READ_REQUEST));
        if (batch.isEmpty()) {
            delivering = false;
            wire.setApplicationReading(!inbox.isFull());
            return;
        }
        callBack(() -> {
            try {
                for (Segment segment : batch) {
                    handler.onSegment(this, segment);
                }
                engine.loop.execute(() -> deliver(handler));
            } catch (Throwable fault) {
                Callbacks.report("the segment handler of " + this + " failed", fault);
                Ending failed =
                        Ending.of(EndReason.TERMINATED, "our segment handler failed: " + Stages.describe(fault));
                attempt.leave(
                        () -> wire.machine().terminate(Terminate.of(TerminateCause.RDMAP_LOCAL_CATASTROPHIC), failed));
            }
        });
    }

    @Override
    public String toString() {
        return "connection " + number() + " from " + local() + " to " + peer() + ", "
                + wire.machine().state();
    }
}
