package io.rocecm.tools.cli;

/** Exit statuses. */
public final class Exit {
    public static final int DONE = 0;
    /** The connection or the check failed. */
    public static final int FAILED = 1;
    /** Bad usage, unreadable input, or a device that cannot be opened. */
    public static final int UNUSABLE = 2;

    private Exit() {}
}
