package io.rocecm.ernic.model;

import static io.rocecm.ernic.MemoryRegion.Access.LOCAL;
import static io.rocecm.ernic.MemoryRegion.Access.REMOTE_READ;
import static io.rocecm.ernic.MemoryRegion.Access.REMOTE_READ_WRITE;
import static io.rocecm.ernic.TransferException.Reason.FLUSHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.rocecm.api.Connection;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.transport.Loop;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The promises of the driver's data API. */
class DataPathTest {
    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aFullReceiveRingHoldsThePeerBackAndLosesNothing(boolean everySlot, boolean zero) throws IOException {
        Pair pair =
                new Pair(Generation.V3, model -> model.fillsEverySlot(everySlot).wrapsToZero(zero));
        pair.with(ErnicOptions.builder().receiveDepth(4).sendDepth(32)).connect();
        for (int round = 0; round < 3; round++) {
            List<CompletableFuture<Void>> sends = IntStream.range(0, 20)
                    .mapToObj(i -> pair.ours.send(new byte[] {(byte) i}))
                    .toList();
            pair.loop.runFor(Duration.ofMillis(100));
            assertThat(sends).filteredOn(CompletableFuture::isDone).hasSize(everySlot ? 4 : 3);
            for (int i = 0; i < 20; i++) {
                assertThat(pair.loop.join(pair.theirs.receive())).hasSize(512).startsWith(i);
            }
            sends.forEach(pair.loop::join);
        }
        assertThat(pair.naks()).containsOnly(0x30);
        pair.assertClean();
    }

    @Test
    void aFullSendQueueRefusesUntilOneCompletes() throws IOException {
        Pair pair = new Pair().with(ErnicOptions.builder().sendDepth(4)).connect();
        assertThat(pair.ours.capacity()).isEqualTo(3);
        var sends = Stream.generate(() -> pair.ours.send(new byte[1])).limit(3).toList();
        assertThatIllegalStateException()
                .isThrownBy(() -> pair.ours.send(new byte[1]))
                .withMessageContaining("full");
        pair.loop.join(sends.get(0));
        pair.loop.join(pair.ours.send(new byte[1]));
        assertThat(pair.packets)
                .filteredOn(packet -> !packet.opcode().isResponse())
                .hasSize(4);
    }

    @Test
    void aDisconnectFlushesAllThatIsOutstanding() throws IOException {
        Pair pair = new Pair().connect();
        pair.dataWire = frame -> {};
        MemoryRegion local = pair.ours.register(64, LOCAL);
        List<CompletableFuture<?>> outstanding = List.of(
                pair.ours.send(new byte[1]),
                pair.ours.write(local, 0, 64, 0, 1),
                pair.ours.read(local, 0, 64, 0, 1),
                pair.ours.receive());
        pair.serverEnd.close();
        pair.loop.join(pair.clientEnd.ended());
        assertThat(outstanding)
                .allMatch(CompletableFuture::isDone)
                .allMatch(operation -> pair.failure(operation).reason() == FLUSHED);
    }

    @Test
    void messagesOutliveTheirConnectionAndAStaleOneLeavesItsSuccessorAlone() throws IOException {
        Pair pair = new Pair().with(ErnicOptions.builder().qpn(2));
        pair.connectClient();
        pair.loop.join(pair.ours.send(new byte[] {1}));
        pair.loop.join(pair.ours.send(new byte[] {2}));
        pair.loop.join(pair.clientEnd.disconnect());
        pair.loop.runFor(Duration.ofSeconds(10));
        Connection stale = pair.awaitServer().serverEnd;

        pair.connect();
        pair.loop.join(pair.ours.send(new byte[] {3}));
        pair.packets.clear();
        DataPath old = DataPath.of(stale);
        assertThat(pair.loop.join(old.receive())).startsWith(1);
        assertThat(pair.loop.join(old.receive())).startsWith(2);
        assertThat(pair.failure(old.receive()).reason()).isEqualTo(FLUSHED);
        assertThat(pair.failure(old.send(new byte[1])).reason()).isEqualTo(FLUSHED);
        assertThat(pair.loop.join(pair.theirs.receive())).startsWith(3);
        assertThat(pair.packets).isEmpty();
        pair.assertClean();
    }

