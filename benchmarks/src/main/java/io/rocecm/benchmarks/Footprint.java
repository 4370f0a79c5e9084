package io.rocecm.benchmarks;

import java.lang.management.ManagementFactory;

/** What this process holds. */
final class Footprint {
    private Footprint() {}

    /** The bytes that survive a full collection. */
    static long liveHeap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
