package io.rocecm.host.doctor;

import java.util.List;

/** How one check came out. Unless it passed, its message says what to do. */
public record Outcome(Verdict verdict, String message) {
    /** As in a conformance run. */
    public enum Verdict {
        PASSED,
        FAILED,
        WARNED,
        SKIPPED
    }

    static Outcome passed(String message) {
        return new Outcome(Verdict.PASSED, message);
    }

    static Outcome failed(String message) {
        return new Outcome(Verdict.FAILED, message);
    }

    static Outcome warned(String message) {
        return new Outcome(Verdict.WARNED, message);
    }

    static Outcome skipped(String message) {
        return new Outcome(Verdict.SKIPPED, message);
    }

    /** Passed, unless there are warnings. */
    static Outcome of(List<String> warnings, String otherwise) {
        return warnings.isEmpty() ? passed(otherwise) : warned(String.join("; also, ", warnings));
    }
}
