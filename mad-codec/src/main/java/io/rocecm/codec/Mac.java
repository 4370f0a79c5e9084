package io.rocecm.codec;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An Ethernet address. Immutable. Endpoints use {@code MacAddress}: {@code new MacAddress(mac.toLong())} converts.
 */
public final class Mac {
    /** Stands in where a wire has no addresses. */
    public static final Mac ZERO = new Mac(0);

    private static final int SIZE = 6;
    private static final Pattern TEXT = Pattern.compile("\\p{XDigit}{2}([:-]\\p{XDigit}{2}){5}");

    private final long value;

    private Mac(long value) {
        this.value = value;
    }

    /** From the low 48 bits, the first byte on the wire highest. Higher bits are refused. */
    public static Mac of(long value) {
        if (value >>> 48 != 0) {
            throw new IllegalArgumentException(
                    "a MAC address must be 0 to 0xffffffffffff, not 0x" + Long.toHexString(value));
        }
        return new Mac(value);
    }

    /** From six bytes in wire order. */
    public static Mac of(byte[] bytes) {
        if (bytes.length != SIZE) {
            throw new IllegalArgumentException("a MAC address has 6 bytes, not " + bytes.length);
        }
        return new Mac(ByteBuffer.allocate(Long.BYTES).put(2, bytes).getLong());
    }

    /** Reads six pairs of hex digits, in either case, joined by colons or hyphens. Space around them is ignored. */
    public static Mac parse(String text) {
        String address = text.strip();
        if (!TEXT.matcher(address).matches()) {
            throw new IllegalArgumentException("a MAC address looks like 02:00:5e:10:00:01, not '" + text + "'");
        }
        return of(HexFormat.ofDelimiter(":").parseHex(address.replace('-', ':')));
    }

    public long toLong() {
        return value;
    }

    public byte[] toBytes() {
        return Arrays.copyOfRange(ByteBuffer.allocate(Long.BYTES).putLong(value).array(), 2, Long.BYTES);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Mac mac && value == mac.value;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(value);
    }

    @Override
    public String toString() {
        return HexFormat.ofDelimiter(":").formatHex(toBytes());
    }
}
