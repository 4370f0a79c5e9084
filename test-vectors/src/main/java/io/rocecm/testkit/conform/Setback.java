package io.rocecm.testkit.conform;

import org.jspecify.annotations.Nullable;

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
        /** The scenario could not reach its point, so it says nothing about the peer. */
        NOT_APPLICABLE
    }

    final Kind kind;
    /** 0 if no step stopped it. */
    final int line;
    /** Null if the peer did nothing that a step objects to. */
    final transient @Nullable Symptom symptom;

    Setback(Kind kind, int line, String why, @Nullable Symptom symptom) {
        super(why, null, false, false);
        this.kind = kind;
        this.line = line;
        this.symptom = symptom;
    }

    static Setback skip(int line, String why) {
        return new Setback(Kind.NOT_APPLICABLE, line, why, null);
    }

    Setback blockedBy(String scenario) {
        String fields = symptom == null || symptom.mismatches().isEmpty()
                ? ""
                : " in " + String.join(", ", symptom.wrongFields());
        return new Setback(Kind.NOT_APPLICABLE, line, "blocked by " + scenario + ": " + getMessage() + fields, symptom);
    }
}
