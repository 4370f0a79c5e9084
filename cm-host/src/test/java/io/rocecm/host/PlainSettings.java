package io.rocecm.host;

import io.rocecm.ernic.Generation;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Settings with nothing given by hand. */
public final class PlainSettings {
    private static final RouteSettings ROUTE = new RouteSettings(List.of(), null, null, null, null, null, null);

    private PlainSettings() {}

    public static EndpointSettings model(@Nullable Integer mtu, @Nullable Path recording) {
        return new EndpointSettings(
                new RoceSettings(
                        TransportChoice.UDP,
                        null,
                        ROUTE,
                        DeviceChoice.Builtin.MODEL,
                        ernic(Generation.V3, null),
                        null,
                        mtu,
                        null,
                        recording,
                        null),
                null,
                PeerLimits.NONE);
    }

    static EndpointSettings of(DeviceChoice device, @Nullable StateSettings state) {
        ErnicSettings ernic = ernic(Generation.V3, null);
        QpnRange qpns = new QpnRange(2, 9);
        return new EndpointSettings(
                new RoceSettings(TransportChoice.UDP, null, ROUTE, device, ernic, qpns, null, null, null, state),
                null,
                PeerLimits.NONE);
    }

    public static RoceSettings ofBoard(
            DeviceChoice place,
            Generation generation,
            @Nullable DmaRegion dma,
            @Nullable Qp1Settings qp1,
            QpnRange qpns) {
        return new RoceSettings(
                TransportChoice.UDP, qp1, ROUTE, place, ernic(generation, dma), qpns, null, null, null, null);
    }

    private static ErnicSettings ernic(Generation generation, @Nullable DmaRegion dma) {
        return new ErnicSettings(generation, dma, false, false, false, null, null, null, null, null, null, null, null);
    }
}
