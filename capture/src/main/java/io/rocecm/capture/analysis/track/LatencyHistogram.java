package io.rocecm.capture.analysis.track;

import io.netty.util.collection.LongObjectHashMap;
import io.rocecm.capture.analysis.Latency;
import io.rocecm.capture.packet.Host;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Collects the times of one step of the handshake in constant space: 64 buckets for each power of two. */
public final class LatencyHistogram {
    private static final int PRECISION_BITS = 6;
    private static final int SLOWEST_LISTED = 5;

    private static final class Totals {
        final Host host;
        long count;
        double sum;
        long max;

        Totals(Host host) {
            this.host = host;
        }
    }

    private final long[] buckets = new long[Long.SIZE << PRECISION_BITS];
    private final LongObjectHashMap<Totals> byPeer = new LongObjectHashMap<>();
    private long count;
    private long max;

    LatencyHistogram() {}

    /** Records how long a host took to answer. A negative time, from a clock that was set back, is left out. */
    public void add(Peer answerer, long nanos) {
        if (nanos < 0) {
            return;
        }
        int shift = Math.max(Long.SIZE - Long.numberOfLeadingZeros(nanos) - PRECISION_BITS - 1, 0);
        buckets[(shift << PRECISION_BITS) + (int) (nanos >>> shift)]++;
        count++;
        max = Math.max(max, nanos);
        Totals totals = byPeer.get(answerer.key);
        if (totals == null) {
            if (byPeer.size() >= Ledger.MAX_PEERS) {
                return;
            }
            totals = new Totals(answerer.host);
            byPeer.put(answerer.key, totals);
        }
        totals.count++;
        totals.sum += (double) nanos;
        totals.max = Math.max(totals.max, nanos);
    }

    Optional<Latency> toLatency() {
        if (count == 0) {
            return Optional.empty();
        }
        List<Latency.PeerTime> slowest = byPeer.values().stream()
                .map(totals -> new Latency.PeerTime(
                        totals.host,
                        totals.count,
                        Duration.ofNanos(Math.round(totals.sum / (double) totals.count)),
                        Duration.ofNanos(totals.max)))
                .sorted(Comparator.comparing(Latency.PeerTime::mean).reversed())
                .limit(SLOWEST_LISTED)
                .toList();
        return Optional.of(
                new Latency(count, percentile(50), percentile(90), percentile(99), Duration.ofNanos(max), slowest));
    }

    private Duration percentile(int percent) {
        long rank = (count * percent + 99) / 100;
        int bucket = 0;
        for (long below = buckets[0]; below < rank; below += buckets[bucket]) {
            bucket++;
        }
        int shift = Math.max((bucket >>> PRECISION_BITS) - 1, 0);
        long upperEdge = ((bucket - ((long) shift << PRECISION_BITS) + 1) << shift) - 1;
        return Duration.ofNanos(Math.min(upperEdge, max));
    }
}
