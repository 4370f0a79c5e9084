package io.rocecm.ernic.model;

import static io.rocecm.ernic.MemoryRegion.Access.LOCAL;
import static io.rocecm.ernic.MemoryRegion.Access.REMOTE_READ_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.TransferException;
import io.rocecm.transport.Loop;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The data path on a real loop, with the default executors. A stalled loop shows as a test that never ends. */
@Timeout(60)
class ThreadsTest {
    private static final int LARGE = 64 << 10;

    private final Loop loop = Loop.start();
    private final HeldMemory memory = new HeldMemory(loop);
    private final Board client;
    private final Board server;
    private final Connection connection;
    private final DataPath ours;
    private final DataPath theirs;

    ThreadsTest() throws Exception {
        MemoryNetwork network = new MemoryNetwork(loop);
        client = board(Board.model(Generation.V3).dma(memory), network.attach(Board.host("10.0.0.1:1")));
        server = board(Board.model(Generation.V3), network.attach(Pair.SERVER.host()));
        ConnectionOptions options = ConnectionOptions.builder()
                .deviceOptions(
                        ErnicOptions.builder().slotBytes(LARGE).receiveDepth(4).build())
                .build();
        CompletableFuture<Connection> accepted = new CompletableFuture<>();
        server.endpoint.listen(Pair.SERVER, request -> request.accept(options).thenAccept(accepted::complete));
        connection = client.endpoint.connect(Pair.SERVER, options).get();
        ours = DataPath.of(connection);
        theirs = DataPath.of(accepted.get());
    }

    private static Board board(ErnicModel.Builder model, Transport wire) throws IOException {
        return new Board(model.build(), Generation.V3, wire, same -> same);
    }

    @AfterEach
    void close() {
        memory.release();
        client.close();
        server.close();
        loop.close();
    }

    @Test
    void aSendThatIsStillCopiedKeepsItsTurnAndLetsTheLoopGoOn() throws Exception {
        var first = hold(() -> ours.send(Pair.bytes(LARGE)));
        CompletableFuture<Void> second = ours.send(new byte[] {2});
        assertLoopGoesOn();
        assertThat(second).isNotDone();

        memory.release();
        assertThat(theirs.receive().get()).isEqualTo(Pair.bytes(LARGE));
        assertThat(theirs.receive().get()).startsWith(2);
        first.get().get();
        second.get();
    }

    @Test
    void aConnectionEndsWhileASendIsStillCopied() throws Exception {
        var send = hold(() -> ours.send(Pair.bytes(LARGE)));
        connection.disconnect().get();
        memory.release();
        assertThat(send.get().handle((done, failure) -> failure).get()).isInstanceOf(TransferException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOperationCompletesOnARegionThatIsBeingCopied(boolean reading) throws Exception {
        MemoryRegion near = ours.register(LARGE, LOCAL);
        MemoryRegion far = theirs.register(64, REMOTE_READ_WRITE);
        var copy = hold(() -> {
            if (!reading) {
                near.write(64, new byte[LARGE - 64]);
            }
            return near.read(0, LARGE);
        });
        ours.write(near, 0, 64, far.address(), far.key()).get();
        memory.release();
        assertThat(copy.get()).hasSize(LARGE);
    }

    @Test
    void dataMovesWhileARegionIsZeroed() throws Exception {
        var region = hold(() -> ours.register(LARGE, REMOTE_READ_WRITE));
        ours.send(new byte[1]).get();
        assertLoopGoesOn();
        memory.release();
        assertThat(region.get().size()).isEqualTo(LARGE);
    }

    @Test
    void aLargeMessageIsCopiedOutAwayFromTheLoop() throws Exception {
        theirs.send(Pair.bytes(LARGE)).get();
        CompletableFuture<byte[]> message = memory.hold(ours::receive);
        ours.send(new byte[1]).get();
        memory.release();
        assertThat(message.get()).isEqualTo(Pair.bytes(LARGE));
    }

    @Test
    void soIsWhatAnEndedConnectionHasLeftInItsRing() throws Exception {
        theirs.send(Pair.bytes(LARGE)).get();
        var ending = memory.hold(connection::disconnect);
        CompletableFuture.runAsync(() -> {}, loop).get();
        memory.release();
        ending.get();
        assertThat(ours.receive().get()).isEqualTo(Pair.bytes(LARGE));
    }

    @Test
    void receivesCompleteInTheOrderOfTheirMessages() throws Exception {
        List<Integer> seen = Collections.synchronizedList(new ArrayList<>());
        for (int pair = 0; pair < 100; pair++) {
            CompletableFuture<Void> first = theirs.receive().thenAccept(message -> {
                // Gives the second every chance to overtake.
                LockSupport.parkNanos(200_000);
                seen.add(message[0] & 0xFF);
            });
            CompletableFuture<Void> second = theirs.receive().thenAccept(message -> seen.add(message[0] & 0xFF));
            ours.send(new byte[] {(byte) (2 * pair)});
            ours.send(new byte[] {(byte) (2 * pair + 1)});
            CompletableFuture.allOf(first, second).get();
        }

        assertThat(seen).hasSize(200).isSorted();
    }

    private <T> CompletableFuture<T> hold(Supplier<T> call) throws Exception {
        return memory.hold(() -> CompletableFuture.supplyAsync(call, task -> new Thread(task).start()));
    }

    /** Has the loop poll our path, and waits until it has. */
    private void assertLoopGoesOn() throws Exception {
        CompletableFuture<byte[]> nothing = ours.receive();
        CompletableFuture.runAsync(() -> {}, loop).get();
        assertThat(nothing.cancel(false)).isTrue();
    }
}
