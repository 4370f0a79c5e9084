package io.rocecm.testkit.conform;

import static io.rocecm.codec.cm.MessageType.DREP;
import static io.rocecm.codec.cm.MessageType.REJ;
import static io.rocecm.codec.cm.MessageType.REQ;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.testkit.conform.FaultBench.Application;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users keep their files. Those in {@code testdata/formats/scenario-1} are as release 0.1.0 exports them, and never change. */
class VersionOneTest {
    private static Scenario released(String name) throws IOException {
        return Scenario.read(
                Path.of(System.getProperty("rocecm.root"), "testdata/formats/scenario-1", name + ".scenario"));
    }

    /** A fault that the built-in scenario of this name catches. */
    static PlantedFault faultOf(String name) {
        return Stream.concat(
                        KnownDefectsTest.table().stream()
                                .filter(row -> row.scenario().equals(name))
                                .map(row -> row.fault()),
                        OtherFaultsTest.table().stream()
                                .filter(row -> row.scenario().equals(name))
                                .map(row -> row.fault()))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "handshake, 0",
        "unknown-port, 0",
        "lost-rep, 536",
        "rtu-stops-rep, 1073",
        "dreq-wrong-qpn, 400",
        "bad-icrc, 300",
        "stale-connection, 300",
        "client-lost-req, -1",
        "client-rejected, -1"
    })
    void aReleasedFilePassesInItsOwnTimeAndFailsItsFaultyPeer(String name, long millis) throws Exception {
        Scenario scenario = released(name);
        Application application = scenario.peer() == Scenario.Peer.CLIENT ? Application.CONNECTS : Application.ACCEPTS;
        PlantedFault fault = faultOf(name);

        Result good = new FaultBench(application).tester.run(scenario);

        assertThat(good.verdict()).isEqualTo(Verdict.PASSED);
        if (millis >= 0) {
            assertThat(good.time().toMillis()).isEqualTo(millis);
        }
        assertThat(new FaultBench(application).with(fault).tester.run(scenario).verdict())
                .isEqualTo(Verdict.FAILED);
    }

    @Test
    void anAnswerMayTakeFiveSecondsAndAnyMissFails() throws Exception {
        FaultBench bench = new FaultBench(Application.ACCEPTS);
        Scenario scenario = released("dreq-wrong-qpn");
        bench.tester.run(scenario);

        bench.with(PlantedFault.sending(DREP, passage -> passage.deliverAfter(Duration.ofMillis(4900))));
        assertThat(bench.tester.run(scenario).verdict()).isEqualTo(Verdict.PASSED);
        bench.with(PlantedFault.sending(DREP, PlantedFault.drop()));
        assertThat(bench.tester.run(scenario).message()).isEqualTo("nothing came in 5.0 s, where a DREP was due");
    }

    @Test
    void aReqKeepsItsTimeouts() throws Exception {
        List<CmPacket> requests = new ArrayList<>();
        FaultBench bench = new FaultBench(Application.ACCEPTS)
                .with(PlantedFault.receiving(REQ, PlantedFault.rewrite(requests::add)));

        bench.tester.run(released("handshake"));

        assertThat(Stream.of("localResponseTimeout", "remoteResponseTimeout", "primaryPath.ackTimeout")
                        .map(requests.get(requests.size() - 1)::get))
                .containsExactly(20L, 20L, 14L);
    }

    @Test
    void everyKnownCauseIsShownWithAFailure() throws Exception {
        FaultBench bench =
                new FaultBench(Application.ACCEPTS).with(PlantedFault.sending(REJ, PlantedFault.set("reason", 3)));
        bench.run("catches when no REP: only text\nsend REQ serviceId=$unusedService\nexpect REJ reason=8");

        assertThat(bench.tester.findings().get(0).causes()).containsExactly("when no REP: only text");
    }
}
