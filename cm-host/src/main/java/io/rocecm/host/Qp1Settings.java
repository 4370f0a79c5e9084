package io.rocecm.host;

import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.SlotFormat;
import io.rocecm.ernic.model.ErnicModel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How an ERNIC's QP1 carries CM messages. What is null keeps the driver's default. */
public record Qp1Settings(
        @Nullable Integer depth,
        @Nullable SlotFormat slotFormat,
        @Nullable Boolean completions,
        boolean interrupts,
        @Nullable Duration pollInterval) {
    void applyTo(Ernic.Builder driver) {
        Optional.ofNullable(depth).ifPresent(driver::qp1Depth);
        Optional.ofNullable(slotFormat).ifPresent(driver::slotFormat);
        Optional.ofNullable(completions).ifPresent(driver::qp1Completions);
        Optional.ofNullable(pollInterval).ifPresent(driver::qp1PollInterval);
    }

    /** The model is built to be the device that the settings describe. */
    void applyTo(ErnicModel.Builder model) {
        Optional.ofNullable(slotFormat).ifPresent(model::slotFormat);
        Optional.ofNullable(completions).ifPresent(model::qp1Completions);
    }
}
