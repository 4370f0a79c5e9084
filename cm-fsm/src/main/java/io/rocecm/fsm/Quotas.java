package io.rocecm.fsm;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;

/** Bounds what peers can make us hold without ever completing a handshake. */
final class Quotas {
    /** What a connection is charged to. */
    enum Charge {
        NONE,
        /** From the REQ until it is established or, if it fails after taking a queue pair, until that is released. */
        HALF_OPEN,
        /** A refusal in TIMEWAIT, which holds only memory. */
        REFUSAL
    }

    /** Of each charge, over all addresses. */
    static final int TOTAL = 16_384;

    private final Map<InetAddress, Integer> halfOpenByAddress = new HashMap<>();
    private final int maxPerAddress;
    private final long maxHalfOpen;
    private int halfOpen;
    private int refusals;

    Quotas(int maxPerAddress) {
        this.maxPerAddress = maxPerAddress;
        maxHalfOpen = Math.max(TOTAL, 2L * maxPerAddress);
    }

    boolean hasRoomFor(InetAddress peer) {
        return halfOpen < maxHalfOpen && halfOpenByAddress.getOrDefault(peer, 0) < maxPerAddress;
    }

    void chargeHalfOpen(CmId id) {
        id.charge = Charge.HALF_OPEN;
        halfOpen++;
        halfOpenByAddress.merge(id.peer.host(), 1, Integer::sum);
    }

    /** False if too many are remembered already. */
    boolean chargeRefusal(CmId id) {
        discharge(id);
        if (refusals == TOTAL) {
            return false;
        }
        id.charge = Charge.REFUSAL;
        refusals++;
        return true;
    }

    void discharge(CmId id) {
        if (id.charge == Charge.HALF_OPEN) {
            halfOpen--;
            halfOpenByAddress.computeIfPresent(id.peer.host(), (peer, count) -> count == 1 ? null : count - 1);
        } else if (id.charge == Charge.REFUSAL) {
            refusals--;
        }
        id.charge = Charge.NONE;
    }
}
