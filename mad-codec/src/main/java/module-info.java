import org.jspecify.annotations.NullMarked;

/** RoCE frames and connection management messages: bytes to immutable values and back. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module io.rocecm.codec {
    requires transitive org.jspecify;
    requires transitive io.netty.buffer;
    requires transitive io.netty.codec;
    requires transitive io.netty.transport;
    requires io.netty.common;

    exports io.rocecm.codec;
    exports io.rocecm.codec.cm;
    exports io.rocecm.codec.frame;
    exports io.rocecm.codec.netty;
    exports io.rocecm.codec.nvme;
    exports io.rocecm.codec.internal to
            io.rocecm.fsm,
            io.rocecm.transport,
            io.rocecm.ernic,
            io.rocecm.ernic.model,
            io.rocecm.capture,
            io.rocecm.testkit;
}
