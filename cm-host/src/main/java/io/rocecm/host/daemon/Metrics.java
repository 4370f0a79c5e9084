package io.rocecm.host.daemon;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.rocecm.api.Connection;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.json.Json;
import io.rocecm.host.json.JsonEvent;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;

/** Serves Prometheus at {@code /metrics}. A scrape reads only what any thread may, so it never waits for the loop. */
final class Metrics implements Observer, Closeable {
    private static final double[] SET_UP_SECONDS = {0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60};

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Gauge connections = Gauge.builder()
            .name("rocecm_connections")
            .help("Connections that were established or adopted, and have not ended")
            .withoutExemplars()
            .register(registry);
    private final Counter endings = Counter.builder()
            .name("rocecm_endings_total")
            .help("Connections, attempts and requests that have ended")
            .labelNames("reason")
            .withoutExemplars()
            .register(registry);
    private final Histogram setUps = Histogram.builder()
            .name("rocecm_setup_seconds")
            .help("From a connect or a peer's request until it is established")
            .classicOnly()
            .classicUpperBounds(SET_UP_SECONDS)
            .withoutExemplars()
            .register(registry);
    private final HTTPServer server;

    /** Takes its port at once, so that a mistake in it leaves the device untouched. */
    Metrics(ServiceAddress address) throws IOException {
        int port = address.port().orElseThrow(() -> new IllegalArgumentException("metrics need a TCP port"));
        // A series that starts at 1 hides its first event from rate().
        for (EndReason reason : EndReason.values()) {
            endings.initLabelValues(Json.word(reason));
        }
        try {
            server = HTTPServer.builder()
                    .inetAddress(address.host())
                    .port(port)
                    .registry(registry)
                    .buildAndStart();
        } catch (IOException e) {
            throw new IOException("cannot serve metrics on " + address + ": " + e.getMessage(), e);
        }
    }

    void watch(HostedEndpoint host, ServedQueuePairs queuePairs) {
        GaugeWithCallback.builder()
                .name("rocecm_free_queue_pairs")
                .help("Queue pairs that are neither in use nor in TIMEWAIT")
                .callback(gauge -> gauge.call(queuePairs.free()))
                .register(registry);
        export(host, "dropped.", "rocecm_drops_total", "cause", "Frames that were dropped");
        export(host, "refused.", "rocecm_refusals_total", "reason", "REJs that we sent, by their code");
        export(host, "retransmitted.", "rocecm_retransmissions_total", "message", "CM messages that we sent again");
    }

    private void export(HostedEndpoint host, String kind, String name, String label, String help) {
        CounterWithCallback.builder()
                .name(name)
                .help(help)
                .labelNames(label)
                .callback(series -> host.counters().forEach((counter, count) -> {
                    if (counter.contains(kind)) {
                        series.call((double) count, counter.replace(kind, ""));
                    }
                }))
                .register(registry);
    }

    @Override
    public void established(Supplier<LogSubject> subject, JsonEvent event, Connection connection, Duration setUp) {
        connections.inc();
        setUps.observe(setUp.toNanos() / 1e9);
    }

    @Override
    public void adopted(Supplier<LogSubject> subject, JsonEvent event, Connection connection) {
        connections.inc();
    }

    @Override
    public void ended(Supplier<LogSubject> subject, JsonEvent event, Ending ending, boolean wasEstablished) {
        endings.labelValues(Json.word(ending.reason())).inc();
        if (wasEstablished) {
            connections.dec();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
