package io.rocecm.api.internal;

/** Lets a few events through in each second, so that a flood from a peer is not a flood in a log. Thread-safe. */
public final class Throttle {
    private static final int PER_SECOND = 20;
    private static final long SECOND_NANOS = 1_000_000_000;

    private long secondBegan;
    private int passed;

    public synchronized boolean allows(long nowNanos) {
        if (passed == 0 || nowNanos - secondBegan >= SECOND_NANOS) {
            secondBegan = nowNanos;
            passed = 0;
        }
        if (passed == PER_SECOND) {
            return false;
        }
        passed++;
        return true;
    }
}
