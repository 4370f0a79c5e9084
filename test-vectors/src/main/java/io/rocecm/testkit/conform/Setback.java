package io.rocecm.testkit.conform;

import java.util.List;

/** Why a scenario stopped before its end. */
final class Setback extends Exception {
    private static final long serialVersionUID = 1;

    /** What follows from it. */
    enum Kind {
        /** The peer sent the wrong thing. */
        WRONG,
        /** The peer sent nothing, and may be gone. */
        SILENT,
        /** A message came at the wrong time, which a stall at either end can also cause. */
        MISTIMED,
        /** A precondition does not hold. */
        NOT_APPLICABLE
    }

    final Kind kind;
    final int line;
    final transient List<Mismatch> mismatches;

    Setback(Kind kind, int line, String why) {
        this(kind, line, why, List.of());
    }

    Setback(Kind kind, int line, String why, List<Mismatch> mismatches) {
        super(why, null, false, false);
        this.kind = kind;
        this.line = line;
        this.mismatches = mismatches;
    }
}
