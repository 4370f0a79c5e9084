package io.rocecm.fsm;

import io.rocecm.codec.cm.Rej;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What we do when the peer says that our QPN belongs to an older connection, as it will after we have crashed. It closes
 * that connection as it says so, and the same QPN is then good. If it stays bad, another queue pair is taken.
 */
final class StaleQpns {
    private static final int TRIES_FOR_EACH = 4;
    private static final int QUEUE_PAIRS = 3;
    /** The peer's DREQ ends a pause at once. These are for when it is lost, and each is four times the last. */
    private static final long FIRST_PAUSE_NANOS = 25_000_000;
    /** A peer that has given up its request along with the rejection will answer no REP. */
    private static final byte REP_RETRIES = 2;

    private record Key(InetAddress peer, int qpn) {}

    private final Map<Key, CmId> pausing = new HashMap<>();
    private final Actions act;

    StaleQpns(Actions act) {
        this.act = act;
    }

    /** Leaves it in STALE_WAIT, in TIMEWAIT, or without a queue pair, in which case it returns true. */
    boolean needsAnotherAfter(CmId id, Rej rej) {
        int rejections = ++id.handshake().staleRejections;
        if (rejections == TRIES_FOR_EACH * QUEUE_PAIRS) {
            act.timewait(id, Endings.rejected(id, rej));
            return false;
        }
        if (rejections % TRIES_FOR_EACH == 0) {
            act.giveUpQueuePair(id);
            return true;
        }
        act.enter(id, State.STALE_WAIT, FIRST_PAUSE_NANOS << (2 * (rejections % TRIES_FOR_EACH - 1)));
        pausing.put(keyOf(id), id);
        return false;
    }

    /** The attempt that has waited for the peer to close a connection to this QPN. */
    @Nullable
    CmId waitingFor(InetAddress peer, int qpn) {
        return pausing.isEmpty() ? null : pausing.get(new Key(peer, qpn));
    }

    /** Call it as the connection leaves STALE_WAIT, while it still has its queue pair. */
    void leave(CmId id) {
        pausing.remove(keyOf(id));
    }

    static byte retriesOfRep(CmId id) {
        return id.handshake().staleRejections == 0 ? id.maxRetries : (byte) Math.min(id.maxRetries, REP_RETRIES);
    }

    private static Key keyOf(CmId id) {
        return new Key(id.peerHost(), id.reserved().qpn());
    }
}
