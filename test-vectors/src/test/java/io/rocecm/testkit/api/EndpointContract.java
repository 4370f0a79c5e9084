package io.rocecm.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.Listener;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an application may rely on without knowing its protocol. */
abstract class EndpointContract {
    private final ServiceAddress address = ServiceAddress.parse("127.%d.%d.%d:7471"
            .formatted(
                    ThreadLocalRandom.current().nextInt(64, 255),
                    ThreadLocalRandom.current().nextInt(256),
                    ThreadLocalRandom.current().nextInt(1, 255)));
    private final BlockingQueue<ConnectionRequest> requests = new LinkedBlockingQueue<>();
    private final WatchedDevice device = new WatchedDevice();
    private Endpoint server;
    private Endpoint client;
    private Listener listener;

    private record Pair(Connection atClient, Connection atServer) {}

    abstract Endpoint open(QueuePairPort port) throws IOException;

    @BeforeEach
    void openBoth() throws IOException {
        server = open(device);
        client = open(QueuePairPort.none());
        listener = server.listen(address, requests::add);
    }

    @AfterEach
    void closeBoth() {
        client.close();
        server.close();
    }

    @Test
    void aDeviceThatCannotAttachFailsTheOpeningAndIsClosed() {
        WatchedDevice missing = new WatchedDevice();
        missing.absent = true;

        assertThat(catchThrowable(() -> open(missing)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("the endpoint could not start: no card in the slot");
        assertThat(missing.calls).containsExactly("close");
    }

    private Pair establish() throws InterruptedException {
        CompletableFuture<Connection> connecting = client.connect(address);
        Connection accepted = requests.take().accept().join();
        return new Pair(connecting.join(), accepted);
    }

    private static Ending failure(CompletableFuture<?> future) {
        return ((ConnectionException) catchThrowable(future::join).getCause()).ending();
    }

    private static EndReason end(Connection connection) {
        return connection.ended().join().reason();
    }

    private static ConnectionOptions.Builder with(PrivateData data) {
        return ConnectionOptions.builder().privateData(data);
    }

    private static PrivateData filled(int size) {
        byte[] bytes = new byte[size];
        Arrays.fill(bytes, (byte) size);
        return PrivateData.of(bytes);
    }

    @Test
    void bothEndsLearnTheOthersDataAddressAndDepths() throws Exception {
        PrivateData hello = filled(client.limits().connectData());
        PrivateData welcome = filled(server.limits().acceptData());
        CompletableFuture<Connection> connecting =
                client.connect(address, with(hello).maxReadsOut(4).maxReadsIn(8).build());
        ConnectionRequest request = requests.take();
        assertThat(request.privateData()).isEqualTo(hello);
        assertThat(List.of(request.peerMaxReadsOut(), request.peerMaxReadsIn())).containsExactly(4, 8);

        Connection theirs =
                request.accept(with(welcome).maxReadsOut(20).build()).join();
        Connection ours = connecting.join();
        assertThat(ours.privateData()).isEqualTo(welcome);
        assertThat(List.of(ours.peer(), theirs.local())).containsOnly(address);
        assertThat(List.of(theirs.peer(), request.peer())).containsOnly(ours.local());
        assertThat(List.of(ours.queuePair().maxReadsOut(), theirs.queuePair().maxReadsIn()))
                .containsOnly(4);
        assertThat(List.of(ours.queuePair().maxReadsIn(), theirs.queuePair().maxReadsOut()))
                .containsOnly(8);
        assertThat(device.programmed).isCompletedWithValue(theirs.queuePair());
        assertThat(List.of(ours.number(), theirs.number(), request.number())).containsOnly(1L);
        assertThat(client.connections()).containsExactly(ours);
        assertThat(ours.history()).last().extracting(HistoryEntry::state).isEqualTo("ESTABLISHED");
        assertThat(client.counters().values()).contains(1L);
    }

    @Test
    void depthsAreCutToTheDevices() throws Exception {
        ConnectionOptions deep =
                ConnectionOptions.builder().maxReadsOut(200).maxReadsIn(200).build();
        CompletableFuture<Connection> connecting = client.connect(address, deep);
        requests.take().accept(deep);
        QueuePair agreed = connecting.join().queuePair();
        assertThat(List.of(agreed.maxReadsOut(), agreed.maxReadsIn())).containsOnly(32);
    }

    @Test
    void aRejectionCarriesDataAndIsFinal() throws Exception {
        CompletableFuture<Connection> connecting = client.connect(address);
        ConnectionRequest request = requests.take();
        PrivateData why = filled(server.limits().rejectData());
        request.reject(why);
        assertThatIllegalStateException().isThrownBy(request::accept);
        assertThat(failure(connecting).reason()).isEqualTo(EndReason.REJECTED);
        assertThat(failure(connecting).privateData()).isEqualTo(why);
        assertThat(request.ended().join().reason()).isEqualTo(EndReason.REFUSED);
        assertThat(device.calls).isEmpty();
    }

    @Test
    void tooMuchDataFailsAtOnceAndLeavesTheRequestUndecided() throws Exception {
        Endpoint.Limits limits = client.limits();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.connect(
                        address, with(filled(limits.connectData() + 1)).build()));
        CompletableFuture<Connection> connecting = client.connect(address);
        ConnectionRequest request = requests.take();
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        request.accept(with(filled(limits.acceptData() + 1)).build()));
        assertThatIllegalArgumentException().isThrownBy(() -> request.reject(filled(limits.rejectData() + 1)));
        request.accept();
        assertThat(connecting.join().isEstablished()).isTrue();
    }