    @Test
    void callsNearTheEndOvertakeNoEarlierCall() throws IOException {
        Pair pair = new Pair().connect();
        List<String> order = new ArrayList<>();
        List<CompletableFuture<?>> noted = new ArrayList<>();
        Consumer<String> send = name -> noted.add(pair.ours.send(new byte[1]).handle((done, why) -> order.add(name)));
        Consumer<String> receive = name -> noted.add(pair.ours.receive().handle((bytes, why) -> order.add(name)));
        pair.dataWire = frame -> {};
        send.accept("send 1");
        noted.add(pair.ours.receive().whenComplete((bytes, why) -> receive.accept("receive 3")));
        receive.accept("receive 2");
        pair.loop.runFor(Duration.ofMillis(1));
        pair.clientEnd.close();
        pair.loop.runFor(Duration.ofMillis(1));
        send.accept("send 2");
        pair.loop.runFor(Duration.ofSeconds(10));
        assertThat(noted).allMatch(CompletableFuture::isDone);
        assertThat(order).containsExactly("send 1", "send 2", "receive 2", "receive 3");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aCallbackMayWaitForACallThatItMakesAfterTheEnd() throws IOException {
        Pair pair = new Pair().connect();
        CompletableFuture<byte[]> nested =
                pair.ours.receive().exceptionally(why -> pair.ours.receive().join());
        CompletableFuture<byte[]> between = pair.ours.receive();
        pair.clientEnd.close();
        assertThat(pair.failure(between).reason()).isEqualTo(FLUSHED);
        assertThat(nested).isCompletedExceptionally();
    }

    @Test
    void stepsRunOnTheSimulatedLoopByDefault() throws IOException {
        List<Thread> threads = new ArrayList<>();
        ErnicOptions.Step step = agreed -> threads.add(Thread.currentThread());
        Pair pair = new Pair()
                .with(ErnicOptions.builder().beforeEnable(step).beforeTeardown(step))
                .connect();
        pair.loop.join(pair.clientEnd.disconnect());
        pair.loop.join(pair.serverEnd.ended());
        assertThat(threads).hasSize(4).containsOnly(Thread.currentThread());
        pair.assertClean();
    }

    @Test
    void dataThatOvertakesALostRtuEstablishesAndIsKept() throws IOException {
        Pair pair = new Pair();
        pair.cmLoss = frame -> frame.mad().orElseThrow().message().type() == MessageType.RTU;
        pair.connectClient();
        pair.loop.join(pair.ours.send(new byte[] {7}));
        pair.awaitServer();
        assertThat(pair.loop.nanoTime()).isLessThan(Duration.ofSeconds(1).toNanos());
        assertThat(pair.loop.join(pair.theirs.receive())).startsWith(7);
    }

    @Test
    void aCancelledReceiveLosesNoMessage() throws IOException {
        Pair pair = new Pair().connect();
        CompletableFuture<byte[]> early = pair.theirs.receive();
        CompletableFuture<byte[]> first = pair.theirs.receive();
        CompletableFuture<byte[]> second = pair.theirs.receive();
        assertThat(early.cancel(false)).isTrue();
        CompletableFuture<Boolean> cancelledLate = first.thenApply(message -> second.cancel(false));
        List<CompletableFuture<Void>> sends = List.of(pair.ours.send(new byte[] {1}), pair.ours.send(new byte[] {2}));
        sends.forEach(pair.loop::join);

        assertThat(pair.loop.join(first)).startsWith(1);
        assertThat(cancelledLate).isCompletedWithValue(false);
        assertThat(second.join()).startsWith(2);
    }

    @Test
    void readsKeepToTheAgreedDepthAndToTheirPlaceInLine() throws IOException {
        Pair pair = new Pair();
        pair.options = pair.options.toBuilder().maxReadsOut(1).build();
        pair.connect();
        MemoryRegion far = pair.theirs.register(64, REMOTE_READ);
        MemoryRegion near = pair.ours.register(64, LOCAL);
        pair.loop.join(CompletableFuture.allOf(
                pair.ours.read(near, 0, 64, far.address(), far.key()),
                pair.ours.read(near, 0, 64, far.address(), far.key()),
                pair.ours.send(new byte[1])));
        assertThat(pair.packets)
                .extracting(packet -> packet.opcode())
                .startsWith(
                        Opcode.RC_READ_REQUEST,
                        Opcode.RC_READ_RESPONSE_ONLY,
                        Opcode.RC_READ_REQUEST,
                        Opcode.RC_SEND_ONLY);
    }

    @Test
    void anIdleConnectionIsPolledSlowlyAndOnlyWhileItIsAwaited() throws IOException {
        AtomicInteger reads = new AtomicInteger();
        Pair pair = new Pair(Generation.V3, model -> model.dma(counting(reads))).connect();
        pair.loop.runFor(Duration.ofSeconds(1));
        reads.set(0);
        pair.loop.runFor(Duration.ofSeconds(1));
        assertThat(reads).hasValue(0);

        CompletableFuture<byte[]> awaited = pair.theirs.receive();
        pair.loop.runFor(Duration.ofSeconds(1));
        reads.set(0);
        pair.loop.runFor(Duration.ofSeconds(1));
        assertThat(reads).hasValue(2 * 100);

        pair.loop.join(pair.clientEnd.disconnect());
        pair.loop.runFor(Duration.ofSeconds(10));
        assertThat(awaited).isCompletedExceptionally();
        assertThat(pair.loop.isIdle()).isTrue();
    }

    private static DmaMemory counting(AtomicInteger reads) {
        DmaMemory plain = DmaMemory.inMemory(16 << 20, 0x1000_0000);
        return new DmaMemory() {
            @Override
            public long busAddress() {
                return plain.busAddress();
            }

            @Override
            public int size() {
                return plain.size();
            }

            @Override
            public int readWord(long address) {
                reads.incrementAndGet();
                return plain.readWord(address);
            }

            @Override
            public void writeWord(long address, int value) {
                plain.writeWord(address, value);
            }
        };
    }

    @Test
    void aRegionThatIsClosedTooEarlyKeepsItsMemoryUntilItsOperationEnds() throws IOException {
        Pair pair = new Pair().connect();
        MemoryRegion far = pair.theirs.register(64, REMOTE_READ_WRITE);
        MemoryRegion near = pair.ours.register(64, LOCAL);
        near.write(0, Pair.bytes(64));
        CompletableFuture<Void> write = pair.ours.write(near, 0, 64, far.address(), far.key());
        near.close();
        assertThat(pair.ours.register(64, LOCAL).address()).isNotEqualTo(near.address());
        pair.loop.join(write);
        assertThat(far.read(0, 64)).isEqualTo(Pair.bytes(64));

        MemoryRegion again = pair.ours.register(64, LOCAL);
        assertThat(again.address()).isEqualTo(near.address());
        assertThat(again.read(0, 64)).containsOnly(0);
    }

    @Test
    void theTableHasTheGuidesLayoutAndKeepsOtherProgramsEntries() throws IOException {
        ErnicModel model = Board.model(Generation.V3).build();
        model.registers().write(0x118, 4096);
        Ernic killed =
                Ernic.builder(model.registers()).dma(model.dma()).qpns(2, 8).open();
        MemoryRegion region = killed.register(1000, REMOTE_READ_WRITE, 5);
        int address = (int) region.address();
        assertThat(region.key()).isBetween(0x201, 0x2FF);
        assertThat(IntStream.range(0, 8).map(word -> model.registers().read(0x200 + 4 * word)))
                .containsExactly(5, address, 0, address, 0, region.key() & 0xFF, 1000, 2);

        Ernic next =
                Ernic.builder(model.registers()).dma(model.dma()).qpns(2, 8).open();
        assertThat(model.registers().read(0x21C)).isEqualTo(0xF);
        List<MemoryRegion> all = Stream.generate(() -> next.register(1, REMOTE_READ, 1))
                .limit(255)
                .toList();
        assertThatIllegalStateException()
                .isThrownBy(() -> next.register(1, REMOTE_READ, 1))
                .withMessageContaining("256 entries");
        next.close();
        assertThat(List.of(model.registers().read(0x118), model.registers().read(0x218)))
                .containsExactly(4096, 0);
        assertThatIllegalStateException().isThrownBy(() -> all.get(0).read(0, 1));
    }

    @Test
    void badCallsFailAtOnce() throws IOException {
        Pair pair = new Pair();
        pair.options = pair.options.toBuilder().maxReadsOut(0).build();
        pair.connect();
        MemoryRegion near = pair.ours.register(64, LOCAL);
        assertThatIllegalArgumentException().isThrownBy(() -> pair.ours.send(new byte[0]));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> pair.ours.write(near, 1, 64, 0, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> pair.theirs.write(near, 0, 64, 0, 1));
        assertThatIllegalStateException().isThrownBy(() -> pair.ours.read(near, 0, 64, 0, 1));

        pair.with(ErnicOptions.builder().hardwareHandshake(true));
        assertThatIllegalArgumentException().isThrownBy(pair::connect).withMessageContaining("not the driver's");
        Connection plain = pair.loop.join(
                RoceEndpoint.open(pair.network.attach(Board.host("10.0.0.9:1"))).connect(Pair.SERVER));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DataPath.of(plain))
                .withMessageContaining("not on an");
    }

