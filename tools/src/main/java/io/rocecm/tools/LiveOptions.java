package io.rocecm.tools;

import io.rocecm.ernic.Generation;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that opens an endpoint. */
final class LiveOptions {
    /** How CM messages travel. */
    enum Via {
        UDP
    }

    /** Where queue pairs are programmed. */
    enum Device {
        MODEL,
        NONE
    }

    @Option(names = "--via", paramLabel = "udp", description = "How CM messages travel (default: udp).")
    Via via = Via.UDP;

    @Option(
            names = "--device",
            paramLabel = "model|none",
            description = "Where queue pairs are programmed (default: model).")
    Device device = Device.MODEL;

    @Option(names = "--generation", paramLabel = "v1|v3|v4", description = "The ERNIC's generation (default: v3).")
    Generation generation = Generation.V3;

    @Option(names = "--qpns", paramLabel = "A-B", description = "The queue pairs to use (default: all).")
    Values.@Nullable QpnRange qpns;

    @Option(
            names = "--mtu",
            paramLabel = "BYTES",
            description =
                    "The path MTU to ask for, and the largest to accept: 256 to 4096 (default: what fits the link).")
    @Nullable
    Integer mtu;

    @Option(names = "--guid", paramLabel = "HEX", description = "Our CA GUID (default: from the MAC).")
    Values.@Nullable Guid guid;

    @Option(names = "--trace-regs", description = "Show each register write.")
    boolean traceRegisters;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Record every frame.")
    @Nullable
    Path pcap;

    @Option(names = "--counters", description = "At the end, show the counts of messages and drops.")
    boolean counters;

    @Option(names = "--json", description = "Print JSON Lines.")
    boolean json;
}
