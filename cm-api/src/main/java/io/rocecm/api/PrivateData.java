package io.rocecm.api;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Immutable bytes that an application sends with a request, a reply or a rejection. RoCE carries no length, so what arrives
 * is filled with zeros and does not equal what was sent: compare {@link #withoutTrailingZeros()}, or send a length.
 */
public final class PrivateData {
    public static final PrivateData EMPTY = new PrivateData(new byte[0], 0);

    private static final byte[] ZEROS = new byte[256];
    /** By size. Most peers send nothing, and their connections share these. */
    private static final List<PrivateData> ALL_ZERO = IntStream.rangeClosed(0, ZEROS.length)
            .mapToObj(size -> new PrivateData(EMPTY.significant, size))
            .toList();

    // RoCE fills private data with zeros. Leaving those out keeps an idle connection small.
    private final byte[] significant;
    private final int size;

    private PrivateData(byte[] significant, int size) {
        this.significant = significant;
        this.size = size;
    }

    /** A copy of the bytes. */
    public static PrivateData of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    /** A copy of part of an array. */
    public static PrivateData of(byte[] bytes, int offset, int length) {
        int end = Objects.checkFromIndexSize(offset, length, bytes.length) + length;
        if (length < ALL_ZERO.size() && Arrays.equals(bytes, offset, end, ZEROS, 0, length)) {
            return ALL_ZERO.get(length);
        }
        while (end > offset && bytes[end - 1] == 0) {
            end--;
        }
        return new PrivateData(Arrays.copyOfRange(bytes, offset, end), length);
    }

    /** Reads pairs of hex digits in either case; anything else is an {@link IllegalArgumentException}. */
    public static PrivateData ofHex(String hex) {
        return of(HexFormat.of().parseHex(hex));
    }

    /** The length in bytes, trailing zeros included. */
    public int size() {
        return size;
    }

    /** A new array of {@link #size()} bytes. */
    public byte[] toBytes() {
        return Arrays.copyOf(significant, size);
    }

    /** Drops the filling, and with it any zeros that ended the sender's own data. */
    public PrivateData withoutTrailingZeros() {
        return new PrivateData(significant, significant.length);
    }

    /** The bytes in lower-case hex. */
    @Override
    public String toString() {
        return HexFormat.of().formatHex(toBytes());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PrivateData that && size == that.size && Arrays.equals(significant, that.significant);
    }

    @Override
    public int hashCode() {
        return 31 * size + Arrays.hashCode(significant);
    }
}
