package io.rocecm.transport;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A device whose every answer the test can hold back or spoil. */
final class ScriptedDevice implements QueuePairPort {
    final List<String> calls = new ArrayList<>();
    CompletableFuture<Void> prepared = CompletableFuture.completedFuture(null);
    CompletableFuture<Void> stopped = CompletableFuture.completedFuture(null);
    RuntimeException reserveFault;
    Events events;
    Route route;
    PathAttributes path;

    private final QueuePairPort numbers;

    ScriptedDevice(int firstQpn, int lastQpn) {
        numbers = QueuePairPort.none(firstQpn, lastQpn);
    }

    @Override
    public Limits limits() {
        return new Limits(2048, 8, numbers.limits().queuePairs());
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events listener) {
        if (reserveFault != null) {
            throw reserveFault;
        }
        events = listener;
        return numbers.reserve(options, listener).map(Scripted::new);
    }

    @Override
    public void close() {
        calls.add("close");
    }

    private final class Scripted implements Reservation {
        private final Reservation number;

        Scripted(Reservation number) {
            this.number = number;
        }

        @Override
        public int qpn() {
            return number.qpn();
        }

        @Override
        public CompletionStage<Void> prepare(QueuePair queuePair, Route given) {
            calls.add("prepare " + qpn());
            route = given;
            return prepared;
        }

        @Override
        public CompletionStage<Void> prepare(QueuePair queuePair, Route given, PathAttributes attributes) {
            path = attributes;
            return prepare(queuePair, given);
        }

        @Override
        public CompletionStage<Void> stop() {
            calls.add("stop " + qpn());
            return stopped;
        }

        @Override
        public void free() {
            calls.add("free " + qpn());
            number.free();
        }
    }
}
