package io.rocecm.transport;

import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PrivateData;
import io.rocecm.api.Protocol;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AbstractConnection;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.State;
import java.util.List;

/** The application's view of an established {@link Attempt}. */
final class RoceConnection extends AbstractConnection {
    private final CmId id;

    RoceConnection(Attempt attempt, CmId id, QueuePair queuePair, PrivateData privateData) {
        super(attempt, queuePair, privateData);
        this.id = id;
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
    protected boolean isUp() {
        return id.state() == State.ESTABLISHED;
    }

    @Override
    public List<HistoryEntry> history() {
        return id.history();
    }

    @Override
    public String toString() {
        return super.toString() + ", " + id.state();
    }
}
