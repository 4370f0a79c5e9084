package io.rocecm.fsm;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Finds the connection or the listener that a message is for. */
final class Tables {
    /**
     * A comm id or a QPN of a peer. Linux leaves the address out, so there any host that knows a GUID can knock over
     * that peer's connections.
     */
    record PeerKey(InetAddress address, long caGuid, int number) implements Comparable<PeerKey> {
        private static final Comparator<PeerKey> ORDER = Comparator.comparingInt(PeerKey::number)
                .thenComparingLong(PeerKey::caGuid)
                .thenComparing(key -> key.address().getAddress(), Arrays::compare);

        // Peers choose these values. With an order, keys made to collide cost a tree search and not a scan.
        @Override
        public int compareTo(PeerKey other) {
            return ORDER.compare(this, other);
        }
    }

    private final Map<Integer, CmId> byLocalCommId = new LinkedHashMap<>();
    private final Map<PeerKey, CmId> byPeerCommId = new HashMap<>();
    private final Map<PeerKey, CmId> byPeerQpn = new HashMap<>();
    private final Map<Long, List<Service>> services = new HashMap<>();
    private final RandomGenerator random;

    Tables(RandomGenerator random) {
        this.random = random;
    }

    /** Gives the connection a comm id that nobody can predict. Zero is left out: it means "none yet". */
    void add(CmId id) {
        do {
            id.localCommId = random.nextInt();
        } while (id.localCommId == 0 || byLocalCommId.putIfAbsent(id.localCommId, id) != null);
    }

    /** Moves a connection's comm id to another holder. */
    void handOver(CmId from, CmId to) {
        to.localCommId = from.localCommId;
        byLocalCommId.put(to.localCommId, to);
    }

    void addPeerCommId(CmId id, PeerKey commId) {
        id.peerCommId = commId;
        byPeerCommId.put(commId, id);
    }

    void addPeerQpn(CmId id, PeerKey qpn) {
        id.peerQpn = qpn;
        byPeerQpn.put(qpn, id);
    }

    void removePeerQpn(CmId id) {
        byPeerQpn.remove(id.peerQpn, id);
        id.peerQpn = null;
    }

    void remove(CmId id) {
        removePeerQpn(id);
        byPeerCommId.remove(id.peerCommId, id);
        byLocalCommId.remove(id.localCommId, id);
    }

    @Nullable
    CmId byLocalCommId(int commId) {
        return byLocalCommId.get(commId);
    }

    @Nullable
    CmId byPeerCommId(PeerKey commId) {
        return byPeerCommId.get(commId);
    }

    @Nullable
    CmId byPeerQpn(PeerKey qpn) {
        return byPeerQpn.get(qpn);
    }

    List<CmId> all() {
        return List.copyOf(byLocalCommId.values());
    }

    int size() {
        return byLocalCommId.size();
    }

    /** False if another listener has that service on any of the same addresses. */
    boolean add(Service service) {
        List<Service> rivals = services.computeIfAbsent(service.address.serviceId(), id -> new ArrayList<>());
        for (Service rival : rivals) {
            if (rival.covers(service.address.host()) || service.covers(rival.address.host())) {
                return false;
            }
        }
        return rivals.add(service);
    }

    void remove(Service service) {
        services.computeIfPresent(service.address.serviceId(), (id, listening) -> {
            listening.remove(service);
            return listening.isEmpty() ? null : listening;
        });
    }

    void removeAllServices() {
        services.clear();
    }

    @Nullable
    Service service(InetAddress local, long serviceId) {
        for (Service service : services.getOrDefault(serviceId, List.of())) {
            if (service.covers(local)) {
                return service;
            }
        }
        return null;
    }
}
