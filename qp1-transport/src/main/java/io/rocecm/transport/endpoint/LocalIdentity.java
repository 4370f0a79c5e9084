package io.rocecm.transport.endpoint;

import io.rocecm.codec.Mtu;
import io.rocecm.transport.Link;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** What we tell peers about each of our bound addresses: its CA GUID and its MTU. Confined to the loop. */
public final class LocalIdentity {
    private static final long LOCALLY_ADMINISTERED = 0x0200_0000_0000_0000L;

    private record Entry(long caGuid, Mtu mtu) {}

    private final Map<InetAddress, Entry> entries = new HashMap<>();
    private final OptionalLong chosenGuid;
    private final OptionalInt chosenMtu;
    private final int deviceMtu;

    public LocalIdentity(OptionalLong chosenGuid, OptionalInt chosenMtu, int deviceMtu) {
        this.chosenGuid = chosenGuid;
        this.chosenMtu = chosenMtu;
        this.deviceMtu = deviceMtu;
    }

    /** An address keeps its GUID when its link changes, since peers know our connections by it. */
    void add(Link link) {
        Entry known = entries.get(link.address());
        entries.put(
                link.address(),
                new Entry(known == null ? chosenGuid.orElse(guidOf(link)) : known.caGuid(), mtuOf(link)));
    }

    boolean has(InetAddress local) {
        return entries.containsKey(local);
    }

    long caGuid(InetAddress local) {
        return Objects.requireNonNull(entries.get(local)).caGuid();
    }

    Mtu mtu(InetAddress local) {
        return Objects.requireNonNull(entries.get(local)).mtu();
    }

    private Mtu mtuOf(Link link) {
        // The smallest IPv4 link is below the smallest RoCE MTU, but can still carry CM messages.
        int fitting = Mtu.largestWithin(Math.max(link.interfaceMtu(), 576)).bytes();
        return Mtu.ofBytes(chosenMtu.orElse(Math.min(fitting, deviceMtu)));
    }

    /** The same after a restart, which is how a peer recognises our old connections as stale. */
    private static long guidOf(Link link) {
        long mac = link.mac().bits();
        if (mac != 0) {
            // The modified EUI-64 that RoCE NICs use.
            return ((mac >>> 24) << 40 | 0xFFFEL << 24 | (mac & 0xFF_FFFF)) ^ LOCALLY_ADMINISTERED;
        }
        ByteBuffer address = ByteBuffer.wrap(link.address().getAddress());
        long folded = address.capacity() == Integer.BYTES
                ? Integer.toUnsignedLong(address.getInt())
                : address.getLong(0) ^ address.getLong(Long.BYTES);
        return LOCALLY_ADMINISTERED | folded;
    }
}
