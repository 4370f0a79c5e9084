package io.rocecm.host.daemon;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.host.EndpointSettings;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that describes a daemon.
 *
 * @param defaults for what a client's request leaves open
 * @param ernicDefaults likewise; null unless the device is an ERNIC
 */
public record DaemonSettings(
        EndpointSettings endpoint,
        Path socket,
        int socketMode,
        ConnectionOptions defaults,
        @Nullable Supplier<ErnicOptions.Builder> ernicDefaults) {}
