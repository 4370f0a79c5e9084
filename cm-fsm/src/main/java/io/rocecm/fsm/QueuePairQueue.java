package io.rocecm.fsm;

import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The connections that wait for a queue pair. Their peers take turns, so a long queue for one holds up no other. */
final class QueuePairQueue {
    private final Map<InetAddress, Set<CmId>> byPeer = new LinkedHashMap<>();
    private long lastMoved;

    void add(CmId id, long now) {
        if (byPeer.isEmpty()) {
            lastMoved = now;
        }
        byPeer.computeIfAbsent(id.peerHost(), first -> new LinkedHashSet<>()).add(id);
    }

    boolean isEmpty() {
        return byPeer.isEmpty();
    }

    boolean has(CmId id) {
        return byPeer.getOrDefault(id.peerHost(), Set.of()).contains(id);
    }

    List<CmId> all() {
        return byPeer.values().stream().flatMap(Set::stream).toList();
    }

    void remove(CmId id) {
        if (byPeer.isEmpty()) {
            return;
        }
        byPeer.computeIfPresent(
                id.peerHost(), (peer, waiters) -> waiters.remove(id) && waiters.isEmpty() ? null : waiters);
    }

    /** When the first in a peer's line was last served. */
    long lastMoved() {
        return lastMoved;
    }

    List<CmId> of(InetAddress peer) {
        return List.copyOf(byPeer.getOrDefault(peer, Set.of()));
    }

    /** Offers one queue pair to the waiters of the eligible peers, until one takes it. */
    boolean serveOne(Predicate<InetAddress> eligible, Predicate<CmId> takes, long now) {
        for (InetAddress peer : byPeer.keySet()) {
            if (eligible.test(peer) && serveOne(peer, takes, now)) {
                return true;
            }
        }
        return false;
    }

    /** One that asks for a certain QPN may have to wait on, so the next is asked too. */
    boolean serveOne(InetAddress peer, Predicate<CmId> takes, long now) {
        Set<CmId> waiters = byPeer.getOrDefault(peer, Set.of());
        boolean first = true;
        for (CmId waiter : waiters) {
            if (takes.test(waiter)) {
                lastMoved = first ? now : lastMoved;
                waiters.remove(waiter);
                byPeer.remove(peer);
                if (!waiters.isEmpty()) {
                    byPeer.put(peer, waiters);
                }
                return true;
            }
            first = false;
        }
        return false;
    }
}
