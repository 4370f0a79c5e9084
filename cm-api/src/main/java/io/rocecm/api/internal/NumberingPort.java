package io.rocecm.api.internal;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.DeviceOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Hands out queue-pair numbers in rotation, and programs nothing. */
public final class NumberingPort implements QueuePairPort {
    public static final int FIRST_QPN = 2;
    public static final int LAST_QPN = 0xFF_FFFF;
    private static final CompletionStage<Void> DONE = CompletableFuture.completedFuture(null);

    /** Asks for one number, which a client of the daemon may have built into its hardware. */
    public record Choice(int qpn) implements DeviceOptions {}

    private final int first;
    private final int last;

    /** A bit for each QPN. A BitSet would search all of itself whenever its highest bit is cleared. */
    private long[] taken = new long[0];

    private int held;
    private int next;

    public NumberingPort(int first, int last) {
        this.first = Checks.inRange("the first QPN", first, FIRST_QPN, LAST_QPN);
        this.last = Checks.inRange("the last QPN", last, first, LAST_QPN);
        next = first;
    }

    @Override
    public Limits limits() {
        return new Limits(4096, 255, last - first + 1);
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        if (options.deviceOptions().orElse(null) instanceof Choice choice) {
            return take(choice.qpn);
        }
        Optional<Reservation> found = Optional.empty();
        while (found.isEmpty() && held <= last - first) {
            found = take(next);
            next = next == last ? first : next + 1;
        }
        return found;
    }

    @Override
    public String identity() {
        return "no device";
    }

    /** With no device to ask, every queue pair in the range counts as live. */
    @Override
    public List<Reservation> adopt(List<Survivor> survivors) {
        return survivors.stream()
                .flatMap(survivor -> take(survivor.queuePair().localQpn()).stream())
                .toList();
    }

    private Optional<Reservation> take(int qpn) {
        if (qpn < first || qpn > last) {
            return Optional.empty();
        }
        int word = qpn / Long.SIZE;
        if (word >= taken.length) {
            taken = Arrays.copyOf(taken, Math.min(2 * word, last / Long.SIZE) + 1);
        }
        if ((taken[word] & bitOf(qpn)) != 0) {
            return Optional.empty();
        }
        taken[word] |= bitOf(qpn);
        held++;
        return Optional.of(new Held(qpn));
    }

    private static long bitOf(int qpn) {
        return 1L << (qpn % Long.SIZE);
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
            int word = qpn / Long.SIZE;
            held -= Long.bitCount(taken[word] & bitOf(qpn));
            taken[word] &= ~bitOf(qpn);
        }
    }
}
