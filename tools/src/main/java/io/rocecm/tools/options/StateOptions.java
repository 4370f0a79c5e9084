package io.rocecm.tools.options;

import static io.rocecm.tools.cli.Usage.refuseIf;

import io.rocecm.host.StateSettings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command whose connections can outlive it. */
public final class StateOptions {
    @Option(
            names = "--state",
            paramLabel = "FILE",
            description = "Keep a journal of connections here, and adopt those of the last run.")
    private @Nullable Path journal;

    @Option(names = "--keep-on-exit", description = "With --state: leave the connections up at the end.")
    private boolean keepOnExit;

    /** For {@link LiveOptions#state}. */
    public @Nullable StateSettings settings() {
        refuseIf(
                keepOnExit && journal == null,
                "--keep-on-exit needs --state FILE, or nobody could take the connections over");
        return journal == null ? null : new StateSettings(journal, keepOnExit);
    }
}
