package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mac;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.SlotFormat;
import io.rocecm.transport.Link;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Router;
import io.rocecm.transport.SimulatedLoop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole connections between real endpoints, through drivers, rings and models. */
class Qp1Test {
    private static final String CLIENT = "10.0.0.1:1";
    private static final String SERVER = "10.0.0.2:7471";

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final List<Frame> frames = new ArrayList<>();

    Qp1Test() {
        network.intercept(frame -> {
            frames.add(frame);
            network.deliver(frame);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "V1, 10.0.0.1:1, 10.0.0.2:7471, false, 0x20200",
        "V1, [2001:db8::1]:1, [2001:db8::2]:7471, true, 0x20200",
        "V3, 10.0.0.1:1, 10.0.0.2:7471, true, 0x20200",
        "V3, [2001:db8::1]:1, [2001:db8::2]:7471, false, 0x20200",
        "V4, 10.0.0.1:1, 10.0.0.2:7471, false, 0x180000",
        "V4, [2001:db8::1]:1, [2001:db8::2]:7471, true, 0x180000"
    })
    void ringsWrapAndQueuePairsAreReused(Generation generation, String from, String to, boolean interrupts, int qp1)
            throws IOException {
        Board client = board(generation, from, interrupts);
        Board server = board(generation, to, interrupts);
        server.listen(to);
        for (int round = 0; round < 6; round++) {
            List<Connection> connections = connectMany(client, to, 7);
            assertThat(connections).map(c -> c.queuePair().localQpn()).containsExactlyInAnyOrder(2, 3, 4, 5, 6, 7, 8);
            for (Connection connection : connections) {
                int ours = qp1 + (connection.queuePair().localQpn() - 1) * 0x100;
                int theirs = qp1 + (connection.queuePair().remoteQpn() - 1) * 0x100;
                assertThat(server.model.registers().read(theirs) & 1).isOne();
                assertThat(server.model.registers().read(theirs + 0x48))
                        .isEqualTo(connection.queuePair().localQpn());
                assertThat((server.model.registers().read(theirs + 0x44) + 1) & 0xFF_FFFF)
                        .isEqualTo(client.model.registers().read(ours + 0x40));
            }
            (round % 2 == 0 ? client : server).endpoint.connections().forEach(Connection::close);
            loop.runFor(Duration.ofSeconds(5));
            assertThat(connections).allMatch(connection -> connection.ended().isDone());
        }
        assertThat(frames).hasSize(6 * 7 * 5).allMatch(Frame::hasValidIcrc);
        assertThat(loop.isIdle()).as("no timer is left with interrupts").isEqualTo(interrupts);
        for (Board board : List.of(client, server)) {
            board.close();
            assertThat(board.model.mistakes()).isEmpty();
            assertThat(board.model.drops()).isEmpty();
            assertThat(board.warnings).isEmpty();
        }
        assertThat(loop.isIdle()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "V1, 10.0.0.2:7471, 62",
        "V1, [2001:db8::2]:7471, 82",
        "V3, 10.0.0.2:7471, 68",
        "V3, [2001:db8::2]:7471, 68"
    })
    void slotsAndWorkRequestsHaveTheDriversLayout(Generation generation, String to, int madOffset) throws IOException {
        boolean ipv6 = to.startsWith("[");
        Board server = board(generation, to, false);
        server.listen(to);
        loop.join(plain(ipv6 ? "[2001:db8::1]:1" : CLIENT).connect(ServiceAddress.parse(to)));
        var registers = server.model.registers();
        var memory = server.model.dma();
        assertThat(memory.read(registers.read(0x2_0208) + madOffset, 256))
                .isEqualTo(frames.get(0).payload());
        int request = registers.read(0x2_0210);
        int length = ipv6 ? 338 : 318;
        assertThat(List.of(memory.readWord(request + 8), memory.readWord(request + 12), memory.readWord(request + 16)))
                .containsExactly(0, length, 2);
        assertThat(memory.read(memory.readWord(request + 4), length))
                .isEqualTo(frames.get(1).toBytesWithoutIcrc());
        assertThat(registers.read(0x2_0238)).isOne();
    }

    @ParameterizedTest
    @CsvSource({"false, false, 7", "true, false, 8", "false, true, 7", "true, true, 8"})
    void aFullReceiveRingDropsAndRecoversWhateverTheHardwareDoes(boolean fills, boolean toZero, int room)
            throws IOException {
        ErnicModel model = Board.model(Generation.V3)
                .fillsEverySlot(fills)
                .wrapsToZero(toZero)
                .build();
        Board server = new Board(model, Generation.V3, wire(SERVER), settings -> settings);
        server.listen(SERVER);
        Endpoint client = plain(CLIENT);
        for (int round = 1; round <= 3; round++) {
            List<CompletableFuture<Connection>> refused = Stream.generate(
                            () -> client.connect(ServiceAddress.parse("10.0.0.2:9")))
                    .limit(10)
                    .toList();
            loop.runFor(Duration.ofMillis(100));
            assertThat(refused).filteredOn(CompletableFuture::isDone).hasSize(room);
            assertThat(model.drops()).containsEntry("ring-full", (long) round * (10 - room));
            loop.runFor(Duration.ofSeconds(20));
            assertThat(refused).allMatch(CompletableFuture::isDone);
        }
        assertThat(model.mistakes()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aFullSendRingQueuesInOrder(Generation generation) throws IOException {
        Board client = board(generation, CLIENT, true);
        client.model.stall(1, true);
        for (int port = 1; port <= 7; port++) {
            client.connect("10.0.0.2:" + port);
        }
        loop.runFor(Duration.ofSeconds(12));
        assertThat(frames).isEmpty();
        client.model.stall(1, false);
        loop.runFor(Duration.ofMillis(50));
        assertThat(frames)
                .hasSizeGreaterThanOrEqualTo(12)
                .map(frame -> frame.bth().psn())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(client.model.mistakes()).isEmpty();
    }

    @Test
    void aFailedSendIsCountedAndSentAgain() throws IOException {
        Board client = board(Generation.V3, CLIENT, false);
        board(Generation.V4, SERVER, false).listen(SERVER);
        client.model.failQp1Sends(1);
        loop.join(client.connect(SERVER));
        assertThat(client.endpoint.counters()).containsEntry("dropped.send-failed", 1L);
    }

    @Test
    void theSlotFormatIsItsOwnSetting() throws IOException {
        ErnicModel model =
                Board.model(Generation.V3).slotFormat(SlotFormat.ETHERNET).build();
        new Board(model, Generation.V3, wire(SERVER), settings -> settings.slotFormat(SlotFormat.ETHERNET))
                .listen(SERVER);
        assertThat(loop.join(plain(CLIENT).connect(ServiceAddress.parse(SERVER)))
                        .isEstablished())
                .isTrue();
    }

    @ParameterizedTest
    @EnumSource(Generation.class)
    void aFatalQueuePairDisconnectsAndIsUsableAgain(Generation generation) throws IOException {
        Board client = new Board(Board.model(generation).build(), generation, wire(CLIENT), s -> s.qpns(2, 2));
        Board server = board(generation, SERVER, false);
        server.listen(SERVER);
        Connection connection = connectMany(client, SERVER, 1).get(0);
        client.model.failQueuePair(2, 0x15);
        Ending ending = loop.join(connection.ended());
        assertThat(ending.reason()).isEqualTo(EndReason.QUEUE_PAIR_FAILED);
        assertThat(ending.toString()).contains("code 0x15: wrong R_Key");
        assertThat(loop.join(server.accepted.get(0).join().ended()).reason()).isEqualTo(EndReason.PEER_DISCONNECTED);

        Connection again = loop.join(client.connect(SERVER));
        loop.runFor(Duration.ofSeconds(1));
        assertThat(again.isEstablished()).isTrue();
        assertThat(client.model.mistakes()).isEmpty();
        assertThat(client.warnings).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeadDeviceEndsItsConnections(boolean interrupts) throws IOException {
        Board client = board(Generation.V3, CLIENT, interrupts);
        board(Generation.V3, SERVER, false).listen(SERVER);
        List<Connection> connections = connectMany(client, SERVER, 3);
        client.model.die();
        for (Connection connection : connections) {
            assertThat(loop.join(connection.ended()).toString()).contains("all ones");
        }
        CompletableFuture<Connection> late = client.connect(SERVER);
        loop.runFor(Duration.ofSeconds(1));
        assertThat(late).isCompletedExceptionally();
        loop.join(client.endpoint.closeAsync());
    }

    @Test
    void closingSendsTheLastFramesAndASecondDriverStartsClean() throws IOException {
        Board server = board(Generation.V3, SERVER, false);
        server.listen(SERVER);
        Board first = board(Generation.V3, CLIENT, false);
        connectMany(first, SERVER, 3);
        first.close();
        loop.runFor(Duration.ofSeconds(5));
        assertThat(server.endpoint.connections()).isEmpty();
        Board second = new Board(first.model, Generation.V3, wire(CLIENT), settings -> settings);
        assertThat(connectMany(second, SERVER, 7)).allMatch(Connection::isEstablished);
        assertThat(second.model.mistakes()).isEmpty();
    }

    @Test
    void dataThatOvertakesALostRtuEstablishesOnASharedWire() throws IOException {
        ErnicModel model = ErnicModel.create(Generation.V3);
        Endpoint server = RoceEndpoint.builder(model.share(wire(SERVER)))
                .device(Ernic.builder(model.registers()).dma(model.dma()).open())
                .open();
        server.listen(ServiceAddress.parse(SERVER), request -> request.accept());
        network.intercept(frame -> {
            if (frame.bth().destinationQp() != Bth.CM_QP
                    || !(frame.mad().orElseThrow().message() instanceof Rtu)) {
                network.deliver(frame);
            }
        });
        Connection connection = loop.join(plain(CLIENT).connect(ServiceAddress.parse(SERVER)));
        loop.runFor(Duration.ofMillis(500));
        assertThat(server.connections()).isEmpty();
        network.deliver(Frame.builder()
                .ethernet(Mac.parse("02:00:0a:00:00:01"), Mac.parse("02:00:0a:00:00:02"))
                .addresses(Board.host(CLIENT), Board.host(SERVER))
                .bth(Bth.builder()
                        .opcode(Opcode.RC_SEND_ONLY)
                        .destinationQp(connection.queuePair().remoteQpn())
                        .psn(connection.queuePair().sendPsn())
                        .build())
                .payload(new byte[64])
                .build());
        loop.runFor(Duration.ofMillis(500));
        assertThat(server.connections()).hasSize(1);
    }

    @Test
    void theDeviceHasOneAddressOfAFamily() throws IOException {
        Transport wire = network.attach(Board.host(SERVER), Board.host("10.0.0.3:1"));
        Board server = new Board(Board.model(Generation.V3).build(), Generation.V3, wire, settings -> settings);
        assertThatIOException().isThrownBy(() -> server.listen("0.0.0.0:1")).withMessageContaining("name it");
        server.listen(SERVER);
        server.listen("0.0.0.0:2");
        assertThatIOException()
                .isThrownBy(() -> server.listen("10.0.0.3:1"))
                .withMessageContaining("holds the address 10.0.0.2");
    }

    @ParameterizedTest
    @CsvSource({"V1, 0x0a000001", "V3, 0"})
    void anUnresolvedPeerIsAnsweredOnlyIfItsSlotHasItsMac(Generation generation, int macWord) throws IOException {
        Router known = network.router(Board.host(SERVER));
        Router noNeighbours = new Router() {
            @Override
            public List<Link> links(InetAddress local) throws IOException {
                return known.links(local);
            }

            @Override
            public CompletionStage<Route> route(InetAddress from, InetAddress peer, Scheduler scheduler) {
                return CompletableFuture.failedStage(new ConnectionException(EndReason.NO_NEIGHBOUR, "no answer"));
            }
        };
        ErnicModel model = Board.model(generation).build();
        model.plugInto(wire(SERVER));
        Ernic ernic = Ernic.builder(model.registers())
                .generation(generation)
                .dma(model.dma())
                .open();
        Endpoint server = RoceEndpoint.builder(ernic.qp1(noNeighbours, loop))
                .device(ernic)
                .open();
        server.listen(ServiceAddress.parse(SERVER), request -> request.accept());
        plain(CLIENT).connect(ServiceAddress.parse(SERVER));
        loop.runFor(Duration.ofSeconds(1));
        assertThat(model.registers().read(0x2_0350)).isEqualTo(macWord);
        assertThat(server.connections()).hasSize(macWord == 0 ? 0 : 1);
    }

    @Test
    void qp1NeedsDmaMemory() throws IOException {
        Ernic ernic =
                Ernic.builder(ErnicModel.create(Generation.V3).registers()).open();
        assertThatIOException()
                .isThrownBy(() -> ernic.qp1(network.router(Board.host(SERVER))))
                .withMessage("QP1 needs DMA memory for its rings");
    }

    @Test
    void overUdpOnLoopbackThereAreNoMacs() throws Exception {
        var random = ThreadLocalRandom.current();
        String address =
                "127.%d.%d.%d:7471".formatted(random.nextInt(100, 250), random.nextInt(250), random.nextInt(1, 250));
        UnaryOperator<Ernic.Builder> defaults = settings -> settings;
        try (Board server =
                        new Board(Board.model(Generation.V1).build(), Generation.V1, UdpTransport.open(), defaults);
                Board client =
                        new Board(Board.model(Generation.V3).build(), Generation.V3, UdpTransport.open(), defaults)) {
            server.listen(address);
            assertThat(client.connect(address).get().disconnect().get().reason())
                    .isEqualTo(EndReason.DISCONNECTED);
            assertThat(List.of(client.model, server.model))
                    .allMatch(m -> m.mistakes().isEmpty() && m.drops().isEmpty());
        }
    }

    private List<Connection> connectMany(Board client, String to, int count) {
        List<Connection> connections = Stream.generate(() -> client.connect(to)).limit(count).toList().stream()
                .map(loop::join)
                .toList();
        loop.runFor(Duration.ofMillis(50));
        return connections;
    }

    private Board board(Generation generation, String address, boolean interrupts) throws IOException {
        ErnicModel model = Board.model(generation).build();
        return new Board(model, generation, wire(address), s -> interrupts ? s.interrupts(model.interrupts()) : s);
    }

    private Endpoint plain(String address) {
        return RoceEndpoint.open(wire(address));
    }

    private Transport wire(String address) {
        return network.attach(Board.host(address));
    }
}
