package io.rocecm.ernic.device;

import io.rocecm.api.MacAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.SlotFormat;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The values of an {@link Ernic.Builder}, which explains them, with the generation's defaults filled in. */
public record Settings(
        Profile profile,
        int firstQpn,
        int lastQpn,
        boolean resetLive,
        MacAddress mac,
        List<InetAddress> addresses,
        int clockMegahertz,
        int retransmitBuffers,
        int lastOpcode,
        int retryCountAfterRecovery,
        int rnrCountAfterRecovery,
        boolean writeDscp,
        int qp1Depth,
        SlotFormat slotFormat,
        boolean qp1Completions,
        Duration qp1PollInterval,
        Duration dataPollInterval,
        Duration drainTimeout,
        Duration watchInterval,
        @Nullable Executor stepExecutor,
        RandomGenerator random,
        Consumer<String> warnings) {

    /** A listener that throws must not break off a register sequence. */
    public Settings {
        Consumer<String> listener = warnings;
        warnings = text -> {
            try {
                listener.accept(text);
            } catch (RuntimeException e) {
                Callbacks.report(text, e);
            }
        };
    }
}
