package io.rocecm.capture.analysis.roce;

import io.netty.util.collection.LongObjectHashMap;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.TrackQueue;
import io.rocecm.codec.frame.Bth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds connections by their ids and queue pairs, and lets them go when they have ended or there are too many. */
final class ConnectionTable {
    static final int MAX_WAITING = 100_000;
    static final int MAX_OPEN = 125_000;
    static final int MAX_CLOSING = 20_000;
    static final int MAX_ENDED = 2_000;
    private static final int DEPARTED_SLOTS = 1 << 18;

    private final Ledger ledger;
    private final TrackQueue<RoceConnection> waiting = queue(MAX_WAITING, Duration.ofMinutes(10));
    final TrackQueue<RoceConnection> open = queue(MAX_OPEN, Duration.ofNanos(Long.MAX_VALUE));
    private final TrackQueue<RoceConnection> closing = queue(MAX_CLOSING, Duration.ofMinutes(2));
    /** Linux repeats a message after 4 to 6 s. */
    private final TrackQueue<RoceConnection> ended = queue(MAX_ENDED, Duration.ofSeconds(10));

    /** By the client's id. Where that is taken, or the roles are not known, by {@link #pairKey}. */
    private final LongObjectHashMap<RoceConnection> byId = new LongObjectHashMap<>();
    /** The latest REQ to name each QPN. It takes the queue pair over only if it is accepted. */
    private final LongObjectHashMap<RoceConnection> claims = new LongObjectHashMap<>();

    private final LongObjectHashMap<ConnectionEnd> byQueuePair = new LongObjectHashMap<>();
    /** The pair keys of connections that were reported lately, so that a late repeat does not count as a new one. */
    private final long[] departed = new long[DEPARTED_SLOTS];

    ConnectionTable(Ledger ledger) {
        this.ledger = ledger;
    }

    private static TrackQueue<RoceConnection> queue(int limit, Duration patience) {
        return new TrackQueue<>(RoceConnection.class, limit, patience);
    }

    static long clientKey(Peer client, int id, boolean sidr) {
        return Keys.of(client.key, Integer.toUnsignedLong(id) << 1 | (sidr ? 1 : 0));
    }

    /** The same from either side. */
    static long pairKey(Peer one, int oneId, Peer other, int otherId) {
        return clientKey(one, oneId, false) + clientKey(other, otherId, false);
    }

    private static long pairKey(RoceConnection connection) {
        return pairKey(connection.client.peer, connection.client.id, connection.server.peer, connection.server.id);
    }

    @Nullable
    RoceConnection get(long key) {
        return byId.get(key);
    }

    /** Files a connection. One that had the key stays within reach of messages that name both its ids. */
    void put(long key, RoceConnection connection) {
        connection.key = key;
        RoceConnection displaced = byId.put(key, connection);
        if (displaced == null) {
            return;
        }
        long pair = pairKey(displaced);
        if (displaced.server.idKnown && !byId.containsKey(pair)) {
            displaced.key = pair;
            byId.put(pair, displaced);
        } else {
            retire(displaced);
        }
    }

    boolean hasDeparted(long pairKey) {
        return departed[slot(pairKey)] == pairKey;
    }

    private static int slot(long key) {
        return (int) key & (DEPARTED_SLOTS - 1);
    }

    /** Notes the QPN of a REQ, and returns the last connection that asked with it. */
    @Nullable
    RoceConnection claim(RoceConnection connection) {
        return claims.put(queuePairKey(connection.client), connection);
    }

    @Nullable
    ConnectionEnd owner(Peer peer, int qpn) {
        return byQueuePair.get(Keys.of(peer.key, qpn));
    }

    /** From now on, packets to the connection's queue pairs are its own. */
    void bindQueuePairs(RoceConnection connection) {
        bind(connection.client);
        bind(connection.server);
    }

    private void bind(ConnectionEnd side) {
        if (side.qpn() <= Bth.CM_QP || !side.connection.plainTransport) {
            return;
        }
        ConnectionEnd former = byQueuePair.put(queuePairKey(side), side);
        if (former != null && !former.connection.equals(side.connection) && !former.connection.isOver()) {
            side.earlier = new ConnectionEnd.Earlier(former.connection.number, former.connection.firstFrame);
            // Without addresses, equal QPNs may be on different hosts.
            if (side.peer.key != side.other().peer.key) {
                former.connection.successor = side.connection.number;
            }
        }
    }

    /** Call it before a side's offer is replaced. */
    void unbind(ConnectionEnd side) {
        long key = queuePairKey(side);
        removeIfSame(byQueuePair, key, side);
        if (side.isClient()) {
            removeIfSame(claims, key, side.connection);
        }
    }

    private static long queuePairKey(ConnectionEnd side) {
        return Keys.of(side.peer.key, side.qpn());
    }

    private static <T> void removeIfSame(LongObjectHashMap<T> map, long key, T value) {
        if (value.equals(map.get(key))) {
            map.remove(key);
        }
    }

    /** Call it after each of a connection's packets. */
    void touch(RoceConnection connection) {
        if (connection.refusal != null || connection.closer != null || (connection.sidr && connection.isOver())) {
            (connection.isClosing() ? closing : ended).touch(connection);
        } else {
            (connection.server.idKnown ? open : waiting).touch(connection);
        }
    }

    void retireDue() {
        retireDue(ended, "");
        retireDue(closing, "");
        retireDue(waiting, "requests were waiting for an answer");
        retireDue(open, "connections were open");
    }

    private void retireDue(TrackQueue<RoceConnection> queue, String crowd) {
        for (RoceConnection due = queue.due(ledger.now()); due != null; due = queue.due(ledger.now())) {
            if (queue.isOverfull() && !crowd.isEmpty()) {
                ledger.raise(
                        FindingCode.ANALYSIS_LIMIT,
                        queue.limit(),
                        () -> "More than " + queue.limit() + " " + crowd
                                + " at once. The longest silent were reported as they stood.",
                        due.firstFrame);
            }
            retire(due);
        }
    }

    void retireEnded() {
        retireAll(ended);
    }

    /** The table cannot be used afterwards. Emptying it would only delay a report that a signal may be waiting for. */
    void retireAll() {
        List<RoceConnection> left = new ArrayList<>();
        for (TrackQueue<RoceConnection> queue : List.of(ended, closing, open, waiting)) {
            for (RoceConnection next = queue.newest(); next != null; next = queue.before(next)) {
                left.add(next);
            }
        }
        left.sort(Comparator.comparingLong(connection -> connection.number));
        left.forEach(ConnectionVerdict::conclude);
    }

    private void retireAll(TrackQueue<RoceConnection> queue) {
        for (RoceConnection oldest = queue.oldest(); oldest != null; oldest = queue.oldest()) {
            retire(oldest);
        }
    }

    private void retire(RoceConnection connection) {
        TrackQueue.remove(connection);
        removeIfSame(byId, connection.key, connection);
        unbind(connection.client);
        unbind(connection.server);
        if (connection.server.idKnown) {
            long pair = pairKey(connection);
            departed[slot(pair)] = pair;
        }
        ConnectionVerdict.conclude(connection);
    }
}
