import org.jspecify.annotations.NullMarked;

/** The test kit, for this connection manager and for others. */
@NullMarked
module io.rocecm.testkit {
    requires transitive io.rocecm.transport;

    exports io.rocecm.testkit.conform;
}
