package io.rocecm.codec.internal;

/** The Internet checksum of IPv4 and UDP. */
public final class Checksum {
    private Checksum() {}

    /** The sum of big-endian 16-bit words; an odd last byte is the high half of one. */
    public static long sum(byte[] bytes, int from, int to) {
        long sum = 0;
        int at = from;
        for (; at + 1 < to; at += 2) {
            sum += (bytes[at] & 0xFF) << 8 | (bytes[at + 1] & 0xFF);
        }
        return at < to ? sum + ((bytes[at] & 0xFF) << 8) : sum;
    }

    /** The checksum for a sum. It is zero when the words summed include a correct checksum. */
    public static int finish(long sum) {
        long folded = sum;
        while (folded > 0xFFFF) {
            folded = (folded & 0xFFFF) + (folded >>> 16);
        }
        return (int) folded ^ 0xFFFF;
    }
}
