package io.rocecm.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Endpoint;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An endpoint with a journal in a real file, and a peer that stays up. */
class RestartTest {
    private static final ServiceAddress BOARD = ServiceAddress.parse("192.0.2.1:7471");
    private static final ServiceAddress PEER = ServiceAddress.parse("192.0.2.2:7471");

    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final Endpoint peer = RoceEndpoint.open(network.attach(PEER.host()));
    private final List<Connection> adopted = new ArrayList<>();
    private Transport cable;
    private Path file;

    @BeforeEach
    void listen(@TempDir Path folder) throws IOException {
        file = folder.resolve("state");
        peer.listen(PEER, ConnectionRequest::accept);
    }

    private RoceEndpoint.Builder board() {
        cable = network.attach(BOARD.host());
        return RoceEndpoint.builder(cable).journal(file).onAdopted(adopted::add);
    }

    private Endpoint listening(RoceEndpoint.Builder builder) throws IOException {
        Endpoint board = builder.open();
        board.listen(BOARD, ConnectionRequest::accept);
        return board;
    }

    private Connection connect(Endpoint from, ServiceAddress to) {
        Connection made = loop.join(from.connect(
                to,
                ConnectionOptions.builder()
                        .privateData(PrivateData.ofHex("0badcafe"))
                        .trafficClass(104)
                        .build()));
        loop.runFor(Duration.ofMillis(1));
        return made;
    }

    private static List<Object> values(Connection connection) {
        return List.of(
                connection.local(),
                connection.peer(),
                connection.queuePair(),
                connection.route(),
                connection.pathAttributes(),
                connection.privateData());
    }

