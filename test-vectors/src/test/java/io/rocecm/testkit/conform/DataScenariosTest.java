package io.rocecm.testkit.conform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in scenarios of the data path, against a peer that is right and against one flaw at a time. */
class DataScenariosTest {
    private static final List<Scenario> SUITE = Scenario.builtIn(Suite.DATA);

    private static List<Result> runAll(ToyNic nic) throws RunAbortedException {
        List<Result> results = new ArrayList<>();
        for (Scenario scenario : SUITE) {
            results.add(nic.bench.tester.run(scenario));
        }
        return results;
    }

    private static List<String> passed(ToyNic nic) throws RunAbortedException {
        List<Result> results = runAll(nic);
        assertThat(results)
                .filteredOn(result -> result.verdict() != Verdict.PASSED)
                .allSatisfy(
                        result -> assertThat(result.message()).as("%s", result).startsWith("it needs"));
        return results.stream()
                .filter(result -> result.verdict() == Verdict.PASSED)
                .map(result -> result.scenario().name())
                .toList();
    }

    @Test
    void aPeerThatIsRightPassesEachInOneOfItsRoles() throws Exception {
        Set<String> passed = new HashSet<>();
        for (ToyNic.Role role : ToyNic.Role.values()) {
            passed.addAll(passed(new ToyNic(role, role == ToyNic.Role.ECHO_WITHOUT_CM)));
        }

        assertThat(passed).hasSameElementsAs(SUITE.stream().map(Scenario::name).toList());
    }

    @Test
    void aSlowPeerPassesTheSame() throws Exception {
        ToyNic slow = new ToyNic();
        slow.bench.takingForEach(Duration.ofMillis(3));

        assertThat(passed(slow)).isEqualTo(passed(new ToyNic()));
    }

    @Test
    void withoutCmOrResetEachScenarioGoesOnFromTheLastAndNoneBreaksTheQueuePair() throws Exception {
        assertThat(passed(new ToyNic(ToyNic.Role.ECHO_WITHOUT_CM, false)))
                .hasSizeGreaterThan(40)
                .contains("data-gap", "data-duplicate-send", "data-cnp")
                .doesNotContain("data-write-wrong-key", "data-first-psn");
    }

    @ParameterizedTest
    @EnumSource
    void eachFlawFailsItsScenarios(Flaw flaw) throws Exception {
        for (String name : flaw.scenarios()) {
            ToyNic.Role role = name.contains("rping")
                    ? ToyNic.Role.RPING
                    : name.contains("psn-wrap") ? ToyNic.Role.ECHO_WITHOUT_CM : ToyNic.Role.ECHO;
            Scenario scenario = Scenario.builtIn(name);
            // The scenarios that it builds on are left out, since some share its flaw.
            Scenario alone = Scenario.parse(name, scenario.text().replaceAll("builds-on.*", ""));

            Result result = new ToyNic(role, role == ToyNic.Role.ECHO_WITHOUT_CM, flaw).bench.tester.run(alone);

            assertThat(result.verdict())
                    .as("%s", result)
                    .isEqualTo(scenario.isRequired() ? Verdict.FAILED : Verdict.WARNED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"data-coalesced-ack", "data-fatal-nak", "data-requester-wrap"})
    void theSilenceOfAPeerThatResendsLateIsNoPass(String name) throws Exception {
        Result result = new ToyNic(Flaw.LATE_TIMER).bench.tester.run(Scenario.builtIn(name));

        assertThat(result.verdict()).as("%s", result).isEqualTo(Verdict.SKIPPED);
    }

    @Test
    void eachScenarioHasAFlawAndASource() {
        assertThat(Stream.of(Flaw.values()).flatMap(flaw -> flaw.scenarios().stream()))
                .hasSameElementsAs(SUITE.stream().map(Scenario::name).toList());
        assertThat(SUITE).allMatch(scenario -> scenario.text().contains("\n# Source: "));
    }

    @Test
    void aFaultIsLaidAtOneDoor() throws Exception {
        ToyNic nic = new ToyNic(Flaw.NAK_NAMES_WHAT_CAME);
        runAll(nic);

        assertThat(nic.bench.tester.findings())
                .singleElement()
                .satisfies(finding -> assertThat(finding.results().get(0).mismatches())
                        .containsExactly(new Mismatch("psn", "1", "2")));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            send WRITE; expect NAK or ACK msn=1                       => PASSED  => ''
            send WRITE; expect ACK msn=2|3; or ACK msn>=4             => FAILED  => the ACK is not as wanted
            send WRITE bth.ackRequest=false; expect ACK or nothing    => PASSED  => ''
            send WRITE psn=1; expect ACK or nothing                   => FAILED  => the peer sent a NAK
            send WRITE times 3; expect ACK; expect nothing            => PASSED  => ''
            send WRITE; expect nothing                                => FAILED  => the peer sent an ACK
            send SEND data=0xcafe; expect SEND data=0xcafe length=2   => PASSED  => ''
            send SEND data=0xcafe; expect SEND data=0xcafe00          => FAILED  => the SEND is not as wanted
            send SEND invalidate=1; expect ACK ip.hopLimit=64         => PASSED  => ''
            send SEND; expect SEND immediate=1                        => FAILED  => the SEND is not as wanted
            send WRITE part=1                                         => SKIPPED => only the parts 0 to 0
            send WRITE length=0x7fffffffffff                          => SKIPPED => 0 bytes to 1 MiB
            send WRITE times 5000                                     => SKIPPED => 1 to 1024 times
            """)
    void stepsMeanWhatTheManualSays(String steps, Verdict verdict, String message) throws Exception {
        Result result = new ToyNic().bench.run(2, "connect\n" + steps.replace(';', '\n'));

        assertThat(result.verdict()).as("%s", result).isEqualTo(verdict);
        assertThat(result.message()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            send WRITE                          => put 'connect' first
            connect; send ACK length=1          => ACK has no field 'length'
            connect; send WRITE length=$mut     => 'mut' is not one of $mtu
            connect; send WRITE length=2$mtu    => is not a number, nor a sum
            connect; send WRITE psn=1..2        => takes one value
            connect; send WRITE fill=any        => fill takes patterns
            connect; send NAK syndrome=256      => must be 0 to 255
            connect; send WRITE again           => no earlier step sends a WRITE
            connect; expect RESPONSE            => no earlier step sends a READ
            connect; expect ACK or SEND         => all requests, or all responses
            connect; send SEND psn=1 times 2    => out of place
            """)
    void aWrongStepIsNamed(String steps, String message) {
        assertThatThrownBy(() -> new ToyNic().bench.run(2, steps.replace(';', '\n')))
                .isInstanceOf(ScenarioFormatException.class)
                .hasMessageContaining(message);
    }
}
