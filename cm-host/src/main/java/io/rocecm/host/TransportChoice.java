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
 * @param place the interface of raw Ethernet, or the socket of a bench; otherwise empty
 */
public record TransportChoice(Kind kind, String place) {
    public static final TransportChoice UDP = new TransportChoice(Kind.UDP, "");

    /** The kinds of transport. */
    public enum Kind {
        UDP,
        RAW,
        SIM,
        QP1,
        IWARP
    }

    /** Whether we write the Ethernet headers, and so the VLAN tags. */
    public boolean isEthernet() {
        return kind == Kind.RAW || kind == Kind.SIM;
    }

    /** Opens UDP or raw Ethernet. QP1 is opened through its device, and a bench by a {@link BenchSimulation}. */
    public Transport open(RouteSettings route) throws IOException {
        if (kind == Kind.UDP) {
            return UdpTransport.open(route.newRouter());
        }
        if (kind == Kind.SIM) {
            throw new IllegalArgumentException("this command needs a real wire, not " + this);
        }
        RawTransport.Builder raw = RawTransport.builder(place).router(route.newRouter());
        Optional.ofNullable(route.vlanPriority()).ifPresent(raw::priority);
        return raw.open();
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + (place.isEmpty() ? "" : ":" + place);
    }
}
