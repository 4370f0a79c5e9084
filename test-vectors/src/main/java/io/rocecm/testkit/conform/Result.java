package io.rocecm.testkit.conform;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;

/**
 * How one scenario came out.
 *
 * @param message why it did not pass; empty if it did
 * @param line where in the scenario's file it stopped; empty if it passed or never started
 * @param transcript a line for each message in either direction, the closing of the connections included
 * @param tries more than 1 if it was run again because only its timing was off, as on a loaded machine
 */
public record Result(
        Scenario scenario,
        Verdict verdict,
        String message,
        OptionalInt line,
        List<Mismatch> mismatches,
        List<String> transcript,
        Duration time,
        int tries) {
    public Result {
        mismatches = List.copyOf(mismatches);
        transcript = List.copyOf(transcript);
    }
}
