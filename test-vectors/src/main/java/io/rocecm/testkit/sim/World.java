package io.rocecm.testkit.sim;

import io.rocecm.transport.SimulatedLoop;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all parts of one episode share: the clock, the dice, the fault rates and the verdict. */
final class World {
    private static final int EVENTS_KEPT = 60;

    private record Event(long nanos, Supplier<String> text) {}

    final SimulatedLoop loop = new SimulatedLoop();
    final QueuePairLedger ledger = new QueuePairLedger(this);
    final SplittableRandom random;
    final Sabotage sabotage;

    private final long seed;
    private final Map<String, Long> counts;
    private final Map<Fault, Double> rates = new EnumMap<>(Fault.class);
    private final Deque<Event> recent = new ArrayDeque<>();
    private @Nullable AssertionError violation;

    World(long seed, Sabotage sabotage, Map<String, Long> counts) {
        this.seed = seed;
        this.sabotage = sabotage;
        this.counts = counts;
        random = new SplittableRandom(seed);
    }

    void startFaults() {
        for (Fault fault : Fault.values()) {
            if (random.nextBoolean()) {
                rates.put(fault, fault.highestRate * random.nextDouble());
            }
        }
    }

    void stopFaults() {
        rates.clear();
    }

    boolean strikes(Fault fault) {
        Double rate = rates.get(fault);
        boolean struck = rate != null && random.nextDouble() < rate;
        if (struck) {
            count("fault", fault);
        }
        return struck;
    }

    /** Each order of magnitude is as likely as any other, so that races at every scale are met. */
    Duration millis(double least, double most) {
        return Duration.ofNanos((long) (1e6 * least * StrictMath.pow(most / least, random.nextDouble())));
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void count(String group, Enum<?> name) {
        count(group + "." + name.name().toLowerCase(Locale.ROOT).replace('_', '-'), 1);
    }

    void count(String name, long amount) {
        counts.merge(name, amount, Long::sum);
    }

    void note(Supplier<String> event) {
        if (recent.size() == EVENTS_KEPT) {
            recent.removeFirst();
        }
        recent.addLast(new Event(loop.nanoTime(), event));
    }

    /** It does not throw, since the endpoint would catch that. The run stops after the current step. */
    void require(boolean invariant, Supplier<String> otherwise) {
        if (!invariant && violation == null) {
            violation = failure(otherwise.get(), null);
        }
    }

    void throwIfViolated() {
        if (violation != null) {
            throw violation;
        }
    }

    AssertionError failure(String what, @Nullable Throwable cause) {
        StringBuilder text = new StringBuilder("seed " + seed + ", at " + seconds(loop.nanoTime()) + " s: " + what);
        for (Event event : recent) {
            text.append("\n  ")
                    .append(seconds(event.nanos()))
                    .append(' ')
                    .append(event.text().get());
        }
        return new AssertionError(text.toString(), cause);
    }

    private static String seconds(long nanos) {
        return String.format(Locale.ROOT, "%.6f", nanos / 1e9);
    }
}
