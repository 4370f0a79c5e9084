package io.rocecm.tools.capture;

import io.rocecm.capture.decode.DecodedFrame;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Layer;
import java.net.InetAddress;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** The tests by which {@code decode} and {@code diff} choose packets. */
final class Filters {
    private static final int MAX_QPN = 0xFFFFFF;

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

    /** Packets to a queue pair, given in decimal or with {@code 0x}, and the answers to the requests among them. */
    static Predicate<DecodedFrame> queuePair(String text) {
        if (!text.matches("\\d{1,8}|0[xX]\\p{XDigit}{1,6}") || parseQpn(text) > MAX_QPN) {
            throw new IllegalArgumentException(
                    "a QPN must be 0 to " + MAX_QPN + ", in decimal or after 0x, not '" + text + "'");
        }
        int qpn = parseQpn(text);
        return frame -> (frame.packet().has(Layer.BTH) && frame.packet().destinationQp() == qpn)
                || frame.flowQpn().equals(OptionalInt.of(qpn));
    }

    private static int parseQpn(String text) {
        return text.matches("\\d+") ? Integer.parseInt(text) : Integer.decode(text);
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
