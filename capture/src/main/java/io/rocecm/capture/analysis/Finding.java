package io.rocecm.capture.analysis;

import java.util.List;

/**
 * Something that the analysis noticed, with its repeats. Immutable.
 *
 * @param message whole sentences about the first occurrence
 * @param count how often it occurred
 * @param frames the first {@link #MAX_LISTED} frames that show it, numbered from 1
 * @param connections the {@linkplain ConnectionReport#number() numbers} of the first connections that it concerns
 */
public record Finding(
        FindingCode code, Severity severity, String message, long count, List<Long> frames, List<Long> connections) {
    /** The longest list of frames or connections in a report. */
    public static final int MAX_LISTED = 20;

    public Finding {
        frames = List.copyOf(frames);
        connections = List.copyOf(connections);
    }
}
