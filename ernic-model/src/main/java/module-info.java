import org.jspecify.annotations.NullMarked;

/** An ERNIC in software, for demos and tests. */
@NullMarked
module io.rocecm.ernic.model {
    requires transitive io.rocecm.ernic;

    exports io.rocecm.ernic.model;
}
