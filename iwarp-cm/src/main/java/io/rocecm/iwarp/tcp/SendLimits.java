package io.rocecm.iwarp.tcp;

import io.rocecm.iwarp.codec.Segment;
import java.util.concurrent.atomic.AtomicLong;

/** How much may wait to be sent, on each connection of an endpoint and on all together. Thread-safe. */
final class SendLimits {
    /** What a waiting message costs beside its bytes, so that empty ones count too. */
    private static final int OVERHEAD = 256;
    /** Each connection's own, however much stalled peers hold. */
    private static final long GUARANTEED = 64 << 10;

    private final long each;
    private final long together;
    private final AtomicLong waiting = new AtomicLong();

    SendLimits(long each) {
        this.each = each;
        together = Math.max(each, Runtime.getRuntime().maxMemory() / 4);
    }

    static long cost(Segment message) {
        return (long) message.size() + OVERHEAD;
    }

    /** Whether a message of any size may join a queue of this many bytes. */
    boolean hasRoom(long queued) {
        return queued < each && (queued < GUARANTEED || waiting.get() < together);
    }

    void add(long bytes) {
        waiting.addAndGet(bytes);
    }

    @Override
    public String toString() {
        return each + " bytes on a connection, and " + together + " on the endpoint";
    }
}
