package io.rocecm.fsm;

import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.QueuePairHandle;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of one connection: plain values, which the transitions change. Outside the state machine it is a handle, whose
 * getters any thread may call.
 */
public final class CmId extends Entry {
    /** Whoever stands for the application. The state machine never reads it. */
    public @Nullable Object owner;

    final ServiceAddress local;
    final ServiceAddress peer;
    final History history;
    volatile State state = State.IDLE;
    long transactionId;
    int peerQpn;

    /** From the peer's REQ or REP until our queue pair stops, from when the peer may use its QPN again. */
    boolean holdsPeerQpn;

    boolean stopped;
    byte serviceLevel;
    byte vlanPriority;

    @Nullable
    QueuePair queuePair;

    /** Dropped when established, to keep idle connections small. */
    @Nullable
    Handshake handshake;

    /** In DREQ_SENT, what the owner will be told. */
    @Nullable
    Ending ending;

    // What our REP said, beyond the queue pair's values.
    PrivateData toPeer = PrivateData.EMPTY;
    byte peerRnrRetryCount;

    /** A server's peer must answer a repeated REP. A client first has to learn whether its own does. */
    boolean answersProbes;
    /** Whether a full device waits for the outcome of this connection's probe. */
    boolean probedInHaste;
    /** Whether it counts against its peer's limit. */
    boolean counted;

    byte maxRetries;
    byte retriesLeft;
    long waitNanos;
    long timewaitNanos;

    /** While a REQ or DREQ waits to be sent or answered. */
    Pacer.@Nullable Turn turn;

    CmId(Role role, ServiceAddress local, ServiceAddress peer, long now) {
        super(role);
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

    /** It stays TIMEWAIT for good, since a {@link Timewait} sits that out in its place. */
    public State state() {
        return state;
    }

    public List<HistoryEntry> history() {
        return history.entries();
    }

    /** From {@link Event.Prepare} on. */
    public QueuePair queuePair() {
        return Objects.requireNonNull(queuePair);
    }

    /** From {@link Event.Prepare} on. */
    public PathAttributes pathAttributes() {
        return Negotiation.pathAttributes(this);
    }

    /** From {@link Event.Prepare} on. Once it is established, only its owner has what the peer sent. */
    public SavedConnection save(PrivateData fromPeer) {
        return SavedConnection.of(this, handshake == null ? fromPeer : handshake.fromPeer);
    }

    @Override
    InetAddress localHost() {
        return local.host();
    }

    @Override
    InetAddress peerHost() {
        return peer.host();
    }

    /** The peer's private data, until the connection is established. */
    public PrivateData fromPeer() {
        return handshake().fromPeer;
    }

    Handshake handshake() {
        return Objects.requireNonNull(handshake);
    }

    QueuePairHandle reserved() {
        return Objects.requireNonNull(reserved);
    }

    Ending ending() {
        return Objects.requireNonNull(ending);
    }
}
