package io.rocecm.testkit.conform;

import static io.rocecm.codec.cm.MessageType.DREP;
import static io.rocecm.codec.cm.MessageType.DREQ;
import static io.rocecm.codec.cm.MessageType.REJ;
import static io.rocecm.codec.cm.MessageType.REP;
import static io.rocecm.codec.cm.MessageType.REQ;
import static io.rocecm.codec.cm.MessageType.RTU;
import static io.rocecm.testkit.conform.FaultBench.Application.ACCEPTS;
import static io.rocecm.testkit.conform.PlantedFault.drop;
import static io.rocecm.testkit.conform.PlantedFault.only;
import static io.rocecm.testkit.conform.PlantedFault.overlooks;
import static io.rocecm.testkit.conform.PlantedFault.receiving;
import static io.rocecm.testkit.conform.PlantedFault.repeats;
import static io.rocecm.testkit.conform.PlantedFault.sending;
import static io.rocecm.testkit.conform.PlantedFault.set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose fault it is: each fault of a peer is one finding, and nothing passes or fails because of another. */
class AttributionTest {
    private static final PlantedFault NO_DREP = sending(DREP, drop());
    private static final PlantedFault ANY_PORT = receiving(REQ, set("serviceId", ServiceId.tcp(FaultBench.PORT)));

    private static Map<String, Result> runAll(FaultBench bench) throws RunAbortedException {
        return bench.runAll(false).stream()
                .collect(Collectors.toMap(result -> result.scenario().name(), result -> result));
    }

