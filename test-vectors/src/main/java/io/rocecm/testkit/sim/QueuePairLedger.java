package io.rocecm.testkit.sim;

import io.rocecm.api.Connection;
import io.rocecm.api.QueuePair;
import io.rocecm.testkit.internal.Agreement;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Every queue pair that has run in an episode, on any host. It outlives crashes, so late events can be judged. */
final class QueuePairLedger {
    private record Key(InetAddress host, int qpn, int receivePsn) {}

    private final World world;
    private final Map<Key, Lease> leases = new HashMap<>();

    QueuePairLedger(World world) {
        this.world = world;
    }

    void prepared(Lease lease) {
        QueuePair agreed = lease.agreed();
        leases.put(new Key(lease.route().local(), agreed.localQpn(), agreed.receivePsn()), lease);
    }

    /** An end may call itself established only after both devices were programmed, each as the other's mirror. */
    Optional<Lease> established(Connection connection) {
        QueuePair ours = connection.queuePair();
        Lease own = leases.get(new Key(connection.local().host(), ours.localQpn(), ours.receivePsn()));
        Lease peer = leases.get(new Key(connection.peer().host(), ours.remoteQpn(), ours.sendPsn()));
        world.require(
                own != null && own.agreed().equals(ours),
                () -> connection + " is established, but its device was not given " + ours);
        world.require(
                peer != null && Agreement.mirror(ours, peer.agreed()),
                () -> "the ends of " + connection + " disagree: " + ours + " faces "
                        + (peer == null ? "no queue pair that expects its PSN" : peer.agreed()));
        if (own != null) {
            own.claim(connection);
        }
        return Optional.ofNullable(own);
    }
}
