package io.rocecm.testkit.api;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.QueuePairPort.Events;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;

/** A device that notes its calls, and that a test can make slow, full or faulty. */
final class WatchedDevice implements QueuePairPort {
    final List<String> calls = new CopyOnWriteArrayList<>();
    final CompletableFuture<QueuePair> programmed = new CompletableFuture<>();
    volatile CompletableFuture<Void> preparing = CompletableFuture.completedFuture(null);
    volatile boolean full;
    volatile boolean absent;
    volatile Events events;

    private int nextQpn = 2;

    @Override
    public void attach(Scheduler scheduler) {
        if (absent) {
            throw new IllegalStateException("no card in the slot");
        }
    }

    @Override
    public Limits limits() {
        return new Limits(4096, 32, 1000);
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events sink) {
        events = sink;
        return full ? Optional.empty() : Optional.of(new Held(nextQpn++));
    }

    @Override
    public void close() {
        calls.add("close");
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
            calls.add("prepare");
            programmed.complete(queuePair);
            return preparing;
        }

        @Override
        public CompletionStage<Void> stop() {
            calls.add("stop");
            return CompletableFuture.completedStage(null);
        }

        @Override
        public void free() {
            calls.add("free");
        }
    }
}
