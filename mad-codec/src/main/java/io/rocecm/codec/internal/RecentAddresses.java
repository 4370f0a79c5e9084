package io.rocecm.codec.internal;

import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Gives the same object for an address that was seen lately. Reading a frame's addresses then allocates nothing, and a
 * peer's connections share theirs. Thread-safe.
 */
public final class RecentAddresses {
    private static final int SLOT_BITS = 8;
    private static final AtomicReferenceArray<Entry> SLOTS = new AtomicReferenceArray<>(2 << SLOT_BITS);

    private record Entry(long high, long low, InetAddress address) {}

    private RecentAddresses() {}

    /** Unlike {@code getAddress}, this makes no array. */
    public static int bitsOf(Inet4Address address) {
        return address.hashCode();
    }

    public static InetAddress ipv4(int bits) {
        return find(0, bits, false);
    }

    /** An IPv6 address, even if it is an IPv4-mapped one. */
    public static InetAddress ipv6(long high, long low) {
        return find(high, low, true);
    }

    private static InetAddress find(long high, long low, boolean ipv6) {
        int slot = 2 * ((Long.hashCode(high ^ low) * 0x9E37_79B9) >>> (Integer.SIZE - SLOT_BITS)) + (ipv6 ? 1 : 0);
        Entry entry = SLOTS.get(slot);
        if (entry == null || entry.high != high || entry.low != low) {
            entry = new Entry(high, low, create(high, low, ipv6));
            SLOTS.set(slot, entry);
        }
        return entry.address;
    }

    private static InetAddress create(long high, long low, boolean ipv6) {
        try {
            return ipv6
                    ? Inet6Address.getByAddress(
                            null,
                            ByteBuffer.allocate(16).putLong(high).putLong(low).array(),
                            -1)
                    : InetAddress.getByAddress(
                            ByteBuffer.allocate(4).putInt((int) low).array());
        } catch (UnknownHostException e) {
            throw new AssertionError("addresses have 4 or 16 bytes", e);
        }
    }
}
