package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No peer may delay another, and closing leaves no peer with an open connection. On the endpoint's defaults. */
class FairnessTest {
    private static final InetAddress CLIENT = ServiceAddress.parseHost("192.0.2.1");
    private static final ServiceAddress LIVE = ServiceAddress.parse("192.0.2.2:7471");
    private static final ServiceAddress DEAD = ServiceAddress.parse("192.0.2.3:7471");

    /** CM messages in a socket's buffer, when net.core.rmem_max is Linux's default. */
    private static final int SOCKET_BUFFER = 332;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final Endpoint server = RoceEndpoint.open(network.attach(LIVE.host()));
    private long serverIdleAt;
    private int queued;

    @BeforeEach
    void listen() throws IOException {
        server.listen(LIVE, ConnectionRequest::accept);
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 254, 1_000_000})
    void connectsToADeadHostDoNotDelayOneToALiveHost(int queuePairs) {
        Endpoint client = RoceEndpoint.builder(network.attach(CLIENT))
                .device(QueuePairPort.none(2, queuePairs + 1))
                .open();
        List<CompletableFuture<Connection>> hopeless =
                Stream.generate(() -> client.connect(DEAD)).limit(5000).toList();
        loop.runFor(Duration.ofMillis(450));
        long began = loop.nanoTime();

        assertThat(loop.join(client.connect(LIVE)).isEstablished()).isTrue();
        assertThat(loop.nanoTime()).isEqualTo(began);
        loop.runFor(Duration.ofSeconds(90));
        assertThat(hopeless.stream().allMatch(CompletableFuture::isCompletedExceptionally))
                .isTrue();
    }

    @Test
    void closingWaitsForAPeerThatKeepsAnswering() {
        Endpoint client = connected(6000);
        slowServer(Duration.ofMillis(1), true);
        client.close();
        loop.runFor(Duration.ofSeconds(1));

        assertThat(server.connections().size()).isZero();
        assertThat(client.counters()).containsEntry("unconfirmed.dreq", 0L);
    }

    @Test
    void closingReachesAPeerThatNeverConfirmsAndCountsThat() {
        Endpoint client = connected(6000);
        slowServer(Duration.ofNanos(20_000), false);
        client.close();
        assertThat(Duration.ofNanos(loop.nanoTime())).isBetween(Duration.ofSeconds(2), Duration.ofSeconds(3));
        loop.runFor(Duration.ofSeconds(1));

        assertThat(server.connections().size()).isZero();
        assertThat(client.counters()).containsEntry("unconfirmed.dreq", 6000L);
    }

    @Test
    void aPeerThatAnswersVerySlowlyCannotHoldUpClosingForLong() {
        Endpoint client = connected(100);
        slowServer(Duration.ofSeconds(1), true);
        client.close();

        assertThat(Duration.ofNanos(loop.nanoTime())).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(31));
    }

    private Endpoint connected(int count) {
        Endpoint client = RoceEndpoint.open(network.attach(CLIENT));
        for (int i = 0; i < count; i++) {
            loop.join(client.connect(LIVE));
        }
        loop.runFor(Duration.ZERO);
        return client;
    }

    /** What does not fit into the server's socket is lost. */
    private void slowServer(Duration forAMessage, boolean answers) {
        network.intercept(frame -> {
            if (frame.ip().destination().equals(CLIENT)) {
                if (answers) {
                    network.deliver(frame);
                }
            } else if (queued < SOCKET_BUFFER) {
                queued++;
                serverIdleAt = Math.max(serverIdleAt, loop.nanoTime()) + forAMessage.toNanos();
                loop.schedule(Duration.ofNanos(serverIdleAt - loop.nanoTime()), () -> {
                    queued--;
                    network.deliver(frame);
                });
            }
        });
    }
}
