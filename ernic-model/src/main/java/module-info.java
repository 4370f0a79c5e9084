import org.jspecify.annotations.NullMarked;

/** An ERNIC in software, for demos and tests. */
@NullMarked
@SuppressWarnings("module") // The module named below is built after this one.
module io.rocecm.ernic.model {
    requires transitive io.rocecm.ernic;

    exports io.rocecm.ernic.model;
    exports io.rocecm.ernic.model.internal to
            io.rocecm.host;
}
