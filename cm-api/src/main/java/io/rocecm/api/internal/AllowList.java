package io.rocecm.api.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The networks whose hosts may connect. Immutable. An IPv4-mapped address counts as IPv4, so {@code ::/0} holds no IPv4
 * host. The interface of a link-local address is not compared.
 */
public final class AllowList {
    /** Has no network yet. The first one shuts everyone else out. */
    public static final AllowList EVERYONE = new AllowList(List.of());

    private static final byte[] MAPPED = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1};
    private static final int MAPPED_BITS = MAPPED.length * Byte.SIZE;

    private final List<Network> networks;

    private AllowList(List<Network> networks) {
        this.networks = networks;
    }

    /**
     * This list, and one more network.
     *
     * @throws IllegalArgumentException if the prefix does not fit the address, or a bit behind it is set
     */
    public AllowList with(InetAddress network, int prefixLength) {
        byte[] given = network.getAddress();
        byte[] plain = unmapped(given);
        int skipped = plain.length == given.length ? 0 : MAPPED_BITS;
        String name = AddressText.format(network);
        Checks.inRange("the prefix length of " + name, prefixLength, skipped, given.length * Byte.SIZE);
        byte[] first = masked(given, prefixLength);
        if (!Arrays.equals(first, given)) {
            throw new IllegalArgumentException(name + "/" + prefixLength + " has host bits set: the network is "
                    + format(masked(plain, prefixLength - skipped)) + "/" + (prefixLength - skipped));
        }
        Network added = new Network(plain, prefixLength - skipped);
        return new AllowList(Stream.concat(networks.stream(), Stream.of(added)).toList());
    }

    public boolean allows(InetAddress peer) {
        if (networks.isEmpty()) {
            return true;
        }
        byte[] address = unmapped(peer.getAddress());
        return networks.stream().anyMatch(network -> network.holds(address));
    }

    private static byte[] unmapped(byte[] address) {
        return address.length > MAPPED.length && Arrays.equals(address, 0, MAPPED.length, MAPPED, 0, MAPPED.length)
                ? Arrays.copyOfRange(address, MAPPED.length, address.length)
                : address;
    }

    private static byte[] masked(byte[] address, int prefixLength) {
        byte[] kept = new byte[address.length];
        for (int i = 0; i < kept.length; i++) {
            int bits = Math.max(0, Math.min(prefixLength - i * Byte.SIZE, Byte.SIZE));
            kept[i] = (byte) (address[i] & (0xFF00 >> bits));
        }
        return kept;
    }

    private static String format(byte[] address) {
        try {
            return AddressText.format(InetAddress.getByAddress(address));
        } catch (UnknownHostException e) {
            throw new IllegalStateException("an address has 4 or 16 bytes", e);
        }
    }

    private static final class Network {
        private final byte[] first;
        private final int prefixLength;

        Network(byte[] first, int prefixLength) {
            this.first = first;
            this.prefixLength = prefixLength;
        }

        boolean holds(byte[] address) {
            return Arrays.equals(masked(address, prefixLength), first);
        }
    }
}
