package io.rocecm.testkit.conform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Frame;
import io.rocecm.testkit.conform.FaultBench.Application;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The runner and the built-in scenarios against our own stack, on the simulated clock. */
class ConformanceTest {
    private static Stream<Result> with(Verdict verdict, List<Result> results) {
        return results.stream().filter(result -> result.verdict() == verdict);
    }

    private static void assertNothingUnmetOrOpen(FaultBench bench, List<Result> results) {
        assertThat(Stream.concat(with(Verdict.FAILED, results), with(Verdict.WARNED, results)))
                .isEmpty();
        assertThat(bench.tester.unconfirmedCloses()).isZero();
        assertNothingOpen(bench, Duration.ofMillis(10));
    }

    /** The time is too short for the peer to give up by itself. */
    private static void assertNothingOpen(FaultBench bench, Duration within) {
        bench.clientRuns = false;
        bench.loop.runFor(Duration.ZERO);
        bench.tester.close();
        bench.loop.runFor(within);
        assertThat(bench.open).isZero();
        assertThat(bench.peer.connections()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ourStackFailsNoScenarioAndEachPassesWithSomeApplication(boolean ipv6) throws Exception {
        Set<String> passed = new HashSet<>();
        for (Application application : EnumSet.complementOf(EnumSet.of(Application.ABSENT))) {
            FaultBench bench = new FaultBench(application, ipv6);
            List<Result> results = bench.runAll(true);

            assertNothingUnmetOrOpen(bench, results);
            with(Verdict.PASSED, results)
                    .forEach(result -> passed.add(result.scenario().name()));
        }

        assertThat(FaultBench.builtIn().stream().map(Scenario::name).filter(name -> !passed.contains(name)))
                .containsExactlyElementsOf(ipv6 ? List.of() : List.of("handshake-ipv6", "client-req-ipv6"));
    }

    @ParameterizedTest
    @EnumSource(names = {"ACCEPTS", "CONNECTS"})
    void aLoadedPeerIsNotBlamed(Application application) throws Exception {
        for (long seed = 0; seed < 10; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            long[] busyUntil = {0};
            // Frames stay in order, and one in ten meets a stall of up to 0.8 s.
            FaultBench bench = new FaultBench(application).with(passage -> {
                long now = passage.bench().loop.nanoTime();
                long stall = random.nextInt(10) == 0 ? random.nextLong(800_000_000) : 0;
                busyUntil[0] = Math.max(busyUntil[0] + 1, now + stall);
                passage.deliverAfter(Duration.ofNanos(busyUntil[0] - now));
            });

            List<Result> results = bench.runAll(false);

            assertThat(Stream.concat(with(Verdict.FAILED, results), with(Verdict.WARNED, results)))
                    .as("seed %d", seed)
                    .isEmpty();
        }
    }

    @Test
    void aMistimedScenarioIsRunAgain() throws Exception {
        FaultBench bench = new FaultBench(Application.ACCEPTS);
        bench.tester.run(FaultBench.builtIn("handshake"));
        int[] rtus = {0};
        bench.with(PlantedFault.only(
                passage -> passage.is(false, MessageType.RTU) && ++rtus[0] == 1, PlantedFault.drop()));

        Result result = bench.tester.run(FaultBench.builtIn("rtu-stops-rep"));

        assertThat(result.verdict()).isEqualTo(Verdict.PASSED);
        assertThat(result.tries()).isEqualTo(2);
    }

    @Test
    void anAnswerThatIsAlwaysLateFailsOnTheThirdTry() throws Exception {
        Result result = new FaultBench(Application.ACCEPTS)
                .with(PlantedFault.sending(MessageType.REP, passage -> passage.deliverAfter(Duration.ofMillis(200))))
                .run("send REQ\nexpect REP within 100ms");

        assertThat(result.verdict()).isEqualTo(Verdict.FAILED);
        assertThat(result.tries()).isEqualTo(3);
    }

    @Test
    void aListenerThatRejectsEverythingEarnsNoPassForRefusingABrokenReq() throws Exception {
        assertThat(new FaultBench(Application.REJECTS).runAll(false))
                .filteredOn(result -> result.scenario().name().startsWith("bad-"))
                .extracting(Result::verdict)
                .containsOnly(Verdict.SKIPPED);
    }

    @Test
    void aFailureGivesTheLineAndEachWrongField() throws Exception {
        Result result = new FaultBench(Application.ACCEPTS).run("""
                send REQ serviceId=$unusedService
                expect REJ subject=REQ
                    reason=28 deth.sourceQp>=2
                """);

        assertThat(result.verdict()).isEqualTo(Verdict.FAILED);
        assertThat(result.line()).hasValue(7);
        assertThat(result.mismatches())
                .extracting(Mismatch::field, Mismatch::wanted, Mismatch::seen)
                .containsExactly(
                        tuple(
                                "reason",
                                RejectReason.CONSUMER_REJECT.toString(),
                                RejectReason.INVALID_SERVICE_ID.toString()),
                        tuple("deth.sourceQp", "at least 2", "1"));
        assertThat(result.transcript()).hasSize(2).last().asString().contains("a <- REJ with reason 8");
    }

    @Test
    void aRepeatThatDiffersIsComparedWithTheOriginal() throws Exception {
        Result result = new FaultBench(Application.ACCEPTS)
                .with(PlantedFault.sending(MessageType.REP, PlantedFault.repeats(PlantedFault.set("startingPsn", 5))))
                .tester
                .run(FaultBench.builtIn("lost-rep"));

        assertThat(result.mismatches())
                .extracting(Mismatch::field, Mismatch::seen)
                .containsExactly(tuple("startingPsn", "5"));
    }

    @Test
    void whatAStepSetsReachesTheWire() throws Exception {
        List<Frame> sent = new ArrayList<>();
        FaultBench bench = new FaultBench(Application.ACCEPTS).with(PlantedFault.receiving(MessageType.REQ, passage -> {
            sent.add(passage.frame());
            passage.deliver();
        }));

        bench.run("""
                send REQ startingPsn=ones ipcm.data=0xCA_FE primaryPath.hopLimit=0x11 serviceId=$service-1
                send REQ on b startingPsn=$a.REQ.startingPsn+2 icrc=bad
                send REQ on c mad.length=100
                """);

        bench.loop.runFor(Duration.ZERO);

        Req first = (Req) sent.get(1).mad().orElseThrow().message();
        assertThat(first.startingPsn()).isEqualTo(0xFF_FFFF);
        assertThat(first.serviceId()).isEqualTo(ServiceId.tcp(FaultBench.PORT - 1));
        assertThat(first.primaryPath().hopLimit()).isEqualTo(17);
        assertThat(Arrays.copyOfRange(first.privateData(), 36, 39)).containsExactly(0xCA, 0xFE, 0);
        assertThat(((Req) sent.get(2).mad().orElseThrow().message()).startingPsn())
                .isOne();
        assertThat(sent).extracting(Frame::hasValidIcrc).containsExactly(true, true, false, true);
        assertThat(sent.get(3).payloadLength()).isEqualTo(100);
    }

    @Test
    void everyOpcodeCanBeSentWithTheShortestMad() {
        InetAddress host = InetAddress.getLoopbackAddress();
        for (int opcode = 0; opcode < 256; opcode++) {
            CmPacket message =
                    CmPacket.blank(MessageType.REQ).set("bth.opcode", opcode).set("mad.length", 64);

            assertThat(message.toFrame(Frame.builder().addresses(host, host)).udpPayload())
                    .hasSize(12 + 8 + 64 + 4);
        }
    }

    @Test
    void silenceAndAClosedPortEndTheRunAtOnce() throws Exception {
        FaultBench silent = new FaultBench(Application.ACCEPTS).with(PlantedFault.drop());
        FaultBench closed = new FaultBench(Application.ABSENT);

        assertThatThrownBy(() -> silent.runAll(false))
                .hasMessageStartingWith("nothing answers at 192.0.2.2:7471 in 5.0 s")
                .hasMessageEndingWith("the design is out of reset, has this address and answers a REQ");
        assertThatThrownBy(() -> closed.runAll(false)).hasMessageStartingWith("nothing listens on 192.0.2.2:7471");
        assertThat(silent.loop.nanoTime()).isEqualTo(5_000_000_000L);
        assertThat(closed.loop.nanoTime()).isZero();
    }

    @Test
    void aPeerThatDiesFailsOneScenarioAndEndsTheRun() throws Exception {
        FaultBench bench = new FaultBench(Application.ACCEPTS);
        Scenario handshake = FaultBench.builtIn("handshake");
        bench.tester.run(handshake);
        bench.with(PlantedFault.drop());

        assertThat(bench.tester.run(handshake).message()).isEqualTo("nothing came in 1 ms, where a REP was due");
        assertThatThrownBy(() -> bench.tester.run(handshake)).hasMessage("192.0.2.2:7471 has stopped answering");
    }

    @Test
    void aClientThatAsksForAnotherPortIsPointedOut() throws Exception {
        FaultBench bench = new FaultBench(Application.CONNECTS)
                .with(PlantedFault.sending(MessageType.REQ, PlantedFault.set("serviceId", ServiceId.tcp(99))));

        assertThatThrownBy(() -> bench.runAll(false))
                .hasMessageContainingAll("no REQ came", "another service", "port 99");
    }

    @Test
    void aClientThatIsNotRestartedEndsTheRun() throws Exception {
        FaultBench bench = new FaultBench(Application.CONNECTS);
        bench.tester.run(FaultBench.builtIn("client-handshake"));
        bench.clientRuns = false;

        assertThatThrownBy(() -> bench.runAll(false)).hasMessageContaining("must be restarted in a loop");
    }

    @Test
    void aCloseThatIsNotConfirmedIsCounted() throws Exception {
        FaultBench bench =
                new FaultBench(Application.ACCEPTS).with(PlantedFault.receiving(MessageType.DREQ, PlantedFault.drop()));

        bench.run("send REQ\nexpect REP");

        assertThat(bench.tester.unconfirmedCloses()).isEqualTo(2).isEqualTo(bench.open);
    }

    @ParameterizedTest
    @EnumSource(names = {"ACCEPTS", "ACCEPTS_SLOWLY", "CONNECTS"})
    void stoppingAtAnyFrameLeavesNothingOpen(Application application) throws Exception {
        for (int last = 1; last < 80; last += application == Application.ACCEPTS ? 1 : 3) {
            int[] left = {last * (application == Application.ACCEPTS ? 3 : 1)};
            FaultBench bench = new FaultBench(application).with(passage -> {
                passage.deliver();
                if (--left[0] == 0) {
                    passage.bench().stop.complete(true);
                }
            });

            assertThatThrownBy(() -> bench.runAll(true)).hasMessage("the run was interrupted");
            assertNothingOpen(bench, Duration.ofMillis(10));
        }
    }
}
