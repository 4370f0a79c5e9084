package io.rocecm.host;

import io.rocecm.api.internal.AllowList;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Who may connect, and how often.
 *
 * @param allowed empty for everyone
 * @param maxPerPeer null for no limit
 */
public record PeerLimits(List<Network> allowed, @Nullable Integer maxPerPeer) {
    public static final PeerLimits NONE = new PeerLimits(List.of(), null);

    /** Checked at once, so that a mistake is found before any device is opened. */
    public record Network(InetAddress address, int prefixLength) {
        public Network {
            AllowList.EVERYONE.with(address, prefixLength);
        }
    }

    public PeerLimits {
        allowed = List.copyOf(allowed);
    }

    /** Takes the two methods that either protocol's builder has. */
    void applyTo(ObjIntConsumer<InetAddress> allow, IntConsumer limit) {
        allowed.forEach(network -> allow.accept(network.address(), network.prefixLength()));
        Optional.ofNullable(maxPerPeer).ifPresent(limit::accept);
    }
}
