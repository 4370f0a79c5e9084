import org.jspecify.annotations.NullMarked;

/** RoCEv2 endpoints, and the transports that carry their frames. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module io.rocecm.transport {
    requires transitive io.rocecm.api;
    requires transitive io.rocecm.codec;
    requires io.rocecm.fsm;
    requires com.sun.jna;
    requires io.netty.common;
    requires io.netty.transport.classes.epoll;
    requires io.netty.transport.unix.common;
    requires static org.pcap4j.core;

    exports io.rocecm.transport;
    exports io.rocecm.transport.journal to
            io.rocecm.testkit;
    exports io.rocecm.transport.sim to
            io.rocecm.host;
    exports io.rocecm.transport.internal to
            io.rocecm.ernic,
            io.rocecm.ernic.model,
            io.rocecm.capture;
}
