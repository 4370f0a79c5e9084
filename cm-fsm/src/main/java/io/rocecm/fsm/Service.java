package io.rocecm.fsm;

import io.rocecm.api.ServiceAddress;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.LinkedHashSet;
import java.util.Set;

/** A listener, as the state machine keeps it. */
public final class Service {
    final ServiceAddress address;
    final int backlog;
    final Acceptor acceptor;
    final Set<CmId> undecided = new LinkedHashSet<>();

    public Service(ServiceAddress address, int backlog, Acceptor acceptor) {
        this.address = address;
        this.backlog = backlog;
        this.acceptor = acceptor;
    }

    /** As with sockets on Linux, the IPv6 wildcard takes IPv4 too. */
    boolean covers(InetAddress host) {
        InetAddress own = address.host();
        return own.isAnyLocalAddress() ? own instanceof Inet6Address || host instanceof Inet4Address : own.equals(host);
    }
}
