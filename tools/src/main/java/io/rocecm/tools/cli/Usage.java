package io.rocecm.tools.cli;

/** Refuses a command line, with one line and status 2. */
public final class Usage {
    private Usage() {}

    public static void refuseIf(boolean contradiction, String message) {
        if (contradiction) {
            throw new IllegalArgumentException(message);
        }
    }
}
