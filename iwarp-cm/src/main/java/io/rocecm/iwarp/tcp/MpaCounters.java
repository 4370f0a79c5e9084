package io.rocecm.iwarp.tcp;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.iwarp.fsm.MpaStep;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Counts steps and endings. The loop writes, and any thread may read. */
final class MpaCounters {
    private final Map<MpaStep, AtomicLong> steps = new EnumMap<>(MpaStep.class);
    private final Map<EndReason, Long> endings = new ConcurrentHashMap<>();
    final AtomicLong unhandled = new AtomicLong();
    final AtomicLong notAllowed = new AtomicLong();
    final AtomicLong overPeerLimit = new AtomicLong();
    final AtomicLong refusedSends = new AtomicLong();

    MpaCounters() {
        for (MpaStep step : MpaStep.values()) {
            steps.put(step, new AtomicLong());
        }
    }

    void count(MpaStep step) {
        Objects.requireNonNull(steps.get(step)).incrementAndGet();
    }

    void ended(Ending ending) {
        endings.merge(ending.reason(), 1L, Long::sum);
    }

    /** Names are like {@code sent.request} and {@code ended.bad-crc}. */
    SortedMap<String, Long> snapshot() {
        SortedMap<String, Long> counts = new TreeMap<>(Map.of(
                "dropped.no-handler", unhandled.get(),
                "dropped.not-allowed", notAllowed.get(),
                "refused.peer-limit", overPeerLimit.get(),
                "refused.send", refusedSends.get()));
        steps.forEach((step, count) -> counts.put(word(step, '.'), count.get()));
        endings.forEach((reason, count) -> counts.put("ended." + word(reason, '-'), count));
        return Collections.unmodifiableSortedMap(counts);
    }

    static String word(Enum<?> name, char separator) {
        return name.name().toLowerCase(Locale.ROOT).replace('_', separator);
    }
}
