import org.jspecify.annotations.NullMarked;

/** What applications see, whichever protocol makes the connection. */
@NullMarked
module io.rocecm.api {
    requires transitive org.jspecify;

    exports io.rocecm.api;
}
