package io.rocecm.tools.live;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of connect-and-disconnect cycles, a fixed number at a time. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches finish().
final class Cycles {
    /**
     * @param sortedMicros how long each successful cycle took
     * @param firstFailure how the first cycle to fail ended
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too many for a list.
    record Result(int attempted, Duration elapsed, int[] sortedMicros, Optional<Ending> firstFailure) {
        int failed() {
            return attempted - sortedMicros.length;
        }

        long perSecond() {
            return Math.round(sortedMicros.length * 1e9 / Math.max(elapsed.toNanos(), 1));
        }

        int percentileMicros(int percent) {
            return sortedMicros.length == 0
                    ? 0
                    : sortedMicros[(int) ((sortedMicros.length * (long) percent - 1) / 100)];
        }
    }

    private final Supplier<CompletableFuture<Connection>> connect;
    private final CompletableFuture<Result> result = new CompletableFuture<>();
    private final IntStream.Builder micros = IntStream.builder();
    private final int total;
    private final long began = System.nanoTime();
    private volatile boolean stopping;
    private int started;
    private int finished;
    private @Nullable Ending firstFailure;

    private Cycles(Supplier<CompletableFuture<Connection>> connect, int total) {
        this.connect = connect;
        this.total = total;
    }

    static Cycles start(Supplier<CompletableFuture<Connection>> connect, int total, int inFlight) {
        Cycles cycles = new Cycles(connect, total);
        cycles.startFirst(Math.min(total, inFlight));
        return cycles;
    }

    CompletableFuture<Result> result() {
        return result;
    }

    /** Whether the run is over, and any cycle of it has succeeded. */
    boolean isPromising() {
        return result.isDone() && result.join().failed() < result.join().attempted();
    }

    boolean isFaultless() {
        return result.isDone() && result.join().failed() == 0;
    }

    /** Starts no more cycles. From any thread. */
    void stop() {
        stopping = true;
    }

    private synchronized void startFirst(int count) {
        started = count;
        for (int i = 0; i < count; i++) {
            cycle();
        }
    }

    private void cycle() {
        long start = System.nanoTime();
        connect.get().whenComplete((connection, failure) -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (cause instanceof ConnectionException refused) {
                finish(start, refused.ending(), false);
            } else {
                connection.disconnect().thenAccept(ending -> finish(start, ending, isOrderly(ending)));
            }
        });
    }

    private static boolean isOrderly(Ending ending) {
        return ending.reason() == EndReason.DISCONNECTED || ending.reason() == EndReason.PEER_DISCONNECTED;
    }

    private synchronized void finish(long start, Ending ending, boolean succeeded) {
        long now = System.nanoTime();
        finished++;
        if (succeeded) {
            micros.add((int) Math.min((now - start) / 1000, Integer.MAX_VALUE));
        } else {
            firstFailure = firstFailure == null ? ending : firstFailure;
            // A refusal is quick. After anything else, each further cycle might take its whole retry budget.
            if (ending.reason() != EndReason.REJECTED && ending.reason() != EndReason.NO_LISTENER) {
                stop();
            }
        }
        if (started < total && !stopping) {
            started++;
            cycle();
        } else if (finished == started) {
            result.complete(new Result(
                    started,
                    Duration.ofNanos(now - began),
                    micros.build().sorted().toArray(),
                    Optional.ofNullable(firstFailure)));
        }
    }
}
