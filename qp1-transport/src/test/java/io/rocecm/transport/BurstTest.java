package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.frame.Frame;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many connects at once, on a simulated wire that loses a tenth of the frames, to a server that takes time over each. */
class BurstTest {
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");
    /** CM messages in our socket's buffer, when net.core.rmem_max is Linux's default. */
    private static final int SOCKET_BUFFER = 332;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final Random random = new Random(1);
    private long serverIdleAt = loop.nanoTime();
    private int queued;
    private int mostQueued;

    @ParameterizedTest
    @CsvSource({"10000, 50", "1500, 4000"})
    void allConnectOnceAndEndWithoutOverrunningTheServer(int count, int microsForAMessage) throws IOException {
        network.intercept(frame -> loseOrQueue(frame, microsForAMessage * 1000L));
        List<ConnectionRequest> requests = new ArrayList<>();
        try (Endpoint server = open(SERVER.host());
                Endpoint client = open(ServiceAddress.parseHost("192.0.2.1"))) {
            server.listen(SERVER, request -> {
                requests.add(request);
                request.accept();
            });

            List<CompletableFuture<Connection>> connects =
                    Stream.generate(() -> client.connect(SERVER)).limit(count).toList();
            loop.runFor(Duration.ofMinutes(3));
            assertThat(connects).allMatch(connect -> connect.isDone() && !connect.isCompletedExceptionally());
            assertThat(server.connections().size()).isEqualTo(count);

            List<CompletableFuture<Ending>> endings = new ArrayList<>();
            requests.forEach(request -> endings.add(request.ended()));
            client.connections().forEach(connection -> endings.add(connection.disconnect()));
            loop.runFor(Duration.ofMinutes(3));
            assertThat(endings).allMatch(CompletableFuture::isDone);
            assertThat(requests.size()).isEqualTo(count);
            assertThat(mostQueued).isLessThanOrEqualTo(SOCKET_BUFFER);
        }
    }

    private Endpoint open(InetAddress address) {
        return RoceEndpoint.builder(network.attach(address)).random(random).open();
    }

    private void loseOrQueue(Frame frame, long serviceNanos) {
        if (random.nextInt(10) == 0) {
            return;
        }
        if (!frame.ip().destination().equals(SERVER.host())) {
            network.deliver(frame);
            return;
        }
        mostQueued = Math.max(mostQueued, ++queued);
        serverIdleAt = Math.max(serverIdleAt, loop.nanoTime()) + serviceNanos;
        loop.schedule(Duration.ofNanos(serverIdleAt - loop.nanoTime()), () -> {
            queued--;
            network.deliver(frame);
        });
    }
}
