package io.rocecm.host.rping;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.DeafOperator;
import io.rocecm.host.HostSurroundings;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.PlainSettings;
import io.rocecm.host.TaskTimers;
import io.rocecm.host.TransportChoice;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RpingRunTest {
    private static final TaskTimers NEVER = (delay, task) -> () -> {};
    private static final RpingRun.Client THREE_PINGS = new RpingRun.Client(64, 3, true, Duration.ofMinutes(1));

    /** An address of our own for UDP port 4791, since other builds may be running on this host. */
    private final ServiceAddress address = ServiceAddress.parse(
            ThreadLocalRandom.current().ints(3, 64, 255).mapToObj(n -> "." + n).reduce("127", String::concat)
                    + ":7174");

    private final CompletableFuture<ConnectionRequest> requested = new CompletableFuture<>();
    private HostedEndpoint server;
    private HostedEndpoint client;
    private Connection serverEnd;
    private Connection clientEnd;

    @BeforeEach
    void connect() throws IOException {
        HostSurroundings real = new HostSurroundings(
                TransportChoice::open, InstantSource.system(), Runnable::run, new DeafOperator(), null);
        server = HostedEndpoint.open(PlainSettings.model(null, null), real);
        client = HostedEndpoint.open(PlainSettings.model(null, null), real);
        server.endpoint().listen(address, requested::complete);
        CompletableFuture<Connection> connecting = client.endpoint().connect(address);
        serverEnd = requested.join().accept().join();
        clientEnd = connecting.join();
    }

    @AfterEach
    void close() {
        client.close();
        server.close();
    }

    @Test
    void bothEndsGoOnOverConnectionsThatTheyAreGiven() throws Exception {
        Transcript heard = new Transcript();
        FutureTask<Boolean> serving =
                new FutureTask<>(() -> new RpingRun(new RpingRun.Server(64), NEVER, heard).over(serverEnd));
        new Thread(serving).start();

        assertThat(new RpingRun(THREE_PINGS, NEVER, new Transcript()).over(clientEnd))
                .isTrue();
        assertThat(serving.get()).isTrue();
        assertThat(heard.lines).containsExactly("rdma-ping-0", "rdma-ping-1", "rdma-ping-2");
    }

    @Test
    void theTimersThatItIsGivenEndAPingThatNobodyAnswers() throws InterruptedException {
        Transcript heard = new Transcript();
        TaskTimers atOnce = (delay, task) -> {
            task.run();
            return () -> {};
        };

        assertThat(new RpingRun(THREE_PINGS, atOnce, heard).over(clientEnd)).isFalse();
        assertThat(heard.lines).containsExactly("no answer within 60000 ms");
    }

    private static final class Transcript implements RpingRun.Observer {
        final List<String> lines = new ArrayList<>();

        @Override
        public boolean pinged(Connection connection, long sequence, byte[] bytes) {
            return lines.add(Rping.text(bytes).split(":")[0]);
        }

        @Override
        public void pingFailed(long sequence, String why) {
            lines.add(why);
        }

        @Override
        public void requested(ConnectionRequest request) {}

        @Override
        public void refused(ServiceAddress peer, Ending why) {}

        @Override
        public void established(Connection connection) {}

        @Override
        public void disconnected(Connection connection, Ending ending) {}
    }
}
