package io.rocecm.codec.internal;

/** Arithmetic on packet sequence numbers, which wrap at 24 bits. */
public final class Psn {
    /** How many there are. */
    public static final int COUNT = 1 << 24;

    private static final int SPARE_BITS = 8;

    private Psn() {}

    /** The PSN that many packets later, or earlier if the count is negative. */
    public static int plus(long psn, long count) {
        return wrap(psn + count);
    }

    public static int wrap(long count) {
        return (int) count & (COUNT - 1);
    }

    /** How far the PSN is ahead of the other; negative if it is behind. */
    public static int ahead(long psn, long other) {
        return (int) (psn - other) << SPARE_BITS >> SPARE_BITS;
    }
}
