package io.rocecm.codec.cm;

import io.netty.util.NetUtil;
import io.rocecm.codec.internal.RecentAddresses;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/**
 * A port's 128-bit global identifier. On RoCEv2 it is the IP address, with IPv4 written as {@code ::ffff:a.b.c.d}.
 *
 * @param high the first eight bytes
 * @param low the last eight bytes
 */
public record Gid(long high, long low) {
    /** Bytes on the wire. */
    public static final int SIZE = 16;

    public static final Gid ZERO = new Gid(0, 0);

    private static final long IPV4_MAPPED = 0xFFFF_0000_0000L;

    /** The GID of an address of either family. A scope is dropped. */
    public static Gid of(InetAddress address) {
        return address instanceof Inet4Address v4
                ? new Gid(0, IPV4_MAPPED | Integer.toUnsignedLong(RecentAddresses.bitsOf(v4)))
                : of(address.getAddress());
    }

    /** From 16 bytes in wire order. */
    public static Gid of(byte[] bytes) {
        if (bytes.length != SIZE) {
            throw new IllegalArgumentException("a GID has 16 bytes, not " + bytes.length);
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new Gid(buffer.getLong(0), buffer.getLong(Long.BYTES));
    }

    /** An IPv4 address for a mapped GID, and otherwise an IPv6 address without a scope. */
    public InetAddress toAddress() {
        return address(toBytes());
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(SIZE).putLong(high).putLong(low).array();
    }

    @Override
    public String toString() {
        // NetUtil looks through the interfaces when it is first used, which IPv4 can do without.
        InetAddress address = toAddress();
        return address instanceof Inet4Address ? address.getHostAddress() : NetUtil.toAddressString(address);
    }

    static InetAddress address(byte[] bytes) {
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException e) {
            throw new AssertionError("addresses have 4 or 16 bytes", e);
        }
    }
}
