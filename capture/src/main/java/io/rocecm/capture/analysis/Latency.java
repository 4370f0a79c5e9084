package io.rocecm.capture.analysis;

import io.rocecm.capture.packet.Host;
import java.time.Duration;
import java.util.List;

/**
 * How long one step of the handshakes took, from the first transmission to the first answer. Percentiles come from a
 * histogram, and are at most 1.6% too high; the maximum is exact.
 *
 * @param count how many handshakes show both frames, with times
 * @param slowest up to five of the hosts that answered, by falling mean
 */
public record Latency(long count, Duration p50, Duration p90, Duration p99, Duration max, List<PeerTime> slowest) {
    /** How quickly one host answered. */
    public record PeerTime(Host host, long count, Duration mean, Duration max) {}

    public Latency {
        slowest = List.copyOf(slowest);
    }
}
