package io.rocecm.testkit.conform;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.testkit.generate.Generators;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Generated tests blame no peer that is right, and bring a fault down to a few steps. */
class GeneratedTest {
    private static List<Result> run(Conformance tester, Suite suite, int count) throws RunAbortedException {
        List<Result> results = new ArrayList<>();
        for (int seed = 0; seed < count; seed++) {
            results.add(tester.runGenerated(suite, seed));
        }
        return results;
    }

    @ParameterizedTest
    @CsvSource({
        "ECHO, CM, false",
        "ECHO, DATA, false",
        "ECHO, ALL, false",
        "ECHO_WITHOUT_CM, ALL, false",
        "ECHO_WITHOUT_CM, DATA, true"
    })
    void aPeerThatIsRightPassesAll(ToyNic.Role role, Suite suite, boolean resets) throws Exception {
        assertThat(run(new ToyNic(role, resets).bench.tester, suite, 200))
                .filteredOn(result -> result.verdict() != Verdict.PASSED)
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(
            names = {"NAK_NAMES_WHAT_CAME", "IGNORES_RANGE", "IGNORES_RETH_LENGTH", "LOSES_WRITES", "TAIL_FROM_START"})
    void aFaultIsShrunkToAScenarioThatOnlyTheFaultyPeerFails(Flaw flaw) throws Exception {
        Conformance tester = new ToyNic(flaw).bench.tester;

        List<Result> results = run(tester, Suite.DATA, 200);

        // A READ and a WRITE may show one flaw in two ways.
        assertThat(tester.findings()).hasSizeBetween(1, 2);
        assertThat(results)
                .filteredOn(result -> result.verdict() == Verdict.FAILED)
                .hasSameSizeAs(tester.findings());
        Scenario saved = Scenario.parse(
                "saved", tester.findings().get(0).results().get(0).scenario().text());
        assertThat(saved.steps()).as(saved.text()).hasSizeLessThanOrEqualTo(8);
        assertThat(new ToyNic(flaw).bench.tester.run(saved).verdict()).isEqualTo(Verdict.FAILED);
        assertThat(new ToyNic().bench.tester.run(saved).verdict()).isEqualTo(Verdict.PASSED);
    }

    @Test
    void aFaultOfTheCmIsFoundToo() throws Exception {
        Conformance tester = new FaultBench(FaultBench.Application.ACCEPTS)
                .with(PlantedFault.sending(MessageType.DREP, PlantedFault.repeats(PlantedFault.drop())))
                .tester;

        run(tester, Suite.CM, 30);

        assertThat(tester.findings())
                .singleElement()
                .satisfies(finding -> assertThat(
                                finding.results().get(0).scenario().text())
                        .endsWith("connect\nsend    DREQ\nexpect  DREP\nsend    DREQ\nexpect  DREP\n"));
    }

    @Test
    void eachRuleIsThatOfARequiredScenario() {
        assertThat(Rule.values())
                .allMatch(rule -> Scenario.builtIn(rule.scenario).isRequired());
    }

    @Provide
    Arbitrary<Scenario> scenarios() {
        return Generators.scenarios(Suite.ALL);
    }

    @Property(tries = 100, seed = "1")
    void jqwikGivesTheSameTests(@ForAll("scenarios") Scenario scenario) throws Exception {
        assertThat(new ToyNic().bench.tester.run(scenario).verdict())
                .as(scenario.text())
                .isEqualTo(Verdict.PASSED);
    }
}
