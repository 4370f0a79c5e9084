package io.rocecm.testkit.conform;

/** No scenario can run: the peer does not answer or does not listen, or the run was told to stop. */
public final class RunAbortedException extends Exception {
    private static final long serialVersionUID = 1;

    RunAbortedException(String why) {
        super(why);
    }
}
