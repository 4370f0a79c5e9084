package io.rocecm.tools.capture;

import io.rocecm.capture.decode.DecodedFrame;
import io.rocecm.capture.packet.Host;
import java.net.InetAddress;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** The tests by which {@code decode} and {@code diff} choose packets. */
final class Filters {
    private Filters() {}

    /** Packets from or to an IP address or GID. */
    static Predicate<DecodedFrame> address(InetAddress address) {
        Host host = Host.of(address);
        return frame -> frame.packet().source().equals(host)
                || frame.packet().destination().equals(host);
    }

    /** Every packet, data too, of the connections whose request asks for this port, 0 to 65535. */
    static Predicate<DecodedFrame> port(int port) {
        if (port < 0 || port > 0xFFFF) {
            throw new IllegalArgumentException("a port must be 0 to 65535, not " + port);
        }
        return frame -> frame.port().equals(OptionalInt.of(port));
    }

    /** Every packet, data too, of the connection with this {@linkplain DecodedFrame#connection() number}. */
    static Predicate<DecodedFrame> connection(long number) {
        return frame -> frame.connection().equals(OptionalLong.of(number));
    }

    /** The frame with this number. */
    static Predicate<DecodedFrame> frame(long number) {
        return frame -> frame.number() == number;
    }

    /** Packets with this {@linkplain DecodedFrame#name() name}, in any case. */
    static Predicate<DecodedFrame> name(String name) {
        return frame -> frame.name().equalsIgnoreCase(name);
    }

    /** CM messages, and no data. Of iWARP: the request, the reply, Terminate, FIN and RST. */
    static Predicate<DecodedFrame> cm() {
        return DecodedFrame::isControl;
    }
}
