package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The mistakes of a driver that is still being written. None may leave a future open. */
class FaultyDeviceTest {
    private static final InetAddress CLIENT = ServiceAddress.parseHost("192.0.2.1");
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final List<String> calls = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            reserve      | no native reserve                                         | reserve
            null reserve | reserve returned null                                     | reserve
            QPN 1        | the device's QPN is 1, but must be 2 to 16777215          | reserve free
            QPN 16777216 | the device's QPN is 16777216, but must be 2 to 16777215   | reserve free
            prepare      | no native prepare                                         | reserve prepare stop free
            null prepare | null was returned in place of a stage                     | reserve prepare stop free
            """)
    void theAttemptFailsAtOnceAndNamesTheMistake(String fault, String words, String expectedCalls) throws IOException {
        try (Endpoint client = open(CLIENT, fault);
                Endpoint server = open(SERVER.host(), "")) {
            server.listen(SERVER, ConnectionRequest::accept);
            Ending ending = failure(client.connect(SERVER));

            assertThat(ending.reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
            assertThat(ending).hasToString("the queue pair failed: " + words);
            assertThat(loop.nanoTime()).isZero();
            loop.runFor(Duration.ofSeconds(1));
            assertThat(calls).containsExactly(("attach " + expectedCalls).split(" "));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop", "free", "close"})
    void aFailedTeardownStillEndsTheConnectionAndTheEndpoint(String fault) throws IOException {
        try (Endpoint server = open(SERVER.host(), "")) {
            server.listen(SERVER, ConnectionRequest::accept);
            Endpoint client = open(CLIENT, fault);
            loop.join(loop.join(client.connect(SERVER)).disconnect());
            loop.join(client.closeAsync());
            assertThat(calls).containsExactly("attach", "reserve", "prepare", "stop", "free", "close");
        }
    }

    @Test
    void aServerIsToldWhichRejectionItsFaultCaused() throws IOException {
        try (Endpoint client = open(CLIENT, "");
                Endpoint server = open(SERVER.host(), "prepare")) {
            CompletableFuture<ConnectionRequest> request = new CompletableFuture<>();
            server.listen(SERVER, request::complete);
            CompletableFuture<Connection> connecting = client.connect(SERVER);
            assertThat(failure(loop.join(request).accept()).rejectReason())
                    .hasValue(3)
                    .isEqualTo(failure(connecting).rejectReason());
        }
    }

    @Test
    void aDeviceThatCannotStartFailsTheOpening() {
        try (Loop thread = Loop.start()) {
            RoceEndpoint.Builder builder = RoceEndpoint.builder(new MemoryNetwork(thread).attach(CLIENT));
            assertThatIllegalArgumentException()
                    .isThrownBy(builder.device(new Faulty("limits"))::open)
                    .withMessageStartingWith("the device's maxMtu is 1500");
            assertThatIllegalStateException()
                    .isThrownBy(builder.device(new Faulty("attach"))::open)
                    .withMessage("the endpoint could not start: no native attach");
            assertThat(calls).containsExactly("attach", "close");
        }
    }

    private Endpoint open(InetAddress address, String fault) {
        return RoceEndpoint.builder(network.attach(address))
                .device(fault.isEmpty() ? QueuePairPort.none() : new Faulty(fault))
                .open();
    }

    private Ending failure(CompletableFuture<Connection> attempt) {
        return ((ConnectionException) catchThrowable(() -> loop.join(attempt)).getCause()).ending();
    }

    private final class Faulty implements QueuePairPort, QueuePairPort.Reservation {
        private final String fault;

        Faulty(String fault) {
            this.fault = fault;
        }

        private <T> T call(String name, T result) {
            calls.add(name);
            if (fault.equals(name)) {
                throw new UnsatisfiedLinkError("no native " + name);
            }
            return fault.equals("null " + name) ? null : result;
        }

        @Override
        public void attach(Scheduler scheduler) {
            call("attach", "");
        }

        @Override
        public Limits limits() {
            return new Limits(fault.equals("limits") ? 1500 : 1024, 16, 1);
        }

        @Override
        public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
            return call("reserve", Optional.of(this));
        }

        @Override
        public int qpn() {
            return fault.startsWith("QPN ") ? Integer.parseInt(fault.substring(4)) : 2;
        }

        @Override
        public CompletionStage<Void> prepare(QueuePair queuePair, Route route) {
            return call("prepare", CompletableFuture.completedStage(null));
        }

        @Override
        public CompletionStage<Void> stop() {
            return call("stop", CompletableFuture.completedStage(null));
        }

        @Override
        public void free() {
            call("free", "");
        }

        @Override
        public void close() {
            call("close", "");
        }
    }
}
