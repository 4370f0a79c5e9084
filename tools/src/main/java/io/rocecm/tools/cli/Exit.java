package io.rocecm.tools.cli;

/** Exit statuses. */
public final class Exit {
    public static final int DONE = 0;
    /** The connection or the check failed. */
    public static final int FAILED = 1;
    /** Bad usage, unreadable input, a device that cannot be opened, a failed write, or a fault of our own. */
    public static final int UNUSABLE = 2;

    private Exit() {}
}
