package io.rocecm.fsm;

import io.rocecm.codec.cm.Gid;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the connection that a message is for. A peer's comm ids and QPNs count together with its address and GUID. Linux
 * leaves the address out, so there any host that knows a GUID can knock over that peer's connections.
 */
final class Tables {
    private static final int NOT_ZERO = Integer.MIN_VALUE;

    private final Index<Entry> byLocalCommId = new Index<>();
    private final Index<Entry> byPeerCommId = new Index<>();
    private final Index<CmId> byPeerQpn = new Index<>();
    private final RandomGenerator random;
    private final long secret;

    /** Peers choose most keys. Without the secret they cannot make them collide. */
    Tables(RandomGenerator random, long secret) {
        this.random = random;
        this.secret = secret;
    }

    /** Gives the connection a comm id that nobody can predict. Zero is left out: it means "none yet". */
    void add(CmId id) {
        do {
            id.localCommId = random.nextInt();
        } while (id.localCommId == 0 || byLocalCommId(id.localCommId) != null);
        byLocalCommId.add(localHash(id.localCommId), id);
    }

    /** For a connection that has its comm ids already. */
    void addRestored(CmId id, long peerGuid, int remoteCommId) {
        byLocalCommId.add(localHash(id.localCommId), id);
        addPeerCommId(id, peerGuid, remoteCommId);
        addPeerQpn(id, id.queuePair().remoteQpn());
    }

    void addPeerCommId(CmId id, long peerGuid, int remoteCommId) {
        id.knowsPeer = true;
        id.peerGuid = peerGuid;
        id.remoteCommId = remoteCommId;
        byPeerCommId.add(peerHash(id, remoteCommId), id);
    }

    /** After {@link #addPeerCommId}. */
    void addPeerQpn(CmId id, int qpn) {
        id.holdsPeerQpn = true;
        id.peerQpn = qpn;
        byPeerQpn.add(peerHash(id, qpn), id);
    }

    void removePeerQpn(CmId id) {
        if (id.holdsPeerQpn) {
            id.holdsPeerQpn = false;
            byPeerQpn.remove(peerHash(id, id.peerQpn), id);
        }
    }

    void removePeerCommId(Entry entry) {
        byPeerCommId.remove(peerHash(entry, entry.remoteCommId), entry);
    }

    /** Moves a connection's comm ids to what is kept of it. */
    void handOver(CmId from, Timewait to) {
        byLocalCommId.replace(localHash(from.localCommId), from, to);
        byPeerCommId.replace(peerHash(from, from.remoteCommId), from, to);
    }

    void remove(Entry entry) {
        removePeerCommId(entry);
        byLocalCommId.remove(localHash(entry.localCommId), entry);
    }

    @Nullable
    Entry byLocalCommId(int commId) {
        return byLocalCommId.first(localHash(commId));
    }

    @Nullable
    Entry byPeerCommId(InetAddress peer, long guid, int commId) {
        int hash = peerHash(peer, guid, commId);
        Entry entry = byPeerCommId.first(hash);
        while (entry != null && !(entry.remoteCommId == commId && isOf(entry, peer, guid))) {
            entry = byPeerCommId.after(hash, entry);
        }
        return entry;
    }

    @Nullable
    CmId byPeerQpn(InetAddress peer, long guid, int qpn) {
        int hash = peerHash(peer, guid, qpn);
        CmId id = byPeerQpn.first(hash);
        while (id != null && !(id.peerQpn == qpn && isOf(id, peer, guid))) {
            id = byPeerQpn.after(hash, id);
        }
        return id;
    }

    /** A copy, in an order that depends only on the comm ids. */
    List<Entry> all() {
        return byLocalCommId.all();
    }

    /** Those that are not in TIMEWAIT. */
    List<CmId> connections() {
        return all().stream()
                .filter(CmId.class::isInstance)
                .map(CmId.class::cast)
                .toList();
    }

    int size() {
        return byLocalCommId.size();
    }

    private static boolean isOf(Entry entry, InetAddress peer, long guid) {
        return entry.peerGuid == guid && entry.peerHost().equals(peer);
    }

    /** Both steps can be undone, so no two comm ids share a hash. */
    static int localHash(int commId) {
        int spread = commId * 0x9E37_79B9;
        return spread ^ (spread >>> 16);
    }

    private int peerHash(Entry entry, int number) {
        return peerHash(entry.peerHost(), entry.peerGuid, number);
    }

    int peerHash(InetAddress peer, long guid, int number) {
        long hash = mix(mix(secret ^ guid) ^ number);
        if (peer instanceof Inet4Address) {
            return (int) mix(hash ^ peer.hashCode()) | NOT_ZERO;
        }
        // An IPv6 address's own hash code is only the sum of its words.
        Gid address = Gid.of(peer);
        return (int) mix(mix(hash ^ address.high()) ^ address.low()) | NOT_ZERO;
    }

    /** Lets every bit of the value reach every bit of the result. */
    static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * 0x9E37_79B9_7F4A_7C15L;
        mixed = (mixed ^ (mixed >>> 29)) * 0xBF58_476D_1CE4_E5B9L;
        return mixed ^ (mixed >>> 32);
    }
}
