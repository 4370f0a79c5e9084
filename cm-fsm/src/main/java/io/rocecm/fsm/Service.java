package io.rocecm.fsm;

import io.rocecm.api.ServiceAddress;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** A listener, as the state machine keeps it. */
public final class Service {
    /** Whoever stands for the application. The state machine never reads it. */
    public final Object owner;

    final ServiceAddress address;
    final int backlog;

    final Set<CmId> undecided = new LinkedHashSet<>();
    private final Map<InetAddress, ServiceAddress> onHosts = new HashMap<>();

    public Service(ServiceAddress address, int backlog, Object owner) {
        this.address = address;
        this.backlog = backlog;
        this.owner = owner;
    }

    /** As with sockets on Linux, the IPv6 wildcard takes IPv4 too. */
    boolean covers(InetAddress host) {
        InetAddress own = address.host();
        return own.isAnyLocalAddress() ? own instanceof Inet6Address || host instanceof Inet4Address : own.equals(host);
    }

    /** The service on one of our addresses. Its connections share the value, which keeps each of them small. */
    ServiceAddress at(InetAddress local) {
        return onHosts.computeIfAbsent(local, host -> new ServiceAddress(host, address.serviceId()));
    }
}
