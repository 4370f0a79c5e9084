package io.rocecm.host;

import io.rocecm.ernic.Generation;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Settings with nothing given by hand. */
public final class PlainSettings {
    private PlainSettings() {}

    public static EndpointSettings model(@Nullable Integer mtu, @Nullable Path recording) {
        RouteSettings route = new RouteSettings(List.of(), null, null, null, null, null, null);
        ErnicSettings ernic =
                new ErnicSettings(Generation.V3, null, false, false, false, null, null, null, null, null, null, null);
        return new EndpointSettings(
                new RoceSettings(
                        TransportChoice.UDP,
                        null,
                        route,
                        DeviceChoice.Builtin.MODEL,
                        ernic,
                        null,
                        mtu,
                        null,
                        recording,
                        null),
                null,
                PeerLimits.NONE);
    }
}
