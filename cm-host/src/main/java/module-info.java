import org.jspecify.annotations.NullMarked;

/** Assembles, owns and serves endpoints for the {@code rocecm} command. It exports nothing. */
@NullMarked
@SuppressWarnings("requires-automatic") // Prometheus fixes its names in its manifests.
module io.rocecm.host {
    requires com.fasterxml.jackson.core;
    requires com.sun.jna;
    requires io.prometheus.metrics.core;
    requires io.prometheus.metrics.exporter.httpserver;
    requires io.prometheus.metrics.model;
    requires io.rocecm.capture;
    requires io.rocecm.ernic.model;
    requires io.rocecm.iwarp;
    requires jdk.net;
}
