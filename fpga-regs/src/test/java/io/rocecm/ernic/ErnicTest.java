package io.rocecm.ernic;

import static io.rocecm.ernic.ErnicOptions.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.ernic.device.Omissions;
import io.rocecm.ernic.map.Registers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ErnicTest {
    private static final int XRNICCONF = 0x2_0000;
    private static final int QPCONF = 0x2_0300;
    private static final int STATQP = 0x2_0388;
    private static final int DRAINED = 0x600;

    private final Bench bench = new Bench(Generation.V3);
    private final RegisterWindow window = bench.window;

    @Test
    void handsOutNumbersInRotationAndNeverALiveOne() throws IOException {
        bench.open(bench.withoutDma().qpns(2, 5));
        Reservation first = bench.reserve(NONE);
        assertThat(first.qpn()).isEqualTo(2);
        first.free();
        window.write(QPCONF + 0x200, 1);
        assertThat(List.of(bench.reserve(NONE), bench.reserve(NONE), bench.reserve(NONE)))
                .extracting(Reservation::qpn)
                .containsExactly(3, 5, 2);
        assertThat(bench.tryReserve(NONE)).isEmpty();
    }

    @Test
    void theApplicationChoosesAQpn() throws IOException {
        bench.open(bench.withoutDma().qpns(2, 9));
        assertThat(bench.reserve(ErnicOptions.builder().qpn(7).build()).qpn()).isEqualTo(7);
        assertThat(bench.tryReserve(ErnicOptions.builder().qpn(7).build())).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> bench.reserve(ErnicOptions.builder().qpn(10).build()))
                .withMessage("the QPN is 10, but must be 2 to 9");
    }

    @Test
    void withoutDmaTheOwnersValuesSurviveReuse() throws IOException {
        int[] owned = {0x08, 0x10, 0x18, 0x20, 0x24, 0x28, 0x2C, 0x3C, 0xB0, 0xC0, 0xC8, 0xD0};
        for (int offset : owned) {
            window.write(QPCONF + offset, 0x7700_0000 + offset);
        }
        window.write(QPCONF, 0x0008_04A4);
        window.write(XRNICCONF + 4, 0x000A_0004);
        window.write(STATQP, DRAINED);
        bench.open(bench.withoutDma().qpns(2, 2));
        assertThat(bench.trace).isEmpty();
        for (int use = 0; use < 3; use++) {
            bench.trace.clear();
            Reservation queuePair = bench.connect(NONE);
            assertThat(bench.trace)
                    .extracting(RegisterWrite::register)
                    .containsExactly(
                            "QPADVCONF",
                            "MACDESADDLSB",
                            "MACDESADDMSB",
                            "DESTQPCONF",
                            "IPDESADDR1",
                            "SQPSN",
                            "LSTRQREQ",
                            "TIMEOUTCONF",
                            "QPCONF");
            assertThat(window.read(QPCONF)).isEqualTo(0x0008_0225);
            assertThat(queuePair.stop()).isCompleted();
            queuePair.free();
        }
        for (int offset : owned) {
            assertThat(window.read(QPCONF + offset)).isEqualTo(0x7700_0000 + offset);
        }
        assertThat(window.read(QPCONF)).isEqualTo(0x0008_0224);
        assertThat(window.read(XRNICCONF + 4)).isEqualTo(0x000A_0004);
    }

    @Test
    void whatTheApplicationChoosesIsWrittenAlsoWithoutDma() throws IOException {
        window.write(QPCONF, 0x10);
        window.write(QPCONF + 0x3C, 0x0040_0080);
        bench.open(bench.withoutDma());
        bench.connect(ErnicOptions.builder()
                .sendQueue(0xA350_0000_0000_0020L)
                .receiveDepth(8)
                .slotBytes(4096)
                .protectionDomain(9)
                .hardwareHandshake(true)
                .build());
        assertThat(bench.writes())
                .contains("20310=00000020", "203c8=a3500000", "2033c=00080080", "203b0=00000009")
                .endsWith("20300=00100201");
    }

    @Test
    void refusesLiveQueuePairsOrResetsThem() throws IOException {
        for (int qpn : new int[] {2, 4, 9}) {
            window.write(QPCONF + (qpn - 2) * 0x100, 1);
            window.write(STATQP + (qpn - 2) * 0x100, DRAINED);
        }
        assertThatIOException()
                .isThrownBy(bench.withDma().qpns(2, 8)::open)
                .withMessageStartingWith("queue pairs are still enabled (2, 4)");
        assertThat(bench.trace).isEmpty();
        bench.open(bench.withoutDma().qpns(2, 8).resetLive(true));
        assertThat(List.of(window.read(QPCONF), window.read(QPCONF + 0x200), window.read(QPCONF + 0x700)))
                .containsExactly(0, 0, 1);
    }

    @Test
    void leavesTheGlobalRegistersToAProgramThatIsUsingThem() throws IOException {
        window.write(XRNICCONF, 0x2001);
        window.write(QPCONF, 1);
        bench.open(bench.withDma().qpns(10, 20));
        bench.connect(NONE);
        assertThat(bench.trace).allMatch(write -> write.qpn().orElse(0) == 10);
        bench.ernic.close();
        assertThat(window.read(XRNICCONF)).isEqualTo(0x2001);
        assertThat(bench.warnings).singleElement().asString().contains("another program");
    }

    @Test
    void staysWithinWhatTheOwnerHasEnabled() throws IOException {
        window.write(XRNICCONF, 0x0301);
        assertThatIOException().isThrownBy(bench.withoutDma().qpns(2, 4)::open).withMessageContaining("up to 3");
        bench.open(bench.withoutDma());
        bench.reserve(NONE);
        bench.reserve(NONE);
        assertThat(bench.tryReserve(NONE)).isEmpty();
    }

    @Test
    void takesItsAddressesFromTheFirstRouteAndKeepsThemWhileInUse() throws IOException {
        bench.open(bench.withDma());
        assertThat(window.read(XRNICCONF) & 1).isZero();
        bench.connect(NONE);
        assertThat(bench.writes()).containsSubsequence("20010=35010203", "20070=c0a8010a", "20000=8cd1ff21");
        assertThat(bench.reserve(NONE).prepare(Bench.AGREED, Bench.route("2001:db8::1", "2001:db8::2")))
                .isCompleted();
        Reservation other = bench.reserve(NONE);
        assertThat(failure(other.prepare(Bench.AGREED, Bench.route("192.168.1.11", "192.168.1.20"))))
                .contains("holds the address 192.168.1.10", "192.168.1.11 until its other connections have ended");
        assertThat(other.stop()).isCompleted();
    }

    @Test
    void anIdleDeviceMovesToTheAddressThatIsNeeded() throws IOException {
        window.write(STATQP, DRAINED);
        bench.open(bench.withDma());
        assertThat(bench.connect(NONE).stop()).isCompleted();
        bench.trace.clear();
        assertThat(bench.reserve(NONE).prepare(Bench.AGREED, Bench.route("192.168.1.11", "192.168.1.20")))
                .isCompleted();
        assertThat(bench.writes()).containsSubsequence("20000=8cd1ff20", "20070=c0a8010b", "20000=8cd1ff21");
        assertThat(failure(bench.reserve(NONE).prepare(Bench.AGREED, Bench.ROUTE)))
                .contains("holds the address 192.168.1.11");
    }

    @Test
    void aGivenAddressNeverMoves() throws IOException {
        bench.open(bench.withDma().address(Bench.ip("192.168.1.11")));
        assertThat(failure(bench.reserve(NONE).prepare(Bench.AGREED, Bench.ROUTE)))
                .endsWith("cannot also be 192.168.1.10");
    }

    @Test
    void comparesWithTheOwnersAddresses() throws IOException {
        window.write(XRNICCONF + 0x10, 0x99);
        bench.open(bench.withoutDma());
        assertThat(failure(bench.reserve(NONE).prepare(Bench.AGREED, Bench.ROUTE)))
                .contains("holds the MAC address 00:00:00:00:00:99");
        assertThat(bench.trace).isEmpty();
    }

    @Test
    void memoryThatDoesNotSuitIsRefusedBeforeAnyWrite() {
        assertThatIOException()
                .isThrownBy(bench.withoutDma().dma(DmaMemory.inMemory(1 << 20, 0))::open)
                .withMessageContaining("no room for the device's own buffers");
        assertThatIOException()
                .isThrownBy(
                        bench.withoutDma().generation(Generation.V1).dma(DmaMemory.inMemory(64 << 20, 1L << 32))::open)
                .withMessageContaining("only 32 address bits");
        assertThat(bench.trace).isEmpty();
    }

    @Test
    void ringsAreGivenBack() throws IOException {
        window.write(STATQP, DRAINED);
        bench.open(bench.withDma().qpns(2, 3));
        ErnicOptions large = ErnicOptions.builder().qpn(2).slotBytes(1 << 19).build();
        for (int use = 0; use < 4; use++) {
            Reservation queuePair = bench.connect(large);
            Reservation second =
                    bench.reserve(ErnicOptions.builder().slotBytes(1 << 19).build());
            assertThat(failure(second.prepare(Bench.AGREED, Bench.ROUTE))).contains("no room for the receive ring");
            for (Reservation each : List.of(queuePair, second)) {
                assertThat(each.stop()).isCompleted();
                each.free();
            }
        }
    }

    @Test
    void reportsFirstDataOnceAndThenRests() throws IOException {
        window.write(STATQP, DRAINED);
        bench.open(bench.withDma());
        assertThat(bench.isIdle()).isTrue();
        Reservation queuePair = bench.connect(NONE);
        bench.advance(Duration.ofSeconds(1));
        assertThat(bench.events).isEmpty();
        window.write(QPCONF + 0x44, 0x04AB_CDEF);
        bench.advance(Duration.ofSeconds(1));
        assertThat(bench.events).containsExactly("first data");
        assertThat(queuePair.stop()).isCompleted();
        assertThat(bench.isIdle()).isTrue();
    }

    @Test
    void recoversAFatalQueuePairInTheGuidesOrder() throws IOException {
        bench.open(bench.withoutDma());
        Reservation queuePair = bench.connect(NONE);
        window.write(STATQP, DRAINED | 1);
        bench.advance(Duration.ofSeconds(1));
        assertThat(bench.events).containsExactly("queue pair 2 is fatal (STATQP is 0x00000601)");
        bench.trace.clear();
        CompletionStage<Void> stopped = queuePair.stop();
        bench.advance(Duration.ofMillis(100));
        assertThat(bench.writes()).containsExactly("20300=00000241");
        window.write(XRNICCONF + 0x13C, 1 << 16);
        bench.advance(Duration.ofMillis(100));
        assertThat(stopped).isCompleted();
        assertThat(bench.writes())
                .containsSubsequence(
                        "20300=00000240",
                        "20004=00000001",
                        "20330=00000000",
                        "20394=00000000",
                        "203d8=00000000",
                        "20388=70000000",
                        "20308=00000000",
                        "20004=00000000");
        assertThat(bench.warnings).containsExactly(Omissions.SWITCHED_OFF);
    }

    @Test
    void aDeadDeviceFailsEverythingAndLosesNothing() throws IOException {
        bench.open(bench.withDma());
        Reservation live = bench.connect(NONE);
        Reservation waiting = bench.reserve(NONE);
        for (int offset = XRNICCONF; offset < XRNICCONF + 0x1000; offset += 4) {
            window.write(offset, -1);
        }
        bench.advance(Duration.ofSeconds(1));
        assertThat(bench.events).containsExactly(Registers.DEAD);
        assertThat(failure(live.stop())).isEqualTo(Registers.DEAD);
        assertThat(failure(waiting.prepare(Bench.AGREED, Bench.ROUTE))).isEqualTo(Registers.DEAD);
        assertThatIllegalStateException().isThrownBy(() -> bench.reserve(NONE));
        assertThat(bench.isIdle()).isTrue();
        bench.ernic.close();
        assertThatIOException().isThrownBy(bench.withDma()::open).withMessageContaining("all ones");
    }

    @Test
    void stepsRunBeforeEnableAndBeforeTeardown() throws IOException {
        window.write(STATQP, DRAINED);
        bench.open(bench.withDma());
        List<String> seen = new ArrayList<>();
        ErnicOptions.Step look = agreed -> seen.add(window.read(QPCONF + 0x48) + " " + (window.read(QPCONF) & 1));
        CompletionStage<Void> stopped = bench.connect(ErnicOptions.builder()
                        .beforeEnable(look)
                        .beforeTeardown(look)
                        .build())
                .stop();
        bench.advance(Duration.ofMillis(1));
        assertThat(stopped).isCompleted();
        assertThat(seen).containsExactly("291 0", "291 1");
        assertThat(bench.isIdle()).isTrue();
    }

    @Test
    void aLateStepIsInterruptedAndNothingIsEnabled() throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch interrupted = new CountDownLatch(1);
        bench.open(bench.withDma().stepExecutor(step -> new Thread(step).start()));
        ErnicOptions.Step stuck = agreed -> {
            try {
                started.countDown();
                new CountDownLatch(1).await();
            } finally {
                interrupted.countDown();
            }
        };
        var prepared = bench.reserve(ErnicOptions.builder().beforeEnable(stuck).build())
                .prepare(Bench.AGREED, Bench.ROUTE);
        started.await();
        bench.advance(Duration.ofSeconds(3));
        interrupted.await();
        assertThat(failure(prepared)).isEqualTo("the step before the enable of queue pair 2 took more than 2000 ms");
        assertThat(window.read(QPCONF)).isZero();
    }

    @Test
    void aFailingStepDoesNotStopTheTeardown() throws IOException {
        window.write(STATQP, DRAINED);
        bench.open(bench.withDma());
        ErnicOptions.Step failing = agreed -> {
            throw new IOException("the gateware is busy");
        };
        var stopped = bench.connect(
                        ErnicOptions.builder().beforeTeardown(failing).build())
                .stop();
        bench.advance(Duration.ofMillis(1));
        assertThat(stopped).isCompleted();
        assertThat(bench.warnings).singleElement().asString().endsWith("failed: the gateware is busy");
        assertThat(window.read(QPCONF) & 1).isZero();
    }

    @Test
    void closingDisablesAllThatWasEnabled() throws IOException {
        bench.open(bench.withDma());
        bench.connect(NONE);
        bench.ernic.close();
        assertThat(List.of(window.read(XRNICCONF), window.read(QPCONF - 0x100), window.read(QPCONF)))
                .allMatch(word -> (word & 1) == 0);
        assertThat(bench.isIdle()).isTrue();
    }

    @Test
    void closingEndsATeardownThatIsStillDraining() throws IOException {
        // Plain memory never drains.
        Bench plain = new Bench(Generation.V3, RegisterWindow.inMemory(Generation.V3.windowSize()));
        plain.open(plain.withoutDma());
        var stopped = plain.connect(NONE).stop();
        plain.advance(Duration.ofMillis(100));
        assertThat(stopped).isNotDone();

        plain.ernic.close();
        assertThat(plain.window.read(QPCONF) & 1).isZero();
        assertThat(stopped).isCompleted();
        assertThat(plain.isIdle()).isTrue();
    }

    @Test
    void whatIsUncertainIsASetting() throws IOException {
        bench.open(bench.withDma()
                .generation(Generation.V1)
                .globalBase(0)
                .lastOpcode(0x0A)
                .writeDscp(true));
        var agreed = new QueuePair(2, 5, 0, 1, 256, 0, 0, 0, 0, 0, 106);
        assertThat(bench.reserve(NONE).prepare(agreed, Bench.ROUTE)).isCompleted();
        assertThat(bench.writes()).contains("344=0a000000", "304=ffff401a");
    }

    @Test
    void thePathsPartitionKeyIsWritten() throws IOException {
        bench.open(bench.withDma());
        PathAttributes path = PathAttributes.builder().partitionKey(0x8012).build();
        assertThat(bench.reserve(NONE).prepare(Bench.AGREED, Bench.ROUTE, path)).isCompleted();
        assertThat(window.read(QPCONF + 4)).isEqualTo(0x8012_4000);
    }

    private static String failure(CompletionStage<Void> stage) {
        CompletableFuture<Void> future = stage.toCompletableFuture();
        assertThat(future).isCompletedExceptionally();
        return future.thenApply(done -> "")
                .exceptionally(wrapped -> wrapped.getCause().getMessage())
                .join();
    }
}
