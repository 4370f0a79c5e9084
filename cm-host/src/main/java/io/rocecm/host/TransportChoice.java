package io.rocecm.host;

import io.rocecm.transport.RawTransport;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;

/**
 * How frames travel.
 *
 * @param interfaceName empty unless the kind is raw
 */
public record TransportChoice(Kind kind, String interfaceName) {
    public static final TransportChoice UDP = new TransportChoice(Kind.UDP, "");

    /** The kinds of transport. */
    public enum Kind {
        UDP,
        RAW,
        QP1,
        IWARP
    }

    /** Opens UDP or raw Ethernet. QP1 is opened through its device. */
    public Transport open(RouteSettings route) throws IOException {
        if (kind == Kind.UDP) {
            return UdpTransport.open(route.newRouter());
        }
        RawTransport.Builder raw = RawTransport.builder(interfaceName).router(route.newRouter());
        Optional.ofNullable(route.vlanPriority()).ifPresent(raw::priority);
        return raw.open();
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + (interfaceName.isEmpty() ? "" : ":" + interfaceName);
    }
}
