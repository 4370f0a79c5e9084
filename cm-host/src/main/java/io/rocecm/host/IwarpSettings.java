package io.rocecm.host;

import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.iwarp.codec.Rtr;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An iWARP endpoint's MPA and TCP. What is null or empty keeps the library's default.
 *
 * @param offeredRtr the ready-to-receive messages of peer-to-peer mode
 */
public record IwarpSettings(
        @Nullable Integer revision,
        boolean fallback,
        boolean crc,
        boolean markers,
        List<Rtr> offeredRtr,
        List<Rtr> acceptedRtr,
        boolean strict,
        @Nullable Integer maxPrivateData,
        Duration firstFpduDelay,
        @Nullable Integer socketBuffers)
        implements ProtocolSettings {
    public IwarpSettings {
        offeredRtr = List.copyOf(offeredRtr);
        acceptedRtr = List.copyOf(acceptedRtr);
    }

    void applyTo(IwarpEndpoint.Builder endpoint) {
        endpoint.fallback(fallback).crc(crc).markers(markers).strict(strict).firstFpduDelay(firstFpduDelay);
        Optional.ofNullable(revision).ifPresent(endpoint::revision);
        Optional.ofNullable(maxPrivateData).ifPresent(endpoint::maxPrivateData);
        Optional.ofNullable(socketBuffers)
                .ifPresent(bytes -> endpoint.receiveBuffer(bytes).sendBuffer(bytes));
        if (!offeredRtr.isEmpty()) {
            endpoint.peerToPeer(offeredRtr.toArray(Rtr[]::new));
        }
        if (!acceptedRtr.isEmpty()) {
            endpoint.acceptRtr(acceptedRtr.toArray(Rtr[]::new));
        }
    }
}
