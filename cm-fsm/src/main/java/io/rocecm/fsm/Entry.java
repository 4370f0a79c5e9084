package io.rocecm.fsm;

import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.internal.MadBuffer;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** What holds one of our comm ids: a connection, or the little that TIMEWAIT keeps of one. */
abstract sealed class Entry permits CmId, Timewait {
    /** Who opened the connection. */
    enum Role {
        CLIENT,
        SERVER
    }

    final Role role;
    int localCommId;

    /** Whether the peer's REQ or REP has arrived, with the next two. */
    boolean knowsPeer;

    int remoteCommId;
    long peerGuid;
    short trafficClass;
    int flowLabel;

    @Nullable
    QueuePairHandle reserved;

    /** What a timer or a duplicate may make us send again. */
    @Nullable
    MadBuffer lastSent;

    Quotas.Charge charge = Quotas.Charge.NONE;

    // The links of Timers.
    long deadline;
    Timers.@Nullable Queue timerQueue;

    @Nullable
    Entry earlierTimer;

    @Nullable
    Entry laterTimer;

    Entry(Role role) {
        this.role = role;
    }

    abstract InetAddress localHost();

    abstract InetAddress peerHost();

    /** An empty message to the peer. */
    final MadBuffer draft(MessageType type, long transactionId) {
        return new MadBuffer(localHost(), peerHost(), type, transactionId).marked(trafficClass, flowLabel);
    }
}
