package io.rocecm.capture.analysis.roce;

/** Arithmetic on packet sequence numbers, which have 24 bits and wrap. */
final class Psn {
    /** A PSN further than this from where it should be is not explained by frames that the capture missed. */
    static final int PLAUSIBLE_GAP = 1 << 16;

    private Psn() {}

    static int plus(int psn, long count) {
        return (int) (psn + count) & 0xFFFFFF;
    }

    /** How far {@code psn} is ahead of {@code base}; negative if it is behind. */
    static int ahead(int psn, int base) {
        return (psn - base) << 8 >> 8;
    }
}
