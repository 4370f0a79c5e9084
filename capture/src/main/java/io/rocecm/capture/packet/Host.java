package io.rocecm.capture.packet;

import io.rocecm.codec.cm.Gid;
import java.net.InetAddress;

/**
 * One end of a packet, usable as a key.
 *
 * @param gid the IP address or GID, or {@link Gid#ZERO} if the packet has none
 * @param lid the LID of an InfiniBand packet without GIDs, and otherwise 0
 */
public record Host(Gid gid, int lid) {
    /** The host with this IP address or GID. */
    public static Host of(InetAddress address) {
        return new Host(Gid.of(address), 0);
    }

    /** {@code 192.0.2.1}, {@code 2001:db8::1}, {@code LID 4} or {@code ?}. */
    @Override
    public String toString() {
        if (lid != 0) {
            return "LID " + lid;
        }
        return gid.equals(Gid.ZERO) ? "?" : gid.toString();
    }
}