    @Test
    void eitherEndDisconnects() throws Exception {
        Pair first = establish();
        Pair second = establish();
        first.atClient().close();
        second.atServer().close();
        assertThat(first.atClient().isEstablished()).isFalse();
        assertThat(List.of(end(first.atClient()), end(second.atServer()))).containsOnly(EndReason.DISCONNECTED);
        assertThat(List.of(end(first.atServer()), end(second.atClient()))).containsOnly(EndReason.PEER_DISCONNECTED);
        assertThat(device.calls).filteredOn("stop"::equals).hasSize(2);
        assertThat(server.connections()).isEmpty();
    }

    @Test
    void bothEndsDisconnectAtOnce() throws Exception {
        Pair pair = establish();
        pair.atClient().close();
        pair.atServer().close();
        assertThat(List.of(end(pair.atClient()), end(pair.atServer())))
                .contains(EndReason.DISCONNECTED)
                .isSubsetOf(EndReason.DISCONNECTED, EndReason.PEER_DISCONNECTED);
    }

    @Test
    void aClosedListenerRejectsTheUndecidedKeepsTheAcceptedAndFreesItsPort() throws Exception {
        Pair kept = establish();
        CompletableFuture<Connection> undecided = client.connect(address);
        ConnectionRequest request = requests.take();
        assertThatIOException().isThrownBy(() -> server.listen(address, requests::add));
        listener.close();
        assertThat(failure(undecided).reason()).isEqualTo(EndReason.REJECTED);
        assertThat(failure(request.accept()).reason()).isEqualTo(EndReason.REFUSED);
        assertThat(failure(client.connect(address)).reason()).isEqualTo(EndReason.NO_LISTENER);
        for (int i = 0; i < 20; i++) {
            server.listen(address, requests::add).close();
        }
        assertThat(kept.atServer().isEstablished()).isTrue();
    }

    @Test
    void aHandlerThatThrowsRejects() throws Exception {
        listener.close();
        server.listen(address, request -> {
            throw new IOException("thrown on purpose");
        });
        assertThat(failure(client.connect(address)).reason()).isEqualTo(EndReason.REJECTED);
    }

