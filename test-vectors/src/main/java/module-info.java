import org.jspecify.annotations.NullMarked;

/** The test kit, for this connection manager and for others. */
@NullMarked
module io.rocecm.testkit {
    requires transitive io.rocecm.transport;
    requires io.netty.common;
    requires io.rocecm.ernic.model;
    requires io.rocecm.fsm;
    // Not transitive: javac would then ask every user of the kit for jqwik.
    requires static net.jqwik.api;

    exports io.rocecm.testkit.conform;
    exports io.rocecm.testkit.generate;
    exports io.rocecm.testkit.sim;
    exports io.rocecm.testkit.vectors;
}
