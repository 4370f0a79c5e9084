package io.rocecm.api;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * An Ethernet address.
 *
 * <p>The codec, which does not depend on this module, has its own {@code Mac}: {@code Mac.of(address.bits())}
 * converts.
 *
 * @param bits the six bytes as one big-endian number
 */
public record MacAddress(long bits) {
    /** Stands in where a link has no addresses, as on loopback. */
    public static final MacAddress ZERO = new MacAddress(0);

    public MacAddress {
        if (bits >>> 48 != 0) {
            throw new IllegalArgumentException("MAC address 0x" + Long.toHexString(bits) + " has more than 48 bits");
        }
    }

    /** Reads six pairs of hex digits with colons or hyphens between them. */
    public static MacAddress parse(String text) {
        String mac = text.strip();
        if (!mac.matches("\\p{XDigit}{2}([:-]\\p{XDigit}{2}){5}")) {
            throw new IllegalArgumentException("'" + mac + "' is not a MAC address such as 02:00:00:00:00:01");
        }
        return new MacAddress(Long.parseLong(mac.replaceAll("[:-]", ""), 16));
    }

    @Override
    public String toString() {
        byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(bits).array();
        return HexFormat.ofDelimiter(":").formatHex(Arrays.copyOfRange(bytes, 2, Long.BYTES));
    }
}