    @Test
    void aRequestBeyondTheBacklogWaitsItsTurn() throws Exception {
        listener.close();
        server.listen(address, 1, requests::add);
        ConnectionOptions brisk = ConnectionOptions.builder()
                .responseTimeout(Duration.ofMillis(100))
                .build();
        List<CompletableFuture<Connection>> both =
                List.of(client.connect(address, brisk), client.connect(address, brisk));
        ConnectionRequest first = requests.take();
        assertThat(requests.poll(100, TimeUnit.MILLISECONDS)).isNull();
        first.accept();
        requests.take().accept();
        assertThat(both).allMatch(connecting -> connecting.join().isEstablished());
    }

    @Test
    void cancellingWithdrawsTheRequest() throws Exception {
        CompletableFuture<Connection> connecting = client.connect(address);
        ConnectionRequest request = requests.take();
        connecting.cancel(false);
        assertThat(request.ended().join().reason()).isEqualTo(EndReason.ABANDONED);
        assertThat(failure(request.accept()).reason()).isEqualTo(EndReason.ABANDONED);
    }

    @Test
    void aTimeLimitEndsTheAttempt() {
        ConnectionOptions impatient =
                ConnectionOptions.builder().timeout(Duration.ofMillis(50)).build();
        assertThat(failure(client.connect(address, impatient)))
                .isEqualTo(
                        Ending.of(EndReason.TIMED_OUT, "timed out: no connection with " + address + " within 50 ms"));
    }

    @Test
    void thePeerIsAnsweredOnlyOnceTheQueuePairIsReady() throws Exception {
        device.preparing = new CompletableFuture<>();
        CompletableFuture<Connection> connecting = client.connect(address);
        requests.take().accept();
        device.programmed.join();
        assertThatThrownBy(() -> connecting.get(100, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        device.preparing.complete(null);
        assertThat(connecting.join().isEstablished()).isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = {"NO_QUEUE_PAIR", "QUEUE_PAIR_FAILED"})
    void aDeviceThatCannotServeRejects(EndReason reason) throws Exception {
        device.full = reason == EndReason.NO_QUEUE_PAIR;
        device.preparing = CompletableFuture.failedFuture(new IOException("broken"));
        CompletableFuture<Connection> connecting = client.connect(address);
        assertThat(failure(requests.take().accept()).reason()).isEqualTo(reason);
        assertThat(failure(connecting).reason()).isEqualTo(EndReason.REJECTED);
    }

    @ParameterizedTest
    @EnumSource(names = {"QUEUE_PAIR_FAILED", "ACCESS_VIOLATION"})
    void aDevicesErrorEndsBothEnds(EndReason reason) throws Exception {
        Pair pair = establish();
        if (reason == EndReason.ACCESS_VIOLATION) {
            device.events.accessViolation("bad key");
        } else {
            device.events.failed("overheated");
        }
        assertThat(end(pair.atServer())).isEqualTo(reason);
        assertThat(end(pair.atClient())).isIn(EndReason.PEER_DISCONNECTED, EndReason.PEER_TERMINATED);
    }

    @Test
    void closingTheEndpointEndsEverythingAndThenTheDevice() throws Exception {
        Pair pair = establish();
        CompletableFuture<Connection> undecided = client.connect(address);
        requests.take();
        server.close();
        assertThat(end(pair.atServer())).isEqualTo(EndReason.ENDPOINT_CLOSED);
        assertThat(end(pair.atClient())).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(failure(undecided).reason()).isEqualTo(EndReason.REJECTED);
        assertThat(device.calls).containsExactly("prepare", "stop", "free", "close");
        assertThat(failure(server.connect(address)).reason()).isEqualTo(EndReason.ENDPOINT_CLOSED);
        assertThatIllegalStateException().isThrownBy(() -> server.listen(address, requests::add));
    }

    @Test
    void manyConnectAtOnce() throws Exception {
        listener.close();
        server.listen(address, ConnectionRequest::accept);
        List<CompletableFuture<Connection>> all =
                Stream.generate(() -> client.connect(address)).limit(50).toList();
        assertThat(all.stream().map(connecting -> connecting.join().queuePair().localQpn()))
                .doesNotHaveDuplicates();
        assertThat(client.connections()).hasSize(50);
    }
}
