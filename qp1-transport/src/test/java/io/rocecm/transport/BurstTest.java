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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Ten thousand connects at once, on a simulated wire that loses a tenth of the frames and delays the rest. */
class BurstTest {
    private static final int CONNECTS = 10_000;
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");
    /** CM messages in a socket's default receive buffer. */
    private static final int SOCKET_BUFFER = 166;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final Random random = new Random(1);
    private final Map<InetAddress, Integer> onTheirWay = new HashMap<>();
    private int mostOnTheirWay;

    @Test
    void allConnectOnceAndEndWithoutOverrunningASocket() throws IOException {
        network.intercept(this::loseOrDelay);
        List<ConnectionRequest> requests = new ArrayList<>();
        try (Endpoint server = open(SERVER.host());
                Endpoint client = open(ServiceAddress.parseHost("192.0.2.1"))) {
            server.listen(SERVER, request -> {
                requests.add(request);
                request.accept();
            });

            List<CompletableFuture<Connection>> connects =
                    Stream.generate(() -> client.connect(SERVER)).limit(CONNECTS).toList();
            loop.runFor(Duration.ofMinutes(3));
            assertThat(connects).allMatch(connect -> connect.isDone() && !connect.isCompletedExceptionally());
            assertThat(server.connections().size()).isEqualTo(CONNECTS);

            List<CompletableFuture<Ending>> endings = new ArrayList<>();
            requests.forEach(request -> endings.add(request.ended()));
            client.connections().forEach(connection -> endings.add(connection.disconnect()));
            loop.runFor(Duration.ofMinutes(3));
            assertThat(endings).allMatch(CompletableFuture::isDone);
            assertThat(requests.size()).isEqualTo(CONNECTS);
            assertThat(mostOnTheirWay).isLessThanOrEqualTo(SOCKET_BUFFER);
        }
    }

    private Endpoint open(InetAddress address) {
        return RoceEndpoint.builder(network.attach(address)).random(random).open();
    }

    private void loseOrDelay(Frame frame) {
        if (random.nextInt(10) == 0) {
            return;
        }
        InetAddress to = frame.ip().destination();
        mostOnTheirWay = Math.max(mostOnTheirWay, onTheirWay.merge(to, 1, Integer::sum));
        loop.schedule(Duration.ofMillis(1), () -> {
            onTheirWay.merge(to, -1, Integer::sum);
            network.deliver(frame);
        });
    }
}
