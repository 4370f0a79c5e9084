package io.rocecm.testkit.conform;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users keep their files. Those in {@code testdata/formats/scenario-2} never change. */
class VersionTwoTest {
    private static Scenario sample(String name) throws IOException {
        return Scenario.read(
                Path.of(System.getProperty("rocecm.root"), "testdata/formats/scenario-2", name + ".scenario"));
    }

    @Test
    void everyWordAndFieldIsStillRead() throws IOException {
        assertThat(sample("every-word").steps()).hasSize(24);
    }

    @ParameterizedTest
    @CsvSource({"lost-rep, ACCEPTS", "dreq-wrong-qpn, ACCEPTS", "client-lost-req, CONNECTS"})
    void aSampleOfTheCmPassesAndFailsItsFaultyPeer(String name, FaultBench.Application application) throws Exception {
        assertThat(new FaultBench(application).tester.run(sample(name)).verdict())
                .isEqualTo(Verdict.PASSED);
        assertThat(new FaultBench(application)
                        .with(VersionOneTest.faultOf(name))
                        .tester
                        .run(sample(name))
                        .verdict())
                .isEqualTo(Verdict.FAILED);
    }

    @ParameterizedTest
    @CsvSource({
        "data-gap-mid-message, GAP_ENDS_MESSAGE",
        "data-read-tail, TAIL_FROM_START",
        "data-rnr, RNR_TAKES_A_PSN",
        "data-compare-swap, ALWAYS_SWAPS",
        "data-timeout-resend, NO_TIMER",
        "data-write-wrong-key, IGNORES_KEY"
    })
    void soDoesOneOfTheDataPath(String name, Flaw flaw) throws Exception {
        assertThat(new ToyNic().bench.tester.run(sample(name)).verdict()).isEqualTo(Verdict.PASSED);
        assertThat(new ToyNic(flaw).bench.tester.run(sample(name)).verdict())
                .isEqualTo(sample(name).isRequired() ? Verdict.FAILED : Verdict.WARNED);
    }
}
