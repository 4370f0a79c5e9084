package io.rocecm.fsm;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;

/** Bounds what one peer can make us hold, above all without ever completing a handshake. */
final class Quotas {
    /** What a connection is charged to. */
    enum Charge {
        NONE,
        /** From the peer's REQ until it is established or, if it fails after taking a queue pair, until that is released. */
        HALF_OPEN,
        /** From our REQ until any answer to it. */
        UNANSWERED,
        /** A refusal in TIMEWAIT, which holds only memory. */
        REFUSAL
    }

    /** Of half-open connections, and of refusals, over all addresses. */
    static final int TOTAL = 16_384;

    private final Tally halfOpenByAddress = new Tally();
    private final Tally unansweredByAddress = new Tally();
    private final Tally connectionsByAddress = new Tally();
    private final Settings settings;
    private final long maxHalfOpen;
    private int halfOpen;
    private int refusals;

    Quotas(Settings settings) {
        this.settings = settings;
        maxHalfOpen = Math.max(TOTAL, 2L * settings.maxHalfOpenPerAddress());
    }

    boolean hasRoomFor(InetAddress peer) {
        return halfOpen < maxHalfOpen && halfOpenByAddress.of(peer) < settings.maxHalfOpenPerAddress();
    }

    /** Otherwise a dead host would hold every queue pair until the retries run out. */
    boolean mayAskAgain(InetAddress peer) {
        return unansweredByAddress.of(peer) < settings.maxUnansweredPerAddress();
    }

    boolean isAtItsLimit(InetAddress peer) {
        return connectionsByAddress.of(peer) >= settings.maxPerPeer();
    }

    /** A connection that a peer has asked for counts until it ends. */
    void count(CmId id) {
        id.counted = settings.maxPerPeer() < Integer.MAX_VALUE;
        if (id.counted) {
            connectionsByAddress.add(id.peerHost(), 1);
        }
    }

    void uncount(CmId id) {
        if (id.counted) {
            id.counted = false;
            connectionsByAddress.add(id.peerHost(), -1);
        }
    }

    void chargeHalfOpen(Entry entry) {
        entry.charge = Charge.HALF_OPEN;
        halfOpen++;
        halfOpenByAddress.add(entry.peerHost(), 1);
    }

    void chargeUnanswered(Entry entry) {
        entry.charge = Charge.UNANSWERED;
        unansweredByAddress.add(entry.peerHost(), 1);
    }

    /** False if too many are remembered already. */
    boolean chargeRefusal(Entry entry) {
        discharge(entry);
        if (refusals == TOTAL) {
            return false;
        }
        entry.charge = Charge.REFUSAL;
        refusals++;
        return true;
    }

    void discharge(Entry entry) {
        switch (entry.charge) {
            case HALF_OPEN -> {
                halfOpen--;
                halfOpenByAddress.add(entry.peerHost(), -1);
            }
            case UNANSWERED -> unansweredByAddress.add(entry.peerHost(), -1);
            case REFUSAL -> refusals--;
            case NONE -> {}
        }
        entry.charge = Charge.NONE;
    }

    /** A count for each address that has one above zero. */
    private static final class Tally {
        private final Map<InetAddress, int[]> counts = new HashMap<>();

        int of(InetAddress peer) {
            int[] count = counts.get(peer);
            return count == null ? 0 : count[0];
        }

        void add(InetAddress peer, int change) {
            int[] count = counts.computeIfAbsent(peer, first -> new int[1]);
            count[0] += change;
            if (count[0] == 0) {
                counts.remove(peer);
            }
        }
    }
}