    private static List<String> findings(FaultBench bench) {
        return bench.tester.findings().stream()
                .map(finding -> finding.results().stream()
                        .map(result -> result.scenario().name())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    @Test
    void aDreqThatFollowsNoRepIsAnsweredWithItsOwnId() throws Exception {
        List<Long> confirmed = new ArrayList<>();
        PlantedFault dreqForRej = sending(
                REJ,
                passage -> passage.deliver(CmPacket.blank(DREQ)
                        .set("localCommId", 0x1234)
                        .set("remoteCommId", passage.message().get("remoteCommId"))));
        PlantedFault noting = receiving(DREP, PlantedFault.rewrite(drep -> confirmed.add(drep.get("remoteCommId"))));

        new FaultBench(ACCEPTS).with(dreqForRej, noting).tester.run(FaultBench.builtIn("stale-connection"));

        assertThat(confirmed).contains(0x1234L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1300})
    void severalFaultsAtOnceAreOneFindingEachWorstFirst(int delay) throws Exception {
        FaultBench bench = new FaultBench(ACCEPTS)
                .delayedBy(Duration.ofMillis(delay))
                .with(
                        NO_DREP,
                        ANY_PORT,
                        sending(REP, repeats(drop())),
                        overlooks("mad.managementClass"),
                        sending(REP, set("localCaGuid", 0)),
                        sending(REP, set("vendorIdLow", 1)));

        Map<String, Result> results = runAll(bench);

        assertThat(findings(bench))
                .containsExactly(
                        "no-ece",
                        "handshake",
                        "unknown-port port-zero other-port-space",
                        "lost-rep",
                        "bad-class",
                        "rep-tidy");
        assertThat(results.get("unknown-port").message()).isEqualTo("the peer sent a REP, where a REJ was due");
        assertThat(results.get("dreq-wrong-qpn").message()).startsWith("blocked by handshake: nothing came");
        assertThat(results.get("rtu-stops-rep").message()).startsWith("blocked by lost-rep");
        assertThat(results.get("lost-rej").message()).startsWith("blocked by unknown-port");
        assertThat(results.get("bad-qkey").verdict()).isEqualTo(Verdict.PASSED);
        assertThat(bench.tester.findings().subList(0, 4))
                .allMatch(finding -> finding.causes().isEmpty());
        assertThat(bench.tester.findings().get(1).effect()).get().asString().contains("that disconnects");
    }

    @Test
    void aWrongHeaderInEveryRepIsOneFinding() throws Exception {
        FaultBench bench = new FaultBench(ACCEPTS).with(sending(REP, set("mad.classVersion", 1)));

        assertThat(runAll(bench).get("ece").message())
                .startsWith("blocked by handshake")
                .endsWith("mad.classVersion");
        assertThat(findings(bench)).containsExactly("handshake");
    }

    @Test
    void aScenarioThatIsRunAloneIsNotBlamedForAnotherRuleEither() throws Exception {
        FaultBench bench = new FaultBench(ACCEPTS).with(NO_DREP);

        Result result = bench.tester.run(FaultBench.builtIn("duplicate-rtu"));

        assertThat(result.verdict()).isEqualTo(Verdict.SKIPPED);
        assertThat(result.message()).startsWith("blocked by handshake");
        assertThat(findings(bench)).isEmpty();
    }

    @Test
    void aPeerThatDiesInASilenceEarnsNoPassAndTheNextScenarioNoFailure() throws Exception {
        boolean[] dead = {false};
        FaultBench bench = new FaultBench(ACCEPTS).with(only(passage -> dead[0] |= passage.is(false, REJ), drop()));

        Result result = bench.tester.run(FaultBench.builtIn("rej-stops-rep"));

        assertThat(result.verdict()).isEqualTo(Verdict.SKIPPED);
        assertThat(result.message()).contains("its silence proves nothing");
        assertThatThrownBy(() -> bench.tester.run(FaultBench.builtIn("ece")))
                .hasMessageEndingWith("has stopped answering");
    }

    @Test
    void aResetRevivesAPeerThatAScenarioHasStopped() throws Exception {
        boolean[] dead = {false};
        FaultBench bench = new FaultBench(ACCEPTS, false, builder -> builder.reset(() -> dead[0] = false))
                .with(only(passage -> dead[0] |= passage.is(false, REP), drop()));

        assertThat(runAll(bench).get("sidr-unknown").verdict()).isEqualTo(Verdict.PASSED);
        assertThat(findings(bench)).containsExactly("stray-messages");
    }

    @Test
    void aListenerThatTakesOnlyOneConnectionIsToldToUseAReset() throws Exception {
        boolean[] spent = {false};
        PlantedFault once = only(passage -> (spent[0] |= passage.is(false, DREQ)) && passage.is(false, REQ), drop());
        FaultBench plain = new FaultBench(ACCEPTS).with(once);
        FaultBench reset = new FaultBench(ACCEPTS, false, builder -> builder.reset(() -> spent[0] = false)).with(once);

        assertThatThrownBy(() -> plain.runAll(false)).hasMessageContainingAll("took one connection", "--reset");
        assertThat(runAll(reset).get("bad-icrc").verdict()).isEqualTo(Verdict.PASSED);
        assertThat(findings(reset)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aNakBreaksASilence(int version) throws Exception {
        FaultBench bench = answeringTheRtu(frame -> frame.bth(Bth.builder()
                        .opcode(Opcode.RC_ACKNOWLEDGE)
                        .destinationQp(7)
                        .build())
                .aeth(Aeth.builder().syndrome(Aeth.NAK_INVALID_REQUEST).build()));
        String connect = "send REQ localQpn=7\nexpect REP\nsend RTU\n";

        Result silence = bench.run(version, connect + "expect nothing for 1ms");
        Result missing = bench.run(version, connect + "expect DREQ");

        assertThat(silence.verdict()).isEqualTo(Verdict.FAILED);
        assertThat(silence.message()).matches("the peer sent a NAK .*invalid request.*, where nothing was due");
        assertThat(silence.transcript()).anyMatch(line -> line.contains("a <- NAK"));
        assertThat(missing.message()).matches("only a NAK .* came in .*, where a DREQ was due");
    }

    @Test
    void anAnswerThatNamesNoneOfOurConnectionsIsShown() throws Exception {
        long[] commId = {0};
        FaultBench bench = new FaultBench(ACCEPTS)
                .with(
                        sending(REP, PlantedFault.rewrite(rep -> commId[0] = rep.get("localCommId"))),
                        sending(
                                REJ,
                                PlantedFault.rewrite(rej -> rej.set("localCommId", commId[0])
                                        .set("remoteCommId", 0)
                                        .set("mad.transactionId", 0))));

        assertThat(bench.tester.run(FaultBench.builtIn("unknown-port")).message())
                .matches("only a REJ with reason 8 .* for no connection came in .*, where a REJ was due");
    }

    @Test
    void anApplicationThatSendsFirstBreaksNoSilence() throws Exception {
        FaultBench bench = answeringTheRtu(frame -> frame.bth(
                Bth.builder().opcode(Opcode.RC_SEND_ONLY).destinationQp(7).build()));

        Result result = bench.run(2, "send REQ localQpn=7\nexpect REP\nsend RTU\nexpect nothing");

        assertThat(result.verdict()).isEqualTo(Verdict.PASSED);
        assertThat(result.transcript()).anyMatch(line -> line.contains("a <- packet of type"));
    }

    private static FaultBench answeringTheRtu(Consumer<FrameBuilder> packet) throws Exception {
        return new FaultBench(ACCEPTS).with(receiving(RTU, passage -> {
            passage.deliver();
            FrameBuilder frame = Frame.builder().addresses(passage.bench().peerAddress, passage.bench().testerAddress);
            packet.accept(frame);
            passage.bench().network.deliver(frame.build());
        }));
    }
}
