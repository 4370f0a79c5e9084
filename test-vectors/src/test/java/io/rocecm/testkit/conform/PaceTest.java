package io.rocecm.testkit.conform;

import static io.rocecm.codec.cm.MessageType.DREP;
import static io.rocecm.codec.cm.MessageType.DREQ;
import static io.rocecm.codec.cm.MessageType.REJ;
import static io.rocecm.codec.cm.MessageType.REQ;
import static io.rocecm.testkit.conform.FaultBench.Application.ACCEPTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.RejectReason;
import io.rocecm.testkit.conform.FaultBench.Application;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A correct peer gets the same verdicts however fast it answers, and however long it rests between connections. */
class PaceTest {
    private static final Duration SLOW = Duration.ofMillis(1300);

    private static List<String> verdicts(FaultBench bench) throws RunAbortedException {
        return bench.runAll(false).stream()
                .map(result -> result.scenario() + " " + result.verdict())
                .toList();
    }

    @Test
    void aDesignThatAnswersInMicrosecondsIsTestedInMilliseconds() throws Exception {
        FaultBench bench = new FaultBench(ACCEPTS).delayedBy(Duration.ofNanos(2000));

        assertThat(verdicts(bench)).filteredOn(line -> line.endsWith("PASSED")).hasSizeGreaterThan(50);
        // Nearly all of this is our own stack's timers, which count whole milliseconds.
        assertThat(Duration.ofNanos(bench.loop.nanoTime())).isLessThan(Duration.ofMillis(50));
    }

    @ParameterizedTest
    @EnumSource(names = {"ACCEPTS", "REJECTS", "CONNECTS"})
    void aSlowPeerGetsTheVerdictsOfAFastOne(Application application) throws Exception {
        List<String> fast = verdicts(new FaultBench(application));

        assertThat(verdicts(new FaultBench(application).delayedBy(SLOW))).isEqualTo(fast);
        assertThat(verdicts(new FaultBench(application).takingForEach(SLOW))).isEqualTo(fast);
    }

    @Test
    void aSlowPeerIsNotBuriedByTheClosing() throws Exception {
        Result result = new FaultBench(ACCEPTS).takingForEach(SLOW).tester.run(FaultBench.builtIn("rep-fields"));

        assertThat(result.transcript())
                .filteredOn(line -> line.contains("-> DREQ"))
                .hasSize(1);
    }

    @Test
    void aDrepThatIsFarSlowerThanTheRepIsWaitedFor() throws Exception {
        FaultBench bench = new FaultBench(ACCEPTS)
                .with(PlantedFault.sending(DREP, passage -> passage.deliverAfter(Duration.ofMillis(3))));

        assertThat(verdicts(bench)).isEqualTo(verdicts(new FaultBench(ACCEPTS)));
    }

    /** With a rest of 0 it rests for its last REQ's timeout. */
    @ParameterizedTest
    @CsvSource({"0, false", "30, false", "30, true"})
    void aListenerThatRestsAfterEachConnectionIsLeftInPeace(int millis, boolean rejects) throws Exception {
        FaultBench bench = new FaultBench(ACCEPTS).with(rests(millis, rejects), PlantedFault.overlooks("icrc"));

        bench.runAll(false);

        assertThat(bench.tester.findings())
                .flatMap(PeerFinding::results)
                .map(result -> result.scenario().name())
                .containsExactly("bad-icrc");
    }

    private static PlantedFault rests(int millis, boolean rejects) {
        long[] timeout = {0};
        long[] until = {0};
        return passage -> {
            long now = passage.bench().loop.nanoTime();
            CmPacket message = passage.message();
            if (passage.is(false, DREQ)) {
                until[0] = now + (millis == 0 ? timeout[0] : millis * 1_000_000L);
            }
            if (!passage.is(false, REQ) || now >= until[0]) {
                timeout[0] = message.type == REQ ? Conversation.nanos(message, "localResponseTimeout") : timeout[0];
                passage.deliver();
            } else if (rejects && passage.bench().open == 0) {
                passage.answer(PlantedFault.replyTo(message, REJ).set("reason", RejectReason.CONSUMER_REJECT.code()));
            }
        };
    }

    @ParameterizedTest
    @CsvSource({"2, REQ, PASSED", "2, REQ once, FAILED", "2, REQ maxCmRetries=0, FAILED", "1, REQ, FAILED"})
    void aLostReqIsRepeatedAsByARealClient(int version, String request, Verdict verdict) throws Exception {
        FaultBench bench = new FaultBench(ACCEPTS)
                .with(PlantedFault.only(
                        passage -> passage.is(false, REQ) && passage.message().get("startingPsn") == 5,
                        PlantedFault.firsts(PlantedFault.drop())));

        assertThat(bench.run(version, "send " + request + " startingPsn=5\nexpect REP")
                        .verdict())
                .isEqualTo(verdict);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void scenariosThatHoldMoreConnectionsThanThePeerHasQueuePairsAreSkipped(int count) throws Exception {
        assertThat(new FaultBench(ACCEPTS, false, builder -> builder.queuePairs(count)).runAll(true))
                .filteredOn(result -> result.message().equals("it needs 2 queue pairs"))
                .map(result -> result.scenario().name())
                .isEqualTo(count == 1 ? List.of("two-connections", "same-ids-other-guid") : List.of());
    }
}
