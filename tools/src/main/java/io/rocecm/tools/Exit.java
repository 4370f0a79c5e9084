package io.rocecm.tools;

/** Exit statuses. */
final class Exit {
    static final int DONE = 0;
    /** The connection or the check failed. */
    static final int FAILED = 1;
    /** Bad usage, unreadable input, or a device that cannot be opened. */
    static final int UNUSABLE = 2;

    private Exit() {}
}
