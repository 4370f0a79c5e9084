import org.jspecify.annotations.NullMarked;

/** iWARP endpoints, and the codec for MPA, DDP and RDMAP, which also works on its own. */
@NullMarked
module io.rocecm.iwarp {
    requires transitive io.rocecm.api;
    requires io.netty.common;
    requires io.netty.transport;
    requires jdk.net;

    exports io.rocecm.iwarp;
    exports io.rocecm.iwarp.codec;
}
