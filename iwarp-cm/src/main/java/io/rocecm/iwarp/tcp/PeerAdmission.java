package io.rocecm.iwarp.tcp;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AllowList;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who may connect to an endpoint, and how many connections each address holds. Confined to the loop. */
public final class PeerAdmission {
    /** A rejection has to wait for the request. One peer may keep only so many sockets waiting for theirs. */
    private static final int MAX_EXCESS = 16;

    private final AllowList allowed;
    private final int maxPerPeer;
    private final Map<InetAddress, Integer> within = new HashMap<>();
    private final Map<InetAddress, Integer> excess = new HashMap<>();

    public PeerAdmission(AllowList allowed, int maxPerPeer) {
        this.allowed = allowed;
        this.maxPerPeer = maxPerPeer;
    }

    boolean allows(InetAddress peer) {
        return allowed.allows(peer);
    }

    /** Null if the peer has no place left, even to be rejected in. */
    @Nullable
    Place enter(InetAddress peer) {
        if (take(within, peer, maxPerPeer)) {
            return new Place(peer, true);
        }
        return take(excess, peer, MAX_EXCESS) ? new Place(peer, false) : null;
    }

    Ending tooMany(ServiceAddress peer) {
        return Ending.of(
                EndReason.REFUSED,
                "refused: " + ServiceAddress.formatHost(peer.host())
                        + " already holds as many connections as one peer may, which is " + maxPerPeer);
    }

    private static boolean take(Map<InetAddress, Integer> counts, InetAddress peer, int limit) {
        boolean free = counts.getOrDefault(peer, 0) < limit;
        if (free) {
            counts.merge(peer, 1, Integer::sum);
        }
        return free;
    }

    /** One incoming connection's, for as long as its socket is open. */
    final class Place {
        private final InetAddress peer;
        private boolean isWithin;

        private Place(InetAddress peer, boolean isWithin) {
            this.peer = peer;
            this.isWithin = isWithin;
        }

        /** Whether it is within the limit, as it may be by now if another connection has ended. */
        boolean confirm() {
            if (!isWithin && take(within, peer, maxPerPeer)) {
                leave();
                isWithin = true;
            }
            return isWithin;
        }

        void leave() {
            (isWithin ? within : excess).computeIfPresent(peer, (address, count) -> count == 1 ? null : count - 1);
        }
    }
}
