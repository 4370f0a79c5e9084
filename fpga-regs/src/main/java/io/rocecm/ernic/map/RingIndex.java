package io.rocecm.ernic.map;

/** The device's ring indices: 0 after a reset, and then 1 to the depth, round and round. */
public final class RingIndex {
    private RingIndex() {}

    /** The slot that is handled next. */
    public static int slot(int index, int depth) {
        return index % depth;
    }

    public static int next(int index, int depth) {
        return index % depth + 1;
    }

    /** Compares modulo the depth, since it is not known whether hardware says 0 or the depth after the last slot. */
    public static int pending(int producer, int consumer, int depth) {
        return depth == 0 ? producer - consumer : Math.floorMod(producer - consumer, depth);
    }
}