    @Test
    void manyThreadsShareOnePath() throws Exception {
        try (Loop loop = Loop.start()) {
            MemoryNetwork network = new MemoryNetwork(loop);
            try (Board client = board(network, "10.0.0.1:1");
                    Board server = board(network, "10.0.0.2:1")) {
                CompletableFuture<Connection> accepted = new CompletableFuture<>();
                server.endpoint.listen(Pair.SERVER, request -> request.accept().thenAccept(accepted::complete));
                DataPath ours = DataPath.of(client.endpoint.connect(Pair.SERVER).get());
                DataPath theirs = DataPath.of(accepted.get());
                List<Thread> senders = new ArrayList<>();
                for (byte id = 0; id < 4; id++) {
                    byte sender = id;
                    senders.add(new Thread(() -> IntStream.range(0, 100)
                            .forEach(i ->
                                    ours.send(new byte[] {sender, (byte) i}).join())));
                }
                senders.forEach(Thread::start);
                int[] due = new int[4];
                for (int i = 0; i < 400; i++) {
                    byte[] message = theirs.receive().get();
                    assertThat((int) message[1]).isEqualTo(due[message[0]]++);
                }
                for (Thread sender : senders) {
                    sender.join();
                }
            }
        }
    }

    private static Board board(MemoryNetwork network, String address) throws IOException {
        return new Board(
                Board.model(Generation.V3).build(), Generation.V3, network.attach(Board.host(address)), same -> same);
    }
}
