package io.rocecm.capture.replay;

import java.util.Objects;
import java.util.function.Consumer;

/** Counts results on their way to the caller. */
final class Tally implements Consumer<ReplayedConnection> {
    private final Consumer<ReplayedConnection> results;
    private long replayed;
    private long differences;
    private long deliberate;

    Tally(Consumer<ReplayedConnection> results) {
        this.results = Objects.requireNonNull(results, "results");
    }

    @Override
    public void accept(ReplayedConnection result) {
        replayed += result.skipped() ? 0 : 1;
        differences += result.remarks(Remark.Kind.DIFFERENCE).size();
        deliberate += result.remarks(Remark.Kind.DELIBERATE).size();
        results.accept(result);
    }

    ReplaySummary summary(Scripts read) {
        return new ReplaySummary(
                read.count(), read.count() - replayed, differences, deliberate, read.unusedFrames(), read.sawIwarp());
    }
}
