package io.rocecm.transport.udp;

import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps the loop awake for a moment after its last work. In a burst the next datagram is microseconds away, and waking a
 * thread costs its sender more than sending does. Confined to the loop.
 */
public final class BriefPolling implements SelectStrategy {
    private static final long POLL_NANOS = 50_000;

    private final LongSupplier nanoTime;
    private boolean polling;
    private long began;

    public BriefPolling() {
        this(System::nanoTime);
    }

    public BriefPolling(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public int calculateStrategy(IntSupplier readySockets, boolean hasTasks) throws Exception {
        int ready = readySockets.get();
        if (ready > 0 || hasTasks) {
            polling = false;
            return ready;
        }
        long now = nanoTime.getAsLong();
        if (!polling) {
            began = now;
        }
        polling = now - began < POLL_NANOS;
        if (!polling) {
            return SELECT;
        }
        // On few cores, whoever will answer may be waiting for this one.
        Thread.yield();
        return CONTINUE;
    }
}
