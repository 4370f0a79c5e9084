import org.jspecify.annotations.NullMarked;

/** The CM protocol as a state machine with no I/O, thread, clock or random source. Applications use an endpoint. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module io.rocecm.fsm {
    requires transitive io.rocecm.api;
    requires transitive io.rocecm.codec;

    exports io.rocecm.fsm to
            io.rocecm.transport,
            io.rocecm.testkit;
}
