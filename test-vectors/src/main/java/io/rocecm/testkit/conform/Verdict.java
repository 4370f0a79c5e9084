package io.rocecm.testkit.conform;

/** How a scenario came out. */
public enum Verdict {
    /** The peer did all that the scenario asks. */
    PASSED,
    /** The peer did not do something that is required. */
    FAILED,
    /** The peer did not do something that is only advised. */
    WARNED,
    /** A precondition is missing, so the scenario says nothing about the peer. */
    SKIPPED
}
