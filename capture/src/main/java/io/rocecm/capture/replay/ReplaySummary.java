package io.rocecm.capture.replay;

/**
 * The totals of a replay.
 *
 * @param connections all that the capture holds, SIDR exchanges included
 * @param skipped those of them that were not replayed
 * @param differences remarks of the kind {@link Remark.Kind#DIFFERENCE}
 * @param deliberate remarks of the kind {@link Remark.Kind#DELIBERATE}
 * @param unusedFrames CM frames that name no connection, or are cut too short to tell which
 * @param iwarp whether the capture holds iWARP, which is never replayed and is not counted here
 */
public record ReplaySummary(
        long connections, long skipped, long differences, long deliberate, long unusedFrames, boolean iwarp) {}
