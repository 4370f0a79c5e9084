package io.rocecm.tools.options;

import io.rocecm.api.ConnectionOptions;
import picocli.CommandLine.Option;

/** What either end offers for RDMA READs. */
public final class DepthOptions {
    @Option(
            names = "--max-reads-out",
            paramLabel = "N",
            description = "RDMA READs that we want outstanding (default: 16).")
    private int out = ConnectionOptions.defaults().maxReadsOut();

    @Option(names = "--max-reads-in", paramLabel = "N", description = "RDMA READs that we serve at once (default: 16).")
    private int in = ConnectionOptions.defaults().maxReadsIn();

    public ConnectionOptions.Builder toBuilder() {
        return ConnectionOptions.builder().maxReadsOut(out).maxReadsIn(in);
    }
}
