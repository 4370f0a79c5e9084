import org.jspecify.annotations.NullMarked;

/** iWARP endpoints, and the codec for MPA, DDP and RDMAP, which also works on its own. */
@NullMarked
module io.rocecm.iwarp {
    requires transitive io.rocecm.api;

    exports io.rocecm.iwarp.codec;
}
