package io.rocecm.testkit.sim;

/** What a simulated application throws on purpose. */
final class InjectedFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    InjectedFailure() {
        super("a simulated failure", null, false, false);
    }
}
