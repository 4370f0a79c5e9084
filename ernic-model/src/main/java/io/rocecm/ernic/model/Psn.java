package io.rocecm.ernic.model;

/** Packet sequence numbers, which wrap at 24 bits. */
final class Psn {
    private static final int MASK = 0xFF_FFFF;
    private static final int SPARE_BITS = 8;

    private Psn() {}

    static int wrap(long count) {
        return (int) count & MASK;
    }

    /** How far the PSN is ahead of the other; negative if it is behind. */
    static int ahead(int psn, long other) {
        return (psn - (int) other) << SPARE_BITS >> SPARE_BITS;
    }
}
