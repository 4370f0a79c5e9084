package io.rocecm.tools;

import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.SlotFormat;
import io.rocecm.ernic.model.ErnicModel;
import java.time.Duration;
import java.util.Optional;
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

    void applyTo(Ernic.Builder driver) {
        Optional.ofNullable(depth).ifPresent(driver::qp1Depth);
        Optional.ofNullable(slotFormat).ifPresent(driver::slotFormat);
        Optional.ofNullable(completions).ifPresent(driver::qp1Completions);
        Optional.ofNullable(pollInterval).ifPresent(driver::qp1PollInterval);
    }

    /** The model is built to be the device that the options describe. */
    void applyTo(ErnicModel.Builder model) {
        Optional.ofNullable(slotFormat).ifPresent(model::slotFormat);
        Optional.ofNullable(completions).ifPresent(model::qp1Completions);
    }
}
