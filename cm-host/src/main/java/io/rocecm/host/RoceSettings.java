package io.rocecm.host;

import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.model.ErnicModel;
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
    /** All that describes the device, but for its memory, its interrupt and its addresses. */
    public Ernic.Builder driver(RegisterWindow window) {
        Ernic.Builder driver = Ernic.builder(window);
        ernic.applyTo(driver);
        Optional.ofNullable(qp1).ifPresent(given -> given.applyTo(driver));
        Optional.ofNullable(qpns).ifPresent(given -> driver.qpns(given.first(), given.last()));
        return driver;
    }

    /** The model is built to be the device that the settings describe. */
    public ErnicModel buildModel() {
        ErnicModel.Builder chip = ErnicModel.builder(ernic.generation());
        ernic.applyTo(chip);
        Optional.ofNullable(qp1).ifPresent(given -> given.applyTo(chip));
        return chip.build();
    }

    void applyTo(RoceEndpoint.Builder endpoint) {
        Optional.ofNullable(mtu).ifPresent(endpoint::mtu);
        Optional.ofNullable(caGuid).ifPresent(endpoint::caGuid);
        Optional.ofNullable(state).map(StateSettings::journal).ifPresent(endpoint::journal);
    }
}
