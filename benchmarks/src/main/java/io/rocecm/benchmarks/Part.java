package io.rocecm.benchmarks;

/** Something that {@code benchmarks/run} can run alone. */
@FunctionalInterface
interface Part {
    void run(Report report, Size size) throws Exception;

    /** A small run shows that a part works; its speeds mean nothing. */
    enum Size {
        FULL,
        SMALL;

        int of(int full, int small) {
            return this == FULL ? full : small;
        }
    }
}
