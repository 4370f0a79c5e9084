package io.rocecm.testkit.sim;

import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Runs real endpoints, ERNIC drivers and device models on a simulated clock and network, under faults, and checks
 * invariants after every step. It opens no socket and starts no thread. The same seed and release give the same run.
 */
public final class Simulation {
    private Simulation() {}

    /**
     * Runs episodes of a few hundred connections, with the seeds {@code seed}, {@code seed + 1} and so on, until at
     * least this many connections have been attempted under faults.
     *
     * @throws AssertionError if an invariant breaks. It gives the last events and the episode's seed, which
     *     {@code run(thatSeed, 1)} repeats
     */
    public static Report run(long seed, long connections) {
        return run(seed, connections, Sabotage.NONE);
    }

    static Report run(long seed, long connections, Sabotage sabotage) {
        if (connections < 1) {
            throw new IllegalArgumentException("connections must be at least 1, not " + connections);
        }
        SortedMap<String, Long> counts = new TreeMap<>();
        long episodes = 0;
        long attempted = 0;
        while (attempted < connections) {
            attempted += new Episode(new World(seed + episodes++, sabotage, counts)).play();
        }
        return new Report(episodes, attempted, Collections.unmodifiableSortedMap(counts));
    }

    /**
     * What happened in a run.
     *
     * @param connections the attempts made under faults
     * @param counts by name, such as {@code fault.loss}, {@code client.established} and {@code ended.stale}; the names
     *     are for people, and may change between releases
     */
    public record Report(long episodes, long connections, SortedMap<String, Long> counts) {}
}
