package io.rocecm.transport;

import io.rocecm.api.Connection;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PrivateData;
import io.rocecm.api.Protocol;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.State;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The application's view of an established {@link Attempt}. */
final class RoceConnection implements Connection {
    private static final Ending DISCONNECTED = Ending.of(EndReason.DISCONNECTED, "disconnected");

    private final Attempt attempt;
    private final CmId id;
    private final QueuePair queuePair;
    private final PrivateData privateData;
    private volatile boolean leaving;

    RoceConnection(Attempt attempt, CmId id, QueuePair queuePair, PrivateData privateData) {
        this.attempt = attempt;
        this.id = id;
        this.queuePair = queuePair;
        this.privateData = privateData;
    }

    @Override
    public long number() {
        return attempt.number;
    }

    @Override
    public Protocol protocol() {
        return Protocol.ROCE;
    }

    @Override
    public ServiceAddress local() {
        return id.local();
    }

    @Override
    public ServiceAddress peer() {
        return id.peer();
    }

    @Override
    public QueuePair queuePair() {
        return queuePair;
    }

    @Override
    public PrivateData privateData() {
        return privateData;
    }

    @Override
    public boolean isEstablished() {
        return !leaving && id.state() == State.ESTABLISHED;
    }

    @Override
    public List<HistoryEntry> history() {
        return id.history();
    }

    @Override
    public CompletableFuture<Ending> ended() {
        return attempt.ended.copy();
    }

    @Override
    public CompletableFuture<Ending> disconnect() {
        close();
        return ended();
    }

    @Override
    public void close() {
        leaving = true;
        attempt.endSoon(DISCONNECTED);
    }

    @Override
    public String toString() {
        return "connection " + number() + " from " + local() + " to " + peer() + ", " + id.state();
    }
}