    @Test
    void connectionsOfBothRolesGoOnAndEitherEndCanDisconnectThem() throws IOException {
        Endpoint first = listening(board());
        Connection toBoard = connect(peer, BOARD);
        connect(first, PEER);
        List<Connection> before = first.connections();

        first.detach();
        Endpoint second = board().open();
        assertThat(second.connections())
                .map(RestartTest::values)
                .isEqualTo(before.stream().map(RestartTest::values).toList());
        loop.runFor(Duration.ofMinutes(5));

        assertThat(adopted).isEqualTo(second.connections()).hasSize(2);
        assertThat(before)
                .noneMatch(connection ->
                        connection.isEstablished() || connection.ended().isDone());
        assertThat(peer.counters()).containsEntry("received.dreq", 0L);
        assertThat(connect(second, PEER).queuePair().localQpn()).isEqualTo(4);
        toBoard.close();
        assertThat(loop.join(adopted.get(0).ended()).reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(loop.join(adopted.get(1).disconnect()).text()).isEqualTo("disconnected");
        second.close();
        assertThat(peer.connections()).isEmpty();
        assertThat(board().open().counters())
                .containsEntry("journal.adopted", 0L)
                .containsEntry("journal.disconnected", 0L);
    }

    @Test
    void whatTheDeviceNoLongerHasGetsADreq() throws IOException {
        Endpoint first = listening(board().device(new ScriptedDevice(2, 8)));
        Connection toBoard = connect(peer, BOARD);
        first.detach();

        Endpoint second = board().device(new ScriptedDevice(2, 8)).open();

        assertThat(loop.join(toBoard.ended()).reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(adopted).isEmpty();
        assertThat(second.counters()).containsEntry("journal.disconnected", 1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withNothingStoredTheFirstAttemptAfterACrashSucceedsAtOnce(boolean boardConnects) throws IOException {
        cable = network.attach(BOARD.host());
        Endpoint crashed = listening(RoceEndpoint.builder(cable));
        for (int i = 0; i < 200; i++) {
            connect(boardConnects ? crashed : peer, boardConnects ? PEER : BOARD);
        }
        cable.close();
        Endpoint board = listening(RoceEndpoint.builder(network.attach(BOARD.host())));
        long began = loop.nanoTime();

        loop.join(boardConnects ? board.connect(PEER) : peer.connect(BOARD));

        assertThat(loop.nanoTime()).isEqualTo(began);
        assertThat(peer.counters()).containsEntry("refused.10", 1L);
    }

    @Test
    void aBoardWithSevenQueuePairsServesThirtyClientsInTurn() throws IOException {
        Endpoint board = listening(board().device(QueuePairPort.none(2, 8)));

        for (int i = 0; i < 30; i++) {
            loop.join(connect(peer, BOARD).disconnect());
        }

        assertThat(board.counters()).containsEntry("sent.rej", 0L).containsEntry("received.rtu", 30L);
    }

    @Test
    void keepAliveSparesOurOwnEndpointInEitherRoleAndNoticesItsDeathAfterARestart() throws IOException {
        Endpoint first = listening(board().keepAlive(Duration.ofSeconds(5)));
        connect(peer, BOARD);
        connect(first, PEER);
        loop.runFor(Duration.ofMinutes(1));
        assertThat(first.connections()).hasSize(2);
        first.detach();
        network.intercept(frame -> {});

        board().keepAlive(Duration.ofSeconds(5)).open();
        loop.runFor(Duration.ofSeconds(11));

        assertThat(adopted)
                .hasSize(2)
                .allSatisfy(connection -> assertThat(connection.ended())
                        .isCompletedWithValueMatching(ending -> ending.reason() == EndReason.UNREACHABLE));
    }

    @Test
    void everyCutOfAJournalOpensAndLosesNothingBeforeIt() throws IOException {
        Endpoint first = listening(board());
        List<Long> lengths = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            connect(peer, BOARD);
            lengths.add(Files.size(file));
        }
        first.detach();
        byte[] whole = Files.readAllBytes(file);
        network.intercept(frame -> {});

        for (int cut = 0; cut <= whole.length; cut++) {
            Files.write(file, Arrays.copyOf(whole, cut));
            long length = cut;
            Endpoint next = board().open();
            assertThat(next.connections()).as("cut at %d", cut).hasSize((int)
                    lengths.stream().filter(end -> end <= length).count());
            next.detach();
        }
    }

    @Test
    void zerosAfterAPowerCutLoseNothingBeforeThem() throws IOException {
        Endpoint first = listening(board());
        connect(peer, BOARD);
        first.detach();
        Files.write(file, new byte[4096], StandardOpenOption.APPEND);

        assertThat(board().open().connections()).hasSize(1);
    }

    @Test
    void aJournalOfFormatOneOpensWhole() throws IOException {
        Files.copy(Path.of(System.getProperty("rocecm.root"), "testdata/formats/journal-1-library.journal"), file);

        List<Connection> connections = board().open().connections();

        assertThat(connections)
                .extracting(
                        connection -> connection.queuePair().localQpn(),
                        connection -> connection.queuePair().trafficClass(),
                        connection ->
                                connection.privateData().withoutTrailingZeros().toString(),
                        connection -> connection.route().nextHopMac())
                .containsExactly(
                        tuple(2, 104, "0badcafe", MemoryNetwork.macOf(PEER.host())),
                        tuple(3, 104, "", MemoryNetwork.macOf(PEER.host())));
        assertThat(connections.get(0).local()).isEqualTo(BOARD);
        assertThat(connections.get(1).peer()).isEqualTo(PEER);
    }

    @Test
    void theFileStaysSmallAndPrivate() throws IOException {
        Endpoint board = listening(board());
        Connection lasting = connect(peer, BOARD);

        for (int i = 0; i < 1000; i++) {
            loop.join(connect(peer, BOARD).disconnect());
            loop.runFor(Duration.ofSeconds(1));
            assertThat(Files.size(file)).isLessThan(70_000);
        }

        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(file.getParent().toFile().list()).containsExactly("state");
        board.detach();
        assertThat(board().open().connections())
                .singleElement()
                .satisfies(kept -> assertThat(kept.queuePair().remoteQpn())
                        .isEqualTo(lasting.queuePair().localQpn()));
    }

    @ParameterizedTest
    @CsvSource({
        "my notes, is not a rocecm journal",
        "rocecm journal 2, is not of format 1",
        "rocecm journal 10, is not of format 1"
    })
    void anotherFileIsRefusedByNameAndLeftAlone(String line, String words) throws IOException {
        Files.writeString(file, line + "\n");

        assertThatThrownBy(board()::open)
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContainingAll(file.toString(), words);
        assertThat(file).hasContent(line);
    }

    @Test
    void anotherDevicesJournalIsRefusedAndLeftAlone() throws IOException {
        Endpoint first = listening(board());
        connect(peer, BOARD);
        first.detach();
        byte[] before = Files.readAllBytes(file);

        assertThatThrownBy(board().device(new ScriptedDevice(2, 8))::open)
                .hasMessageContainingAll(file.toString(), "another device", "no device");
        assertThat(file).hasBinaryContent(before);
    }

    @Test
    void aSecondEndpointIsRefusedAlsoThroughALink() throws IOException {
        board().open();
        Path link = Files.createSymbolicLink(file.resolveSibling("link"), file);

        assertThatThrownBy(board().journal(link)::open).hasMessageContaining("in use");
    }

    @Test
    void aFolderOrAPlaceWithoutOneIsRefused() throws IOException {
        Path dangling = Files.createSymbolicLink(file.resolveSibling("link"), file);
        assertThatThrownBy(board().journal(dangling)::open)
                .hasMessageContaining("a link to a file that does not exist");
        assertThatThrownBy(board().journal(file.getParent())::open).hasMessageContaining("not a regular file");
        assertThatThrownBy(board().journal(file.resolve("state"))::open)
                .hasMessageContaining("its folder does not exist");
    }
}
