package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;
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
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two endpoints on a simulated network. */
class RoceEndpointTest {
    private static final InetAddress CLIENT = ServiceAddress.parseHost("192.0.2.1");
    private static final ServiceAddress SERVER = ServiceAddress.parse("192.0.2.2:7471");
    private static final ServiceAddress SERVER_V6 = ServiceAddress.parse("[2001:db8::2]:7471");

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final ScriptedDevice clientDevice = new ScriptedDevice(2, 3);
    private final ScriptedDevice serverDevice = new ScriptedDevice(10, 19);
    private final Transport clientWire = network.attach(CLIENT, ServiceAddress.parseHost("2001:db8::1"));
    private final Endpoint client =
            RoceEndpoint.builder(clientWire).device(clientDevice).open();
    private final Endpoint server = RoceEndpoint.builder(network.attach(SERVER.host(), SERVER_V6.host()))
            .device(serverDevice)
            .open();
    private final List<ConnectionRequest> requests = new ArrayList<>();
    private final List<CmMessage> wire = new ArrayList<>();
    private final Set<MessageType> loseOnce = new HashSet<>();

    @BeforeEach
    void watchTheWire() {
        network.intercept(frame -> {
            CmMessage message = frame.mad().orElseThrow().message();
            wire.add(message);
            if (!loseOnce.remove(message.type())) {
                network.deliver(frame);
            }
        });
    }

