package io.rocecm.host.daemon;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.DeviceOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.host.QpnRange;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The port of {@code --device none}, where the clients are the devices. Unlike the library's, it lets them choose a number. */
final class Numbers implements QueuePairPort {
    static final QpnRange ALL = new QpnRange(2, 0xFF_FFFF);
    private static final CompletionStage<Void> DONE = CompletableFuture.completedFuture(null);

    private final BitSet taken = new BitSet();
    private final QpnRange range;
    private int next;

    record Choice(int qpn) implements DeviceOptions {}

    Numbers(QpnRange range) {
        this.range = range;
        next = range.first();
    }

    @Override
    public Limits limits() {
        return QueuePairPort.none(range.first(), range.last()).limits();
    }

    @Override
    public String identity() {
        return "no device";
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        if (options.deviceOptions().orElse(null) instanceof Choice choice) {
            return take(choice.qpn);
        }
        int later = taken.nextClearBit(next);
        int qpn = later <= range.last() ? later : taken.nextClearBit(range.first());
        next = qpn + 1;
        return take(qpn);
    }

    @Override
    public List<Reservation> adopt(List<Survivor> survivors) {
        return survivors.stream()
                .flatMap(survivor -> take(survivor.queuePair().localQpn()).stream())
                .toList();
    }

    private Optional<Reservation> take(int qpn) {
        if (qpn < range.first() || qpn > range.last() || taken.get(qpn)) {
            return Optional.empty();
        }
        taken.set(qpn);
        return Optional.of(new Taken(qpn, taken));
    }

    private record Taken(int qpn, BitSet taken) implements Reservation {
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
