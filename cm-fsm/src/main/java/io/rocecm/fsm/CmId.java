package io.rocecm.fsm;

import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Mad;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One end of one connection. Outside the state machine it is a handle, whose public methods any thread may call. */
public final class CmId {
    /** Who opened the connection. */
    enum Role {
        CLIENT,
        SERVER
    }

    final Role role;
    final ServiceAddress local;
    final ServiceAddress peer;
    final History history;

    volatile State state = State.IDLE;
    Owner owner = Owner.NOBODY;
    int localCommId;
    long transactionId;
    int trafficClass;
    int flowLabel;

    /** Null until the peer's REQ or REP has arrived. */
    Tables.@Nullable PeerKey peerCommId;
    /** Null also once our queue pair has stopped, from when the peer may use its QPN again. */
    Tables.@Nullable PeerKey peerQpn;

    @Nullable
    QueuePairHandle reserved;

    @Nullable
    QueuePair queuePair;
    /** Dropped when established, to keep idle connections small. */
    @Nullable
    Handshake handshake;
    /** In DREQ_SENT, what the owner will be told. */
    @Nullable
    Ending ending;

    /** What a timer or a duplicate may make us send again. */
    @Nullable
    Mad lastSent;

    int maxRetries;
    int retriesLeft;
    long waitNanos;
    long timewaitNanos;

    Quotas.Charge charge = Quotas.Charge.NONE;
    /** Whether the {@link Pacer} holds it, in flight since {@code sentAt} or waiting. */
    boolean paced;

    long sentAt;

    long deadline;
    /** Null while no timer runs. */
    Timers.@Nullable Queue timerQueue;

    @Nullable
    CmId earlierTimer;

    @Nullable
    CmId laterTimer;

    CmId(Role role, ServiceAddress local, ServiceAddress peer, long now) {
        this.role = role;
        this.local = local;
        this.peer = peer;
        history = new History(now);
    }

    public ServiceAddress local() {
        return local;
    }

    public ServiceAddress peer() {
        return peer;
    }

    public State state() {
        return state;
    }

    public List<HistoryEntry> history() {
        return history.entries();
    }

    int remoteCommId() {
        return peerCommId == null ? 0 : peerCommId.number();
    }

    Handshake handshake() {
        return Objects.requireNonNull(handshake);
    }

    QueuePairHandle reserved() {
        return Objects.requireNonNull(reserved);
    }

    QueuePair queuePair() {
        return Objects.requireNonNull(queuePair);
    }

    Ending ending() {
        return Objects.requireNonNull(ending);
    }
}
