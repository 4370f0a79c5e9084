package io.rocecm.transport;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mac;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Routes by this host's own interfaces and tables. */
public final class HostRouter implements Router {
    private static final int LOOPBACK_MTU = 65536;

    public HostRouter() {}

    @Override
    public List<Link> links(InetAddress local) throws IOException {
        if (local.isLoopbackAddress()) {
            // All of 127/8 is ours, although the interface lists one address.
            return List.of(new Link(local, MacAddress.ZERO, OptionalInt.empty(), LOOPBACK_MTU));
        }
        List<Link> all = new ArrayList<>();
        for (NetworkInterface device : NetworkInterface.networkInterfaces().toList()) {
            if (device.isUp()) {
                byte[] hardware = device.getHardwareAddress();
                MacAddress mac = hardware == null || hardware.length != 6
                        ? MacAddress.ZERO
                        : new MacAddress(Mac.of(hardware).toLong());
                for (InetAddress address : device.inetAddresses().toList()) {
                    all.add(new Link(address, mac, OptionalInt.empty(), device.getMTU()));
                }
            }
        }
        return Addresses.matching(local, all);
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
        if (!peer.isLoopbackAddress()) {
            return CompletableFuture.failedStage(new ConnectionException(
                    EndReason.NO_NEIGHBOUR, "the MAC address of " + ServiceAddress.formatHost(peer) + " is not known"));
        }
        return CompletableFuture.completedStage(new Route(
                from == null ? peer : from,
                peer,
                MacAddress.ZERO,
                MacAddress.ZERO,
                OptionalInt.empty(),
                Addresses.HOP_LIMIT));
    }
}
