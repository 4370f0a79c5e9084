package io.rocecm.host;

import io.rocecm.transport.RoceEndpoint;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A RoCE endpoint's transport and device. What is null keeps the library's default.
 *
 * @param wire UDP, raw Ethernet or a bench; a real device that is reached through its QP1 needs none
 * @param qp1 null unless CM messages pass through the device's QP1
 * @param recording the pcap file that gets every frame
 * @param state null if connections end with the process
 */
public record RoceSettings(
        TransportChoice wire,
        @Nullable Qp1Settings qp1,
        RouteSettings route,
        DeviceChoice device,
        ErnicSettings ernic,
        @Nullable QpnRange qpns,
        @Nullable Integer mtu,
        @Nullable Long caGuid,
        @Nullable Path recording,
        @Nullable StateSettings state)
        implements ProtocolSettings {
    void applyTo(RoceEndpoint.Builder endpoint) {
        Optional.ofNullable(mtu).ifPresent(endpoint::mtu);
        Optional.ofNullable(caGuid).ifPresent(endpoint::caGuid);
        Optional.ofNullable(state).map(StateSettings::journal).ifPresent(endpoint::journal);
    }
}
