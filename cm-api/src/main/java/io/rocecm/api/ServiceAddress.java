package io.rocecm.api;

import io.rocecm.api.internal.AddressText;
import io.rocecm.api.internal.Checks;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * A host and a service on it. The service is nearly always a port, as in librdmacm's TCP port space; RoCE also takes
 * any raw 64-bit service id.
 */
public record ServiceAddress(InetAddress host, long serviceId) {
    private static final long TCP_PORT_SPACE = 0x0106_0000L;
    private static final int MAX_PORT = 0xFFFF;

    public ServiceAddress {
        Objects.requireNonNull(host, "host");
    }

    /** A port of 0 to 65535. RoCE neither listens on nor connects to 0, and its ports are apart from TCP's and UDP's. */
    public static ServiceAddress of(InetAddress host, int port) {
        return new ServiceAddress(host, TCP_PORT_SPACE | Checks.inRange("port", port, 0, MAX_PORT));
    }

    /** Throws {@link IllegalArgumentException} if the address is unresolved. */
    public static ServiceAddress of(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("unknown host '" + address.getHostString() + "'");
        }
        return of(address.getAddress(), address.getPort());
    }

    /** A port on every local address, for listening. */
    public static ServiceAddress wildcard(int port) {
        return of(parseHost("::"), port);
    }

    /**
     * Reads {@code HOST:PORT} or {@code [V6]:PORT}. A link-local address takes {@code %scope}, and {@code 0x} with 16
     * hex digits in the port's place is a raw service id. A host name is looked up, which may block.
     *
     * @throws IllegalArgumentException naming what is wrong with the text
     */
    public static ServiceAddress parse(String text) {
        String address = text.strip();
        int colon = address.lastIndexOf(':');
        if (colon < 0 || address.endsWith("]")) {
            throw new IllegalArgumentException("'" + address + "' has no port: write HOST:PORT or [V6]:PORT");
        }
        String host = address.substring(0, colon);
        String service = address.substring(colon + 1);
        if (host.contains(":") && !host.startsWith("[")) {
            throw new IllegalArgumentException("'" + address + "' is ambiguous: write an IPv6 address as [V6]:PORT");
        }
        if (service.matches("0[xX]\\p{XDigit}{16}")) {
            return new ServiceAddress(parseHost(host), Long.parseUnsignedLong(service.substring(2), 16));
        }
        int port = service.matches("[0-9]{1,9}") ? Integer.parseInt(service) : 0;
        if (port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException(
                    "port '" + service + "' is neither 1 to 65535 nor a service id (0x and 16 hex digits)");
        }
        return of(parseHost(host), port);
    }

    /** Reads the host part alone, by the rules of {@link #parse}. */
    public static InetAddress parseHost(String text) {
        return AddressText.parse(text.strip());
    }

    /** Writes an address as people do: IPv6 in the short form of RFC 5952. */
    public static String formatHost(InetAddress host) {
        return AddressText.format(host);
    }

    /** The port, unless the service id is outside the TCP port space. */
    public OptionalInt port() {
        return (serviceId & ~MAX_PORT) == TCP_PORT_SPACE
                ? OptionalInt.of((int) serviceId & MAX_PORT)
                : OptionalInt.empty();
    }

    /** The form that {@link #parse} reads. */
    @Override
    public String toString() {
        String name = formatHost(host);
        OptionalInt port = port();
        return (name.contains(":") ? "[" + name + "]" : name) + ":"
                + (port.isPresent() ? Integer.toString(port.getAsInt()) : String.format("0x%016x", serviceId));
    }
}
