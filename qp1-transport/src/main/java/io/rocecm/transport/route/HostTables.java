package io.rocecm.transport.route;

import io.rocecm.api.MacAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What the kernel knows of the network. Every call answers at once, from any thread. */
public interface HostTables {
    /** In place of an interface's index. */
    int ANY_INTERFACE = 0;

    List<Nic> interfaces() throws IOException;

    /**
     * The kernel's own choice, or nothing if it would not send there.
     *
     * @param from an address that this host holds
     */
    Optional<Path> path(@Nullable InetAddress from, InetAddress peer, int interfaceIndex) throws IOException;

    /** The neighbours that the kernel has an entry for, resolved or not. */
    Map<Hop, Neighbour> neighbours() throws IOException;

    /** Makes the kernel resolve a neighbour, or check a stale one. */
    void solicit(Hop hop) throws IOException;

    /** Calls back, on any thread, once it is watching, and from then on when an interface or an address may have changed. */
    Watch watch(Runnable onChange);

    /** Lasts until it is closed. */
    @FunctionalInterface
    interface Watch {
        void close();
    }

    /**
     * A network interface.
     *
     * @param mac zero unless it is Ethernet
     * @param addresses link-local ones carry their scope
     */
    record Nic(
            int index,
            String name,
            boolean up,
            boolean asksNeighbours,
            MacAddress mac,
            int mtu,
            Optional<Tag> tag,
            List<InetAddress> addresses) {
        public OptionalInt vlan() {
            return tag.map(found -> OptionalInt.of(found.id())).orElse(OptionalInt.empty());
        }

        /** Whether this interface's frames pass through the other: it is the same, or a VLAN on it. */
        boolean runsOver(Nic other) {
            return index == other.index
                    || tag.filter(found -> found.parent() == other.index).isPresent();
        }
    }

    /**
     * What makes an interface a VLAN.
     *
     * @param egressPriorities from Linux's packet priority to the priority in the tag
     */
    record Tag(int id, int parent, Map<Integer, Integer> egressPriorities) {}

    /**
     * A route.
     *
     * @param source null if the host has no address to send from
     * @param local whether the peer is this host
     */
    record Path(Hop hop, @Nullable InetAddress source, boolean local, int hopLimit) {}

    /** An address on one interface's link. */
    record Hop(int interfaceIndex, InetAddress address) {}

    /** An entry of the neighbour table. Its MAC is zero unless it is fresh or stale. */
    record Neighbour(State state, MacAddress mac) {
        /** How far the kernel trusts the entry. */
        public enum State {
            FRESH,
            STALE,
            ASKING,
            FAILED
        }
    }
}
