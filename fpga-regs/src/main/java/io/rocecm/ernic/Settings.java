package io.rocecm.ernic;

import io.rocecm.api.MacAddress;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The values of an {@link Ernic.Builder}, which explains them, with the generation's defaults filled in. */
record Settings(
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
        boolean writeDscp,
        int qp1Depth,
        SlotFormat slotFormat,
        boolean qp1Completions,
        Duration qp1PollInterval,
        Duration dataPollInterval,
        Duration drainTimeout,
        Duration watchInterval,
        Executor stepExecutor,
        Consumer<String> warnings) {}