    @AfterEach
    void nothingIsLeftRunning() {
        client.close();
        server.close();
        loop.runFor(Duration.ZERO);
        assertThat(loop.isIdle()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.2:7471", "[2001:db8::2]:7471"})
    void theTwoEndsMirrorEachOther(String address) throws IOException {
        server.listen(7471, requests::add);
        CompletableFuture<Connection> connecting = client.connect(ServiceAddress.parse(address), data(56));
        Connection theirs = loop.join(request().accept(data(196)));
        Connection ours = loop.join(connecting);

        QueuePair mirror = theirs.queuePair();
        assertThat(ours.queuePair())
                .isEqualTo(new QueuePair(2, 10, mirror.receivePsn(), mirror.sendPsn(), 1024, 8, 8, 7, 7, 17, 0));
        assertThat(theirs.privateData()).isEqualTo(data(56).privateData());
        assertThat(ours.privateData()).isEqualTo(data(196).privateData());
        assertThat(List.of(theirs.local(), theirs.peer())).containsExactly(ours.peer(), ours.local());
        assertThat(serverDevice.route.nextHopMac())
                .isEqualTo(MemoryNetwork.macOf(ours.local().host()));
        assertThat(server.connections()).containsExactly(theirs);

        assertThat(loop.join(theirs.disconnect()).reason()).isEqualTo(EndReason.DISCONNECTED);
        assertThat(loop.join(ours.ended()).reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(client.connections()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"REQ", "REP", "RTU", "DREQ", "DREP"})
    void anyMessageMayBeLost(MessageType type) throws IOException {
        loseOnce.add(type);
        Connection ours = connected();
        assertThat(loop.runUntil(() -> !server.connections().isEmpty())).isTrue();
        assertThat(loop.join(ours.disconnect())).hasToString("disconnected");
        assertThat(server.connections()).isEmpty();
        assertThat(wire).filteredOn(message -> message.type() == type).hasSizeGreaterThan(1);
    }

    @Test
    void badInputFailsAtOnceAndLeavesTheRequestUndecided() throws IOException {
        server.listen(SERVER, requests::add);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.connect(SERVER, data(57)))
                .withMessage("private data is 57 bytes, but a RoCE request carries at most 56");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.connect(
                        SERVER, ConnectionOptions.builder().mtu(4096).build()));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.connect(
                        SERVER_V6, ConnectionOptions.builder().from(CLIENT).build()));
        assertThatIllegalArgumentException().isThrownBy(() -> client.connect(ServiceAddress.wildcard(1)));
        assertThatThrownBy(() -> server.listen(7471, requests::add)).isInstanceOf(BindException.class);
        assertThatThrownBy(() -> client.listen(SERVER, requests::add))
                .hasMessage("192.0.2.2 is not an address of this host");

        CompletableFuture<Connection> connecting = client.connect(SERVER);
        ConnectionRequest request = request();
        assertThatIllegalArgumentException().isThrownBy(() -> request.accept(data(197)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> request.reject(data(149).privateData()));
        request.reject(data(148).privateData());
        assertThatIllegalStateException().isThrownBy(request::accept);
        assertThat(failure(connecting).privateData()).isEqualTo(data(148).privateData());
    }

    @Test
    void aHandlerThatThrowsRejectsItsRequest() throws IOException {
        server.listen(SERVER, request -> {
            throw new IOException("on purpose");
        });
        assertThat(failure(client.connect(SERVER)).rejectReason()).hasValue(28);
    }

    @Test
    void aClosedListenersPortCanBeTakenAgain() throws IOException {
        server.listen(SERVER, requests::add).close();
        assertThat(failure(client.connect(SERVER))).hasToString("rejected (8): nothing listens on 192.0.2.2:7471");
        assertThat(connected().isEstablished()).isTrue();
    }

    @Test
    void bothUsersAreToldBothMtus() throws IOException {
        List<Ending> refusals = new ArrayList<>();
        server.listen(SERVER, new RequestHandler() {
            @Override
            public void onRequest(ConnectionRequest request) {
                requests.add(request);
            }

            @Override
            public void onRefused(ServiceAddress peer, Ending why) {
                refusals.add(why);
            }
        });
        refusals.add(failure(
                client.connect(SERVER, ConnectionOptions.builder().mtu(2048).build())));
        assertThat(refusals).hasSize(2).allSatisfy(why -> assertThat(why.text()).contains("(26)", "2048", "1024"));
    }

    @Test
    void aSlowApplicationKeepsThePeerWaitingWithOneMra() throws IOException {
        server.listen(SERVER, requests::add);
        CompletableFuture<Connection> connecting = client.connect(SERVER);
        loop.runFor(Duration.ofSeconds(50));
        request().accept();
        loop.join(connecting);
        assertThat(wire).map(message -> message.type().name()).containsExactly("REQ", "MRA", "REP", "RTU");
    }

    @Test
    void cancellingWithdrawsTheRequestAndALateAcceptFails() throws IOException {
        server.listen(SERVER, requests::add);
        CompletableFuture<Connection> connecting = client.connect(SERVER);
        ConnectionRequest request = request();
        connecting.cancel(false);
        assertThat(loop.join(request.ended()).reason()).isEqualTo(EndReason.ABANDONED);
        assertThat(failure(request.accept()).reason()).isEqualTo(EndReason.ABANDONED);
        assertThat(serverDevice.calls).isEmpty();
    }

    @Test
    void cancellingAtAnyMomentLeavesNoConnection() throws IOException {
        server.listen(SERVER, ConnectionRequest::accept);
        boolean cancelled = true;
        for (int moment = 0; cancelled; moment++) {
            CompletableFuture<Connection> connecting = client.connect(SERVER);
            AtomicInteger tasks = new AtomicInteger(moment);
            loop.runUntil(() -> tasks.getAndDecrement() == 0);
            cancelled = connecting.cancel(false);
            loop.runFor(Duration.ofSeconds(1));
            assertThat(client.connections()).hasSize(cancelled ? 0 : 1).hasSameSizeAs(server.connections());
        }
    }

    @Test
    void aTimeLimitEndsTheAttemptButNotAConnection() throws IOException {
        ConnectionOptions limited =
                ConnectionOptions.builder().timeout(Duration.ofMillis(250)).build();
        assertThat(failure(client.connect(SERVER, limited)).reason()).isEqualTo(EndReason.TIMED_OUT);
        assertThat(loop.nanoTime()).isEqualTo(250_000_000);

        server.listen(SERVER, ConnectionRequest::accept);
        Connection connection = loop.join(client.connect(SERVER, limited));
        loop.runFor(Duration.ofSeconds(1));
        assertThat(connection.isEstablished()).isTrue();
    }

    @Test
    void aSourceThatIsNotOursHasItsOwnReason() {
        assertThat(failure(client.connect(
                                SERVER,
                                ConnectionOptions.builder().from(SERVER.host()).build()))
                        .reason())
                .isEqualTo(EndReason.ADDRESS_UNAVAILABLE);
    }

    @Test
    void connectWaitsForAQpnToLeaveTimewait() throws IOException {
        loop.join(connected().disconnect());
        loop.join(client.connect(SERVER));
        assertThat(loop.nanoTime()).isZero();
        assertThat(loop.join(client.connect(SERVER)).queuePair().localQpn()).isEqualTo(2);
        assertThat(loop.nanoTime()).isEqualTo(4096L << 17);
        assertThat(failure(client.connect(SERVER)).reason()).isEqualTo(EndReason.NO_QUEUE_PAIR);
    }

    @Test
    void aRestartedClientHasTheSameGuidAndGetsInWithTheSameQpn() throws IOException {
        connected();
        loop.runFor(Duration.ZERO);
        Connection old = server.connections().get(0);
        clientWire.close();
        try (Endpoint restarted = RoceEndpoint.open(network.attach(CLIENT))) {
            assertThat(loop.join(restarted.connect(SERVER)).queuePair().localQpn())
                    .isEqualTo(2);
            assertThat(loop.join(old.ended()).reason()).isEqualTo(EndReason.STALE);
        }
        // From the MAC 02:00:c0:00:02:01.
        assertThat(wire)
                .filteredOn(Req.class::isInstance)
                .map(req -> ((Req) req).localCaGuid())
                .containsOnly(0x0000_C0FF_FE00_0201L);
    }

    @Test
    void theGuidCanBeSet() {
        try (Endpoint other = RoceEndpoint.builder(network.attach(ServiceAddress.parseHost("192.0.2.9")))
                .caGuid(42)
                .open()) {
            other.connect(SERVER);
            loop.runFor(Duration.ZERO);
            assertThat(((Req) wire.get(0)).localCaGuid()).isEqualTo(42);
        }
    }

    @Test
    void firstDataFromTheDeviceOrTheApplicationStandsInForTheRtu() throws IOException {
        server.listen(SERVER, requests::add);
        for (Consumer<ConnectionRequest> report : List.<Consumer<ConnectionRequest>>of(
                ConnectionRequest::firstDataSeen, request -> serverDevice.events.firstData())) {
            loseOnce.add(MessageType.RTU);
            CompletableFuture<Connection> connecting = client.connect(SERVER);
            ConnectionRequest request = request();
            CompletableFuture<Connection> accepting = request.accept();
            loop.join(connecting);
            report.accept(request);
            assertThat(loop.join(accepting).history()).last().hasToString("0.000000 s  first data -> ESTABLISHED");
        }
    }

    @Test
    void aFailedPrepareIsRefusedAndTheQueuePairIsStillStoppedAndFreed() throws IOException {
        serverDevice.prepared = CompletableFuture.failedFuture(new IOException("no memory"));
        server.listen(SERVER, requests::add);
        CompletableFuture<Connection> connecting = client.connect(SERVER);
        assertThat(failure(request().accept())).hasToString("the queue pair failed: no memory");
        assertThat(failure(connecting).rejectReason()).hasValue(3);
        loop.runFor(Duration.ofSeconds(1));
        assertThat(serverDevice.calls).containsExactly("prepare 10", "stop 10", "free 10");
        assertThat(clientDevice.calls).containsExactly("free 2");
    }

    @Test
    void aDeviceThatThrowsOnReserveFailsThatAttemptWithItsOwnWords() throws IOException {
        server.listen(SERVER, requests::add);
        serverDevice.reserveFault = new IllegalStateException("card gone");
        client.connect(SERVER);
        assertThat(failure(request().accept())).hasToString("the queue pair failed: card gone");
        clientDevice.reserveFault = serverDevice.reserveFault;
        assertThat(failure(client.connect(SERVER))).hasToString("the queue pair failed: card gone");
    }

    @Test
    void aFatalQueuePairDisconnects() throws IOException {
        Connection connection = connected();
        clientDevice.events.failed("bad key");
        assertThat(loop.join(connection.ended()).reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
        assertThat(server.connections()).isEmpty();
    }

    @Test
    void stopWaitsForAPrepareInProgress() throws IOException {
        clientDevice.prepared = new CompletableFuture<>();
        server.listen(SERVER, ConnectionRequest::accept);
        CompletableFuture<Connection> connecting = client.connect(SERVER);
        loop.runFor(Duration.ZERO);
        connecting.cancel(false);
        loop.runFor(Duration.ofSeconds(1));
        assertThat(clientDevice.calls).containsExactly("prepare 2");

        clientDevice.prepared.complete(null);
        loop.runFor(Duration.ZERO);
        assertThat(clientDevice.calls).containsExactly("prepare 2", "stop 2", "free 2");
        assertThat(wire).noneMatch(Rtu.class::isInstance);
    }

    @Test
    void aDeviceThatNeverStopsDelaysOnlyOurOwnEndingAndKeepsItsQpn() throws IOException {
        Connection ours = connected();
        loop.runFor(Duration.ZERO);
        Connection theirs = server.connections().get(0);
        serverDevice.stopped = new CompletableFuture<>();
        loop.join(ours.disconnect());
        assertThat(loop.nanoTime()).isZero();
        loop.join(theirs.ended());
        assertThat(loop.nanoTime()).isEqualTo(30_000_000_000L);
        assertThat(serverDevice.calls).containsExactly("prepare 10", "stop 10");
    }

    @Test
    void aRequestTellsOfItsPeerAndAConnectionOfItsWay() throws IOException {
        server.listen(SERVER, requests::add);
        CompletableFuture<Connection> connecting = client.connect(
                SERVER, ConnectionOptions.builder().trafficClass(104).mtu(512).build());
        loop.runUntil(() -> !requests.isEmpty());
        ConnectionRequest request = requests.get(0);
        Connection accepted = loop.join(request.accept());

        assertThat(request.peerGuid()).hasValue(0x0000_C0FF_FE00_0201L);
        assertThat(List.of(request.peerQpn(), request.mtu(), request.trafficClass()))
                .map(OptionalInt::getAsInt)
                .containsExactly(2, 512, 104);
        assertThat(accepted.route()).isEqualTo(serverDevice.route);
        assertThat(accepted.route().nextHopMac()).isEqualTo(MemoryNetwork.macOf(CLIENT));
        assertThat(accepted.pathAttributes())
                .isEqualTo(serverDevice.path)
                .isEqualTo(loop.join(connecting).pathAttributes());
        assertThat(serverDevice.path.flowLabel())
                .isEqualTo(((Req) wire.get(0)).primaryPath().flowLabel());
    }

    @Test
    void closeDisconnectsAndFreesWithoutWaitingForTimewait() throws IOException {
        Connection connection = connected();
        CompletableFuture<Connection> justStarted = client.connect(SERVER);
        client.close();
        assertThat(loop.nanoTime()).isZero();
        assertThat(connection.ended().getNow(null).reason()).isEqualTo(EndReason.ENDPOINT_CLOSED);
        assertThat(failure(justStarted).reason()).isEqualTo(EndReason.ENDPOINT_CLOSED);
        assertThat(failure(client.connect(SERVER)).reason()).isEqualTo(EndReason.ENDPOINT_CLOSED);
        assertThat(clientDevice.calls)
                .containsExactlyInAnyOrder("prepare 2", "stop 2", "free 2", "free 3", "close")
                .endsWith("close");
        assertThat(server.connections()).isEmpty();
        assertThatIllegalStateException().isThrownBy(() -> client.listen(1, requests::add));
    }

    @Test
    void closeIsBoundedWhenNeitherThePeerNorTheDeviceAnswers() throws IOException {
        Connection connection = connected();
        loop.runFor(Duration.ZERO);
        network.intercept(frame -> {});
        clientDevice.stopped = new CompletableFuture<>();
        client.close();
        assertThat(loop.nanoTime()).isEqualTo(4_000_000_000L);
        assertThat(connection.ended()).isDone();
    }

    @Test
    void anExecutorThatRefusesLosesNoCompletion() {
        Executor refusing = task -> {
            throw new RejectedExecutionException();
        };
        try (Endpoint other = RoceEndpoint.builder(network.attach(ServiceAddress.parseHost("192.0.2.9")))
                .callbacks(refusing)
                .open()) {
            assertThat(failure(other.connect(SERVER)).reason()).isEqualTo(EndReason.UNREACHABLE);
        }
    }

    private Connection connected() throws IOException {
        server.listen(SERVER, ConnectionRequest::accept);
        return loop.join(client.connect(SERVER));
    }

    private ConnectionRequest request() {
        assertThat(loop.runUntil(() -> !requests.isEmpty())).isTrue();
        return requests.remove(0);
    }

    private Ending failure(CompletableFuture<Connection> attempt) {
        return ((ConnectionException) catchThrowable(() -> loop.join(attempt)).getCause()).ending();
    }

    private static ConnectionOptions data(int size) {
        return ConnectionOptions.builder()
                .privateData(PrivateData.ofHex("5a".repeat(size)))
                .build();
    }
}
