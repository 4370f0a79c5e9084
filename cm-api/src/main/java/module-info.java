import org.jspecify.annotations.NullMarked;

/** What applications see, whichever protocol makes the connection. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module io.rocecm.api {
    requires transitive org.jspecify;
    requires static io.netty.common;
    requires static org.apache.commons.io;

    exports io.rocecm.api;
    exports io.rocecm.api.internal to
            io.rocecm.fsm,
            io.rocecm.transport,
            io.rocecm.ernic,
            io.rocecm.ernic.model,
            io.rocecm.iwarp,
            io.rocecm.capture,
            io.rocecm.host,
            io.rocecm.testkit;
}
