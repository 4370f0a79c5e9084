package io.rocecm.testkit.conform;

/** A choice of scenarios or vectors. */
public enum Suite {
    /** Those of the connection manager. */
    CM,
    /** Those of the reliable connection's data path. */
    DATA,
    ALL
}
