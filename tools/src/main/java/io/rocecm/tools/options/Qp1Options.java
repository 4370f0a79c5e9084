package io.rocecm.tools.options;

import io.rocecm.ernic.SlotFormat;
import io.rocecm.host.Qp1Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings of {@code --via qp1}. */
final class Qp1Options {
    @Option(names = "--qp1-depth", paramLabel = "N", description = "Entries of QP1's rings (default: 256).")
    @Nullable
    Integer depth;

    @Option(
            names = "--slot-format",
            paramLabel = "ethernet|grh",
            description = "What a slot holds (default: grh; v1: ethernet).")
    @Nullable
    SlotFormat slotFormat;

    @Option(
            names = "--qp1-completions",
            arity = "1",
            paramLabel = "true|false",
            description = "Whether QP1's CQHEAD moves (default: true; v1: false).")
    @Nullable
    Boolean completions;

    @Option(names = "--interrupts", description = "Wait for the interrupt of the model or the UIO device; do not poll.")
    boolean interrupts;

    @Option(
            names = "--poll-interval",
            paramLabel = "DURATION",
            description = "The longest pause between polls (default: 4ms).")
    @Nullable
    Duration pollInterval;

    Qp1Settings settings() {
        return new Qp1Settings(depth, slotFormat, completions, interrupts, pollInterval);
    }
}
