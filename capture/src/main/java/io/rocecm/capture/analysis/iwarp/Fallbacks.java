package io.rocecm.capture.analysis.iwarp;

import io.netty.util.collection.LongObjectHashMap;

/** Pairs a revision 2 request that drew no reply with the same client's next try in revision 1. */
final class Fallbacks {
    private final LongObjectHashMap<MpaConnection> unanswered = new LongObjectHashMap<>();

    void onRequest(MpaConnection connection, int revision) {
        MpaConnection earlier = revision > 1
                ? unanswered.put(connection.attemptKey(), connection)
                : unanswered.remove(connection.attemptKey());
        if (earlier != null && revision == 1) {
            earlier.fallback = connection.number;
        }
    }

    /** It got its reply, or is being reported. */
    void forget(MpaConnection connection) {
        if (connection.equals(unanswered.get(connection.attemptKey()))) {
            unanswered.remove(connection.attemptKey());
        }
    }
}
