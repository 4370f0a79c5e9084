import org.jspecify.annotations.NullMarked;

/** Assembles and owns endpoints for the {@code rocecm} command. It exports nothing. */
@NullMarked
module io.rocecm.host {
    requires io.rocecm.capture;
    requires io.rocecm.ernic.model;
    requires io.rocecm.iwarp;
}
