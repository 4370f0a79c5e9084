package io.rocecm.host;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * All that describes an endpoint. A setting that both protocols have belongs here, and {@link HostedEndpoint} gives it
 * to each one's builder. What is null keeps the library's default.
 *
 * @param keepAlive the silence after which a peer is probed; zero is never
 */
public record EndpointSettings(
        ProtocolSettings protocol, @Nullable Duration keepAlive, PeerLimits peers) {}
