package io.rocecm.api.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An endpoint's attempts, linked through themselves so that each costs nothing more. Thread-safe. */
final class Attempts {
    private @Nullable Attempt latest;

    synchronized void add(Attempt attempt) {
        attempt.earlier = latest;
        if (latest != null) {
            latest.later = attempt;
        }
        latest = attempt;
    }

    /** Only one that has been added. */
    synchronized void remove(Attempt attempt) {
        if (attempt.earlier != null) {
            attempt.earlier.later = attempt.later;
        }
        if (attempt.later == null) {
            latest = attempt.earlier;
        } else {
            attempt.later.earlier = attempt.earlier;
        }
        attempt.earlier = null;
        attempt.later = null;
    }

    synchronized boolean allMatch(Predicate<Attempt> test) {
        Attempt attempt = latest;
        while (attempt != null && test.test(attempt)) {
            attempt = attempt.earlier;
        }
        return attempt == null;
    }

    /** A copy, by number. */
    List<Attempt> inOrder() {
        List<Attempt> all = new ArrayList<>();
        synchronized (this) {
            for (Attempt attempt = latest; attempt != null; attempt = attempt.earlier) {
                all.add(attempt);
            }
        }
        all.sort(Comparator.comparingLong(Attempt::number));
        return all;
    }
}
