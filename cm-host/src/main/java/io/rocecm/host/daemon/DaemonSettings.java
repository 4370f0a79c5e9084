package io.rocecm.host.daemon;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.host.EndpointSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that describes a daemon.
 *
 * @param adoptTimeout how long adopted connections wait for their clients
 * @param defaults for what a client's request leaves open
 * @param ernicDefaults likewise; null unless the device is an ERNIC
 */
public record DaemonSettings(
        EndpointSettings endpoint,
        Path socket,
        int socketMode,
        @Nullable ServiceAddress metrics,
        @Nullable Path captureFolder,
        int captureBytes,
        Duration adoptTimeout,
        ConnectionOptions defaults,
        @Nullable Supplier<ErnicOptions.Builder> ernicDefaults) {}
