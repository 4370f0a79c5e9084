import org.jspecify.annotations.NullMarked;

/** Assembles, owns and serves endpoints for the {@code rocecm} command. It exports nothing. */
@NullMarked
module io.rocecm.host {
    requires com.fasterxml.jackson.core;
    requires io.rocecm.capture;
    requires io.rocecm.ernic.model;
    requires io.rocecm.iwarp;
    requires jdk.net;
}
