package io.rocecm.codec.internal;

import io.rocecm.codec.Field;

/**
 * Reads the headers that every frame has: one load for each four bytes, and two shifts for each field in them. A scan of
 * a capture spends much of its time before the JIT has optimised it, where {@link Field#read} costs ten times as much.
 */
public final class HeaderBits {
    private HeaderBits() {}

    /** Big-endian. */
    public static int int32(byte[] bytes, int at) {
        return bytes[at] << 24 | (bytes[at + 1] & 0xFF) << 16 | (bytes[at + 2] & 0xFF) << 8 | (bytes[at + 3] & 0xFF);
    }

    public static long int64(byte[] bytes, int at) {
        return (long) int32(bytes, at) << 32 | (int32(bytes, at + 4) & 0xFFFF_FFFFL);
    }

    /** A big-endian field, from the aligned four bytes of its header that hold it. */
    public static int in(int word, Field field) {
        return word << field.position() >>> -field.width();
    }

    /** A big-endian field that lies within four aligned bytes of the header, all of which are in the array. */
    public static int read(byte[] bytes, int header, Field field) {
        return in(int32(bytes, header + (field.position() >> 5 << 2)), field);
    }
}
