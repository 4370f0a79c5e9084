package io.rocecm.testkit.conform;

import java.io.IOException;

/** A scenario's text is wrong. The message is one line that starts with {@code FILE:LINE:}. */
public final class ScenarioFormatException extends IOException {
    private static final long serialVersionUID = 1;

    private final int line;

    ScenarioFormatException(String source, int line, String problem) {
        super(source + ":" + line + ": " + problem);
        this.line = line;
    }

    /** Counted from 1. */
    public int line() {
        return line;
    }
}
