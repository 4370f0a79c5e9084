package io.rocecm.host;

import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.model.ErnicModel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An ERNIC and its driver, real or modelled. What is null keeps the driver's default.
 *
 * @param dma a real device's memory; the model brings its own
 * @param anyLength lifts the model's limits on the lengths of RDMA
 * @param savedWrites the file that gets every register write
 */
public record ErnicSettings(
        Generation generation,
        @Nullable DmaRegion dma,
        boolean resetLive,
        boolean writeDscp,
        boolean anyLength,
        @Nullable Integer clockMegahertz,
        @Nullable Integer retransmitBuffers,
        @Nullable Duration drainTimeout,
        @Nullable Integer globalBase,
        @Nullable Integer lastOpcode,
        @Nullable Integer recoveryRetries,
        @Nullable Integer regions,
        @Nullable Path savedWrites) {
    void applyTo(Ernic.Builder driver) {
        driver.generation(generation).resetLive(resetLive).writeDscp(writeDscp);
        Optional.ofNullable(clockMegahertz).ifPresent(driver::clockMegahertz);
        Optional.ofNullable(retransmitBuffers).ifPresent(driver::retransmitBuffers);
        Optional.ofNullable(drainTimeout).ifPresent(driver::drainTimeout);
        Optional.ofNullable(globalBase).ifPresent(driver::globalBase);
        Optional.ofNullable(lastOpcode).ifPresent(driver::lastOpcode);
        Optional.ofNullable(recoveryRetries).ifPresent(driver::retryCountAfterRecovery);
        Optional.ofNullable(regions).ifPresent(driver::regions);
    }

    void applyTo(ErnicModel.Builder model) {
        Optional.ofNullable(regions).ifPresent(model::regions);
        Optional.ofNullable(globalBase).ifPresent(model::globalBase);
        if (anyLength) {
            model.anyLength(true);
        }
    }
}
