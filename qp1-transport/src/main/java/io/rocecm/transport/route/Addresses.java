package io.rocecm.transport.route;

import io.rocecm.api.ServiceAddress;
import io.rocecm.transport.Link;
import io.rocecm.transport.Router;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;

/** Rules about IP addresses that every transport shares. */
public final class Addresses {
    public static final int HOP_LIMIT = 64;

    private Addresses() {}

    public static boolean sameFamily(InetAddress a, InetAddress b) {
        return (a instanceof Inet4Address) == (b instanceof Inet4Address);
    }

    /** As {@link Router#links}, given all of a host's links. */
    public static List<Link> matching(InetAddress local, List<Link> all) throws BindException {
        List<Link> links =
                all.stream().filter(link -> standsFor(local, link.address())).toList();
        if (links.isEmpty()) {
            throw new BindException(notOurs(local));
        }
        return links;
    }

    public static String notOurs(InetAddress address) {
        return ServiceAddress.formatHost(address) + " is not an address of this host";
    }

    public static boolean standsFor(InetAddress local, InetAddress address) {
        if (local.isAnyLocalAddress()) {
            return local instanceof Inet6Address || address instanceof Inet4Address;
        }
        // InetAddress.equals ignores the scope.
        return local.equals(address) && (scope(local) == 0 || scope(address) == 0 || scope(local) == scope(address));
    }

    public static Optional<InetAddress> sourceFor(InetAddress peer, List<InetAddress> addresses) {
        List<InetAddress> family =
                addresses.stream().filter(own -> sameFamily(own, peer)).toList();
        return family.stream()
                .filter(own -> needsScope(own) == needsScope(peer))
                .findFirst()
                .or(() -> family.stream().findFirst());
    }

    static InetAddress unscoped(InetAddress address) {
        try {
            return scope(address) == 0 ? address : InetAddress.getByAddress(address.getAddress());
        } catch (UnknownHostException wrongLength) {
            throw new AssertionError(wrongLength);
        }
    }

    public static boolean needsScope(InetAddress address) {
        return address instanceof Inet6Address && address.isLinkLocalAddress();
    }

    public static int scope(InetAddress address) {
        return address instanceof Inet6Address v6 && v6.isLinkLocalAddress() ? v6.getScopeId() : 0;
    }
}
