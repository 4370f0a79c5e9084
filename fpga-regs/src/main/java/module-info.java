import org.jspecify.annotations.NullMarked;

/** The driver for AMD's ERNIC. It has not run on silicon. */
@NullMarked
@SuppressWarnings("module") // The modules named below are built after this one.
module io.rocecm.ernic {
    requires transitive io.rocecm.transport;
    requires com.sun.jna;
    requires org.apache.commons.io;

    exports io.rocecm.ernic;
    exports io.rocecm.ernic.device to
            io.rocecm.host;
    exports io.rocecm.ernic.window to
            io.rocecm.host;
    exports io.rocecm.ernic.qp to
            io.rocecm.host;
    exports io.rocecm.ernic.map to
            io.rocecm.ernic.model,
            io.rocecm.host,
            io.rocecm.testkit;
}
