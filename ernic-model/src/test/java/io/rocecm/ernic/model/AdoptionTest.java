package io.rocecm.ernic.model;

import static io.rocecm.ernic.MemoryRegion.Access.LOCAL;
import static io.rocecm.ernic.MemoryRegion.Access.REMOTE_READ_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.transport.RoceEndpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A driver takes over from one that was killed or detached, as seen by an endpoint. */
class AdoptionTest {
    private static final int XRNICADCONF = 0x2_0004;

    private static int block(int qpn) {
        return 0x2_0100 + qpn * 0x100;
    }

    private static ErnicOptions.Builder small() {
        return ErnicOptions.builder().sendDepth(4).receiveDepth(4);
    }

    private static void assertDataMoves(Restarts bench, int qpn, DataPath theirs) {
        DataPath ours = bench.path(qpn);
        for (int i = 0; i < 5; i++) {
            bench.loop.join(ours.send(Pair.bytes(100 + i)));
            assertThat(bench.loop.join(theirs.receive())).startsWith(Pair.bytes(100 + i));
            bench.loop.join(theirs.send(Pair.bytes(200 + i)));
            assertThat(bench.loop.join(ours.receive())).startsWith(Pair.bytes(200 + i));
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false, false", "false, true, true", "true, false, true", "true, true, false"})
    void dataGoesOnFromEveryPlaceInTheRings(boolean everySlot, boolean zero, boolean detach) throws IOException {
        Restarts bench = new Restarts(model -> model.fillsEverySlot(everySlot).wrapsToZero(zero));
        bench.restart();
        DataPath theirs = bench.connect(2, small());
        for (int round = 0; round < 10; round++) {
            if (detach) {
                bench.near.detach();
            }
            bench.life.killAfter(0);
            int meanwhile = round % 6;
            var sends = IntStream.range(0, meanwhile)
                    .mapToObj(i -> theirs.send(new byte[] {(byte) i}))
                    .toList();
            bench.settle();
            bench.restart();
            bench.settle();
            assertThat(bench.life.written).isEmpty();
            for (int i = 0; i < meanwhile; i++) {
                assertThat(bench.loop.join(bench.path(2).receive())).startsWith(i);
            }
            assertDataMoves(bench, 2, theirs);
            assertThat(sends).allMatch(CompletableFuture::isDone);
        }
        bench.stop(2);
        bench.assertClean();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void outstandingOperationsKeepTheirBuffers(boolean detach) throws IOException {
        Restarts bench = Restarts.started();
        DataPath theirs = bench.connect(2, small());
        MemoryRegion target = theirs.register(4096, REMOTE_READ_WRITE);
        bench.model.stall(2, true);
        MemoryRegion source = bench.path(2).register(4096, LOCAL);
        source.write(0, Pair.bytes(4096));
        var outstanding = List.of(
                bench.path(2).send(Pair.bytes(300)),
                bench.path(2).write(source, 0, 4096, target.address(), target.key()),
                bench.path(2).send(Pair.bytes(301)));
        bench.settle();
        if (detach) {
            bench.near.detach();
            source.close();
            bench.settle();
            assertThat(outstanding).allMatch(CompletableFuture::isCompletedExceptionally);
        }

        bench.restart();
        assertThat(bench.near.adoptedRegions()).hasSize(1).first().satisfies(MemoryRegion::close);
        List<MemoryRegion> fillers = Stream.generate(() -> bench.near.register(256, LOCAL, 1))
                .limit(40)
                .toList();
        var ours = IntStream.range(0, 3)
                .mapToObj(i -> bench.path(2).send(Pair.bytes(302 + i)))
                .toList();
        bench.settle();
        bench.model.stall(2, false);
        for (int length = 300; length < 305; length++) {
            assertThat(bench.loop.join(theirs.receive())).startsWith(Pair.bytes(length));
        }
        assertThat(target.read(0, 4096)).isEqualTo(Pair.bytes(4096));

        ours.forEach(bench.loop::join);
        fillers.forEach(MemoryRegion::close);
        assertThat(bench.near.register(4096, LOCAL, 1).address()).isEqualTo(source.address());
        bench.assertClean();
    }

    @Test
    void regionsKeepTheirAddressesKeysAndContents() throws IOException {
        Restarts bench = Restarts.started();
        DataPath theirs = bench.connect(2, small().protectionDomain(5));
        MemoryRegion shared = bench.path(2).register(128, REMOTE_READ_WRITE);
        // More than one page of the ledger holds.
        List<MemoryRegion> before = new ArrayList<>(List.of(shared));
        IntStream.rangeClosed(1, 600).forEach(size -> before.add(bench.path(2).register(size, LOCAL)));
        before.remove(7).close();
        before.forEach(region -> region.write(0, Pair.bytes(region.size())));

        MemoryRegion copy = theirs.register(128, LOCAL);
        for (int restart = 0; restart < 2; restart++) {
            bench.life.killAfter(0);
            bench.loop.join(theirs.read(copy, 0, 128, shared.address(), shared.key()));
            assertThat(copy.read(0, 128)).isEqualTo(Pair.bytes(128));
            bench.restart();
            before.add(bench.path(2).register(640, REMOTE_READ_WRITE));
            List<MemoryRegion> found = bench.near.adoptedRegions();
            assertThat(describe(found))
                    .containsExactlyInAnyOrderElementsOf(describe(before.subList(0, before.size() - 1)));
            assertThat(found)
                    .allMatch(region -> Arrays.equals(region.read(0, region.size()), Pair.bytes(region.size())));
            MemoryRegion added = before.get(before.size() - 1);
            bench.loop.join(theirs.write(copy, 0, 128, added.address(), added.key()));
            assertThat(added.read(0, 128)).isEqualTo(Pair.bytes(128));
            added.write(0, Pair.bytes(640));
        }
        bench.assertClean();

        bench.near.close();
        bench.restart();
        assertThat(bench.near.adoptedRegions()).isEmpty();
    }

    private static List<String> describe(List<MemoryRegion> regions) {
        return regions.stream()
                .map(region -> region.address() + " " + region.key() + " " + region.size())
                .toList();
    }

    /** Runs the work once for each write that it makes, and kills the driver there. Queue pair 2 must not notice. */
    private static void killAtEveryWrite(Consumer<Restarts> before, Consumer<Restarts> work, Consumer<Restarts> check)
            throws IOException {
        boolean killed = true;
        for (int writes = 0; killed; writes++) {
            Restarts bench = Restarts.started();
            DataPath bystander = bench.connect(2, small());
            before.accept(bench);
            bench.life.killAfter(writes);
            work.accept(bench);
            killed = bench.life.isKilled();

            bench.restart();
            assertThat(bench.life.written).noneMatch(offset -> (offset & -0x100) == block(2));
            assertThat(bench.model.registers().read(XRNICADCONF) & 1).isZero();
            check.accept(bench);
            assertDataMoves(bench, 2, bystander);
            assertThat(bench.model.mistakes()).isEmpty();
        }
    }

    private static void assertThirdServesAgain(Restarts bench) {
        if (bench.reservations.containsKey(3)) {
            bench.stop(3);
        }
        assertThat(bench.model.registers().read(block(3)) & 0x41).isZero();
        assertThat(List.of(0x30, 0x34, 0x38, 0x84, 0x8C, 0x9C))
                .allMatch(index -> bench.model.registers().read(block(3) + index) == 0);
        bench.prepare(3, small());
    }

    @Test
    void aKillAtAnyWriteOfASetUp() throws IOException {
        killAtEveryWrite(bench -> {}, bench -> bench.prepare(3, small()), AdoptionTest::assertThirdServesAgain);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKillAtAnyWriteOfATeardown(boolean fatal) throws IOException {
        Consumer<Restarts> used = bench -> {
            assertDataMoves(bench, 3, bench.connect(3, small()));
            if (fatal) {
                bench.model.failQueuePair(3, 1);
            }
        };
        killAtEveryWrite(used, bench -> bench.stop(3), AdoptionTest::assertThirdServesAgain);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "REMOTE_READ_WRITE"})
    void aKillAtAnyWriteOfARegionLeavesItWholeOrGone(MemoryRegion.Access access) throws IOException {
        killAtEveryWrite(bench -> {}, bench -> bench.near.register(8, access, 1).close(), bench -> {
            List<MemoryRegion> found = bench.near.adoptedRegions();
            assertThat(found)
                    .hasSizeLessThan(2)
                    .allMatch(region -> region.size() == 8
                            && region.key()
                                    == (access == LOCAL
                                            ? 0
                                            : 0x100 | bench.model.registers().read(0x114)));
            boolean inTable = access != LOCAL && !found.isEmpty();
            assertThat(bench.model.registers().read(0x118)).isEqualTo(inTable ? 8 : 0);
            assertThat(!inTable || bench.model.registers().read(0x11C) == 2).isTrue();
        });
    }

    @Test
    void aKillAtAnyWriteOfATransferSpoilsAndRepeatsNoMessage() throws IOException {
        DataPath[] theirs = new DataPath[1];
        List<CompletableFuture<?>> calls = new ArrayList<>();
        killAtEveryWrite(
                bench -> {
                    theirs[0] = bench.connect(3, small().receiveDepth(2));
                    calls.clear();
                    IntStream.range(20, 23).forEach(length -> calls.add(theirs[0].send(Pair.bytes(length))));
                    bench.settle();
                },
                bench -> {
                    calls.add(0, bench.path(3).receive());
                    calls.add(bench.path(3).send(Pair.bytes(30)));
                    bench.settle();
                },
                bench -> {
                    // The first may have died with the process, between the ring and the callback.
                    byte[] next = bench.loop.join(bench.path(3).receive());
                    if (!calls.get(0).isDone() && Arrays.equals(next, 0, 20, Pair.bytes(20), 0, 20)) {
                        next = bench.loop.join(bench.path(3).receive());
                    }
                    assertThat(next).startsWith(Pair.bytes(21));
                    assertThat(bench.loop.join(bench.path(3).receive())).startsWith(Pair.bytes(22));
                    CompletableFuture<byte[]> ifPosted = theirs[0].receive();
                    bench.settle();
                    assertThat(ifPosted.getNow(Pair.bytes(30))).startsWith(Pair.bytes(30));
                    ifPosted.cancel(false);
                    assertDataMoves(bench, 3, theirs[0]);
                });
    }

    @Test
    void aLiveQueuePairThatNoSurvivorDescribesIsRefusedOrReset() throws IOException {
        Restarts bench = Restarts.started();
        DataPath theirs = bench.connect(2, small());
        bench.connect(3, small());
        bench.connect(4, small());
        bench.journal.remove(3);
        bench.model.registers().write(XRNICADCONF, 1);
        bench.model.registers().write(block(4) + 0x48, 99);
        assertRefused(bench, "queue pairs are still enabled (3, 4)");

        bench.settings = life -> life.driver().resetLive(true);
        bench.restart();
        assertThat(bench.reservations).containsOnlyKeys(2);
        assertThat(List.of(3, 4)).allMatch(qpn -> (bench.model.registers().read(block(qpn)) & 1) == 0);
        assertDataMoves(bench, 2, theirs);
        bench.assertClean();
    }

    @Test
    void settingsThatWouldHarmALiveQueuePairAreRefused() throws IOException {
        Restarts bench = Restarts.started();
        DataPath theirs = bench.connect(2, small());
        bench.settings = life -> life.driver().qpns(3, 8);
        assertRefused(bench, "the QPNs are now 3 to 8");
        bench.settings = life -> life.driver().qpns(2, 9);
        assertRefused(bench, "up to 8");
        bench.settings = Life::driverWithoutDma;
        assertRefused(bench, "other DMA memory");
        bench.settings = life -> life.driver().dma(DmaMemory.inMemory(1 << 28, 0x1000_0000));
        assertRefused(bench, "other DMA memory");
        bench.settings = life -> life.driver().address(Restarts.FAR);
        assertRefused(bench, "holds the address 10.0.0.1");

        bench.settings = life -> life.driver().qp1Depth(64).retransmitBuffers(1);
        bench.restart();
        assertDataMoves(bench, 2, theirs);
    }

    private static void assertRefused(Restarts bench, String why) {
        assertThatIllegalStateException().isThrownBy(bench::restart).withMessageContaining(why);
        bench.near.detach();
        assertThat(bench.life.written).isEmpty();
        assertThat(bench.life.memoryWrites).isZero();
    }

    @Test
    void nothingIsWrittenOrHandedOutBeforeTheAdoption() throws IOException {
        Restarts bench = Restarts.started();
        bench.connect(2, small());
        bench.reopen();
        assertThatIllegalStateException()
                .isThrownBy(() -> bench.near.register(1, LOCAL, 1))
                .withMessageContaining("journal");
        assertThatIllegalStateException()
                .isThrownBy(() -> bench.prepare(3, small()))
                .withMessageContaining("journal");
        bench.near.close();
        assertThat(bench.life.written).isEmpty();
        assertThat(bench.life.memoryWrites).isZero();
    }

    @Test
    void aFreshDeviceHasNoLiveQueuePairAndNoRegion() throws IOException {
        Restarts before = Restarts.started();
        before.connect(2, small());
        before.near.register(64, LOCAL, 1);

        Restarts after = new Restarts(model -> model.dma(before.model.dma()));
        after.journal.putAll(before.journal);
        after.restart();
        assertThat(after.reservations).isEmpty();
        assertThat(after.near.adoptedRegions()).isEmpty();
        assertDataMoves(after, 2, after.connect(2, small()));
        after.assertClean();
    }

    @Test
    void anIdleDeviceIsBroughtUpAgainAroundItsRegions() throws IOException {
        Restarts bench = new Restarts(same -> same);
        bench.settings = life -> life.driver().adopting(false);
        bench.restart();
        bench.near.register(64, REMOTE_READ_WRITE, 1).write(0, Pair.bytes(64));
        bench.settings = life -> life.driver().retransmitBuffers(64).qp1Depth(64);
        bench.restart();
        assertDataMoves(bench, 2, bench.connect(2, small()));
        assertThat(bench.near.adoptedRegions().get(0).read(0, 64)).isEqualTo(Pair.bytes(64));
        bench.assertClean();
    }

    @Test
    void lentRingsStayTheApplications() throws IOException {
        Restarts bench = Restarts.started();
        MemoryRegion ring = bench.near.register(4 * 512, LOCAL, 1);
        DataPath theirs = bench.connect(2, small().receiveQueue(ring.address()));
        bench.restart();
        assertThat(bench.life.written).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> bench.path(2)).withMessageContaining("not the driver's");
        bench.loop.join(theirs.send(Pair.bytes(64)));
        bench.stop(2);
        assertThat(bench.near.register(4 * 512, LOCAL, 1).address()).isNotEqualTo(ring.address());
        assertThat(bench.near.adoptedRegions().get(0).read(0, 64)).isEqualTo(Pair.bytes(64));
        bench.assertClean();
    }

    @Test
    void withoutDmaTheOwnersSetUpIsLeftAlone() throws IOException {
        Restarts bench = new Restarts(same -> same);
        // The device's owner: it brings the device up, and leaves queue pair 2 with rings.
        bench.restart();
        bench.prepare(2, small());
        bench.stop(2);
        bench.settings = Life::driverWithoutDma;
        bench.restart();
        DataPath theirs = bench.connect(2, ErnicOptions.builder());

        bench.restart();
        assertThat(bench.reservations).containsOnlyKeys(2);
        bench.loop.join(theirs.send(new byte[1]));
        assertThat(bench.life.written).isEmpty();
        bench.stop(2);
        assertThat(bench.model.registers().read(block(2)) & 1).isZero();
        bench.assertClean();
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "true, true"})
    void qp1GoesOnWithWhatCameMeanwhile(boolean completions, boolean interrupts) throws IOException {
        Restarts bench = new Restarts(model -> model.qp1Completions(completions));
        bench.settings = life -> {
            Ernic.Builder driver = life.driver().qp1Completions(completions);
            return interrupts ? driver.interrupts(bench.model.interrupts()) : driver;
        };
        bench.restart();
        DataPath theirs = bench.connect(2, small());
        Endpoint peer = RoceEndpoint.open(bench.network.attach(Board.host("10.0.0.9:1")));
        ServiceAddress service = ServiceAddress.of(Restarts.NEAR, 7471);
        for (int round = 0; round < 10; round++) {
            bench.life.killAfter(0);
            CompletableFuture<Connection> meanwhile = peer.connect(service);
            bench.settle();
            bench.restart();
            Endpoint endpoint = RoceEndpoint.builder(bench.near.qp1(bench.router, bench.life))
                    .device(bench.near)
                    .open();
            endpoint.listen(service, request -> request.reject());
            bench.settle();
            assertThat(meanwhile).isCompletedExceptionally();
            assertDataMoves(bench, 2, theirs);
        }
        bench.assertClean();
    }

    @Test
    void aQueuePairThatFailedMeanwhileIsReported() throws IOException {
        Restarts bench = Restarts.started();
        bench.connect(2, small());
        bench.model.failQueuePair(2, 1);
        bench.restart();
        bench.loop.runFor(Duration.ofSeconds(1));
        assertThat(bench.failures).singleElement().asString().startsWith("queue pair 2 is fatal");
    }

    @Test
    void aDetachedDriverLeavesATeardownUnfinishedAndWritesNoMore() throws IOException {
        Restarts bench = Restarts.started();
        bench.connect(2, small());
        bench.model.stall(2, true);
        CompletionStage<Void> stopping = bench.reservations.get(2).stop();
        bench.life.written.clear();
        bench.near.detach();
        bench.loop.runFor(Duration.ofSeconds(5));
        assertThat(stopping).isNotDone();
        assertThat(bench.life.written).isEmpty();
    }
}
