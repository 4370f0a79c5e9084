package io.rocecm.api;

import io.rocecm.api.internal.Checks;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Hands out queue-pair numbers in rotation, and programs nothing. */
final class NumberingPort implements QueuePairPort {
    static final int LAST_QPN = 0xFF_FFFF;
    private static final CompletionStage<Void> DONE = CompletableFuture.completedFuture(null);

    private final BitSet taken = new BitSet();
    private final int first;
    private final int last;
    private int next;

    NumberingPort(int first, int last) {
        this.first = Checks.inRange("the first QPN", first, 2, LAST_QPN);
        this.last = Checks.inRange("the last QPN", last, first, LAST_QPN);
        next = first;
    }

    @Override
    public Limits limits() {
        return new Limits(4096, 255, last - first + 1);
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        int qpn = taken.nextClearBit(next);
        if (qpn > last) {
            qpn = taken.nextClearBit(first);
        }
        if (qpn > last) {
            return Optional.empty();
        }
        taken.set(qpn);
        next = qpn + 1;
        return Optional.of(new Held(qpn));
    }

    @Override
    public String identity() {
        return "no device";
    }

    /** With no device to ask, every queue pair counts as live. */
    @Override
    public List<Reservation> adopt(List<Survivor> survivors) {
        List<Reservation> kept = new ArrayList<>();
        for (Survivor survivor : survivors) {
            int qpn = survivor.queuePair().localQpn();
            taken.set(qpn);
            kept.add(new Held(qpn));
        }
        return kept;
    }

    private final class Held implements Reservation {
        private final int qpn;

        Held(int qpn) {
            this.qpn = qpn;
        }

        @Override
        public int qpn() {
            return qpn;
        }

        @Override
        public CompletionStage<Void> prepare(QueuePair queuePair, Route route) {
            return DONE;
        }

        @Override
        public CompletionStage<Void> stop() {
            return DONE;
        }

        @Override
        public void free() {
            taken.clear(qpn);
        }
    }
}
