package io.rocecm.tools;

import io.rocecm.transport.HostRouter;
import io.rocecm.transport.RawTransport;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;

/**
 * A value of {@code --via} or {@code --wire}.
 *
 * @param interfaceName empty unless the kind is raw
 */
record Carrier(Kind kind, String interfaceName) {
    static final Carrier UDP = new Carrier(Kind.UDP, "");

    enum Kind {
        UDP,
        RAW,
        QP1,
        IWARP
    }

    static Carrier parse(String text) {
        String[] parts = Values.trimmed(text).split(":", 2);
        String name = parts.length == 2 ? parts[1].strip() : "";
        for (Kind kind : Kind.values()) {
            if (kind.name().equalsIgnoreCase(parts[0].strip()) && name.isEmpty() != (kind == Kind.RAW)) {
                return new Carrier(kind, name);
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not udp, raw:IFACE (as in raw:eth0), qp1 or iwarp");
    }

    /** Opens UDP or raw Ethernet. QP1 is opened through its device. */
    Transport open(RouteOptions route, HostRouter router) throws IOException {
        if (kind == Kind.UDP) {
            return UdpTransport.open(router);
        }
        RawTransport.Builder raw = RawTransport.builder(interfaceName).router(router);
        Optional.ofNullable(route.vlanPriority).ifPresent(raw::priority);
        return raw.open();
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + (interfaceName.isEmpty() ? "" : ":" + interfaceName);
    }
}
