package io.rocecm.testkit.conform;

import io.rocecm.codec.Mtu;
import java.util.Optional;

/**
 * What the user has told us of the peer's data path.
 *
 * @param echo whether it sends each SEND back
 * @param rping whether it is the server of {@code rping}
 * @param byHand its connection, if it has no CM
 */
record DataPeer(Optional<Region> region, boolean echo, boolean rping, Optional<Link> byHand) {
    /** The built-in scenarios use so many MTUs of a region. */
    static final int REGION_PACKETS = 4;

    /** Memory that we may READ and WRITE. */
    record Region(long address, int key, long size) {}

    /** What the two ends have agreed. A PSN is the first that that side receives. */
    record Link(int peerQpn, int peerPsn, int ownQpn, int ownPsn, int mtu, int depth) {}

    /** That of a plain {@code connect}. */
    int mtu() {
        return byHand.map(Link::mtu).orElse(Mtu.MTU_1024.bytes());
    }

    int leastRegion() {
        return REGION_PACKETS * mtu();
    }

    boolean hasRegion() {
        return region.filter(known -> known.size >= leastRegion()).isPresent();
    }
}
