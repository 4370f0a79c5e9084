package io.rocecm.tools.options;

import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.host.DmaRegion;
import io.rocecm.host.ErnicSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The ERNIC driver's settings. One that is not given keeps the driver's default. */
public final class DriverOptions {
    @Option(names = "--generation", paramLabel = "v1|v3|v4", description = "The ERNIC's generation (default: v3).")
    public Generation generation = Generation.V3;

    @Option(
            names = "--dma",
            paramLabel = "REGION",
            description = "Memory for rings, as PATH[@OFFSET]:SIZE:BUSADDR. With it rocecm brings the device up.")
    @Nullable
    public DmaRegion dma;

    @Option(names = "--reset-live", description = "Reset queue pairs that are still enabled, instead of refusing.")
    boolean resetLive;

    @Option(names = "--trace-regs", description = "Show each register write.")
    public boolean traceRegisters;

    @Option(
            names = "--save-regs",
            paramLabel = "FILE",
            description = "Save each register write, for a bench to replay.")
    @Nullable
    Path savedWrites;

    @Option(names = "--send-depth", paramLabel = "N", description = "Entries of each send ring (default: 128).")
    @Nullable
    Integer sendDepth;

    @Option(names = "--receive-depth", paramLabel = "N", description = "Slots of each receive ring (default: 64).")
    @Nullable
    Integer receiveDepth;

    @Option(names = "--slot-bytes", paramLabel = "BYTES", description = "The size of a receive slot (default: 512).")
    @Nullable
    Integer slotBytes;

    @Option(names = "--protection-domain", paramLabel = "N", description = "Of each queue pair (default: 1).")
    @Nullable
    Integer protectionDomain;

    @Option(names = "--hardware-handshake", description = "Gateware rings the doorbells.")
    public boolean hardwareHandshake;

    @Option(names = "--rnr-timer", paramLabel = "CODE", description = "The RNR NAK timer's code (default: 16).")
    @Nullable
    Integer rnrTimer;

    @Option(names = "--write-dscp", description = "Write the connection's DSCP to QPADVCONF.")
    boolean writeDscp;

    @Option(names = "--clock-mhz", paramLabel = "N", description = "The IP's clock (default: 200).")
    @Nullable
    Integer clockMegahertz;

    @Option(names = "--retransmit-buffers", paramLabel = "N", description = "Of 4 KiB each (default: 1024; v1: 4096).")
    @Nullable
    Integer retransmitBuffers;

    @Option(names = "--regions", paramLabel = "N", description = "Entries of the memory-region table (default: 256).")
    @Nullable
    Integer regions;

    @Option(names = "--drain-timeout", paramLabel = "DURATION", description = "For sends at teardown (default: 1s).")
    @Nullable
    Duration drainTimeout;

    @Option(names = "--global-base", paramLabel = "OFFSET", description = "Where the global registers are.")
    DeviceValues.@Nullable Offset globalBase;

    @Option(names = "--last-opcode", paramLabel = "N", description = "LSTRQREQ's first opcode (default: 2; v1: 4).")
    @Nullable
    Integer lastOpcode;

    @Option(
            names = "--recovery-retries",
            paramLabel = "N",
            description = "STATQP's counts after recovery (default: 0, and 7 for RNR).")
    @Nullable
    Integer recoveryRetries;

    ErnicSettings settings(boolean anyLength) {
        return new ErnicSettings(
                generation,
                dma,
                resetLive,
                writeDscp,
                anyLength,
                clockMegahertz,
                retransmitBuffers,
                drainTimeout,
                globalBase == null ? null : globalBase.bytes(),
                lastOpcode,
                recoveryRetries,
                regions,
                savedWrites);
    }

    ErnicOptions.Builder forEachConnection() {
        ErnicOptions.Builder each = ErnicOptions.builder();
        Optional.ofNullable(sendDepth).ifPresent(each::sendDepth);
        Optional.ofNullable(receiveDepth).ifPresent(each::receiveDepth);
        Optional.ofNullable(slotBytes).ifPresent(each::slotBytes);
        Optional.ofNullable(protectionDomain).ifPresent(each::protectionDomain);
        Optional.ofNullable(rnrTimer).ifPresent(each::rnrTimer);
        if (hardwareHandshake) {
            each.hardwareHandshake(true);
        }
        return each;
    }
}
