package io.rocecm.capture.replay;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** A device as one endpoint of a replay sees it. The replay learns which queue pair serves which call, and may hold it back. */
final class LentPort implements QueuePairPort {
    /** The replay's say in each reservation. */
    interface Watcher {
        default boolean hasQueuePairs() {
            return true;
        }

        /** The queue pair counts as prepared only once the returned stage is done too. */
        CompletionStage<?> reserved(ConnectionOptions options, int qpn);
    }

    private final QueuePairPort device;
    private final Watcher watcher;

    /** The lender attaches and closes the device. */
    LentPort(QueuePairPort device, Watcher watcher) {
        this.device = device;
        this.watcher = watcher;
    }

    @Override
    public Limits limits() {
        return device.limits();
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        return watcher.hasQueuePairs()
                ? device.reserve(options, events).map(real -> new Held(real, watcher.reserved(options, real.qpn())))
                : Optional.empty();
    }

    private record Held(Reservation real, CompletionStage<?> released) implements Reservation {
        @Override
        public int qpn() {
            return real.qpn();
        }

        @Override
        public CompletionStage<Void> prepare(QueuePair queuePair, Route route) {
            return real.prepare(queuePair, route).runAfterBoth(released, () -> {});
        }

        @Override
        public CompletionStage<Void> stop() {
            return real.stop();
        }

        @Override
        public void free() {
            real.free();
        }
    }
}
