package io.rocecm.testkit.conform;

import static io.rocecm.codec.cm.MessageType.DREP;
import static io.rocecm.codec.cm.MessageType.DREQ;
import static io.rocecm.codec.cm.MessageType.MRA;
import static io.rocecm.codec.cm.MessageType.REJ;
import static io.rocecm.codec.cm.MessageType.REP;
import static io.rocecm.codec.cm.MessageType.REQ;
import static io.rocecm.codec.cm.MessageType.RTU;
import static io.rocecm.codec.cm.MessageType.SIDR_REQ;
import static io.rocecm.codec.cm.MessageType.UNKNOWN;
import static io.rocecm.testkit.conform.PlantedFault.carry;
import static io.rocecm.testkit.conform.PlantedFault.drop;
import static io.rocecm.testkit.conform.PlantedFault.only;
import static io.rocecm.testkit.conform.PlantedFault.overlooks;
import static io.rocecm.testkit.conform.PlantedFault.receiving;
import static io.rocecm.testkit.conform.PlantedFault.repeats;
import static io.rocecm.testkit.conform.PlantedFault.replyTo;
import static io.rocecm.testkit.conform.PlantedFault.rewrite;
import static io.rocecm.testkit.conform.PlantedFault.sending;
import static io.rocecm.testkit.conform.PlantedFault.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.testkit.conform.FaultBench.Application;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A scenario that cannot fail is worth nothing, so each that names no known defect gets a faulty peer here. */
class OtherFaultsTest {
    record Row(String scenario, PlantedFault fault) {
        @Override
        public String toString() {
            return scenario;
        }
    }

    static List<Row> table() {
        return List.of(
                new Row("handshake-ipv6", chokesOn(REQ, "primaryPath.flowLabel", 0xABCDE)),
                new Row("rep-fields", sending(REP, set("localQpn", 1))),
                new Row("transaction-ids", sending(DREP, set("mad.transactionId", 1))),
                new Row("two-connections", sending(REP, set("localQpn", 2))),
                new Row("lost-rej", receiving(REQ, repeats(drop()))),
                new Row(
                        "duplicate-rtu",
                        receiving(RTU, repeats(passage -> passage.answer(replyTo(passage.message(), REJ))))),
                new Row("lost-rep", sending(REP, repeats(drop()))),
                new Row(
                        "rep-timer",
                        receiving(
                                REQ,
                                rewrite(req -> req.set(
                                        "localResponseTimeout", Math.min(req.get("localResponseTimeout") - 2, 17))))),
                new Row("rtu-stops-rep", receiving(RTU, drop())),
                new Row("rtu-wrong-id", overlooksTheCommIdOf(RTU)),
                new Row("rej-stops-rep", receiving(REJ, drop())),
                new Row("req-withdrawn", chokesOn(REJ, "remoteCommId", 0)),
                new Row(
                        "stale-connection",
                        receiving(REQ, rewrite(req -> req.set("localCaGuid", req.get("localCommId"))))),
                new Row("same-ids-other-guid", receiving(REQ, set("localCaGuid", 1))),
                new Row("lost-drep", receiving(DREQ, repeats(drop()))),
                new Row("dreq-wrong-id", overlooksTheCommIdOf(DREQ)),
                new Row("listener-disconnects", sending(DREQ, repeats(drop()))),
                new Row("rep-default-retries", receiving(REQ, set("maxCmRetries", 7))),
                new Row("bad-icrc", overlooks("icrc")),
                new Row("bad-pkey", overlooks("bth.partitionKey")),
                new Row("bad-base-version", overlooks("mad.baseVersion")),
                new Row("bad-class-version", overlooks("mad.classVersion")),
                new Row("bad-attribute", receiving(UNKNOWN, set("mad.attributeId", 0x10))),
                new Row("bad-ip-header", receiving(REQ, set("ipcm.ipVersion", 4))),
                new Row("bad-transport", receiving(REQ, set("transportType", 0))),
                new Row("smallest-values", chokesOn(REQ, "startingPsn", 0)),
                new Row("largest-values", chokesOn(REQ, "startingPsn", 0xFF_FFFF)),
                new Row("read-depths", sending(REP, set("initiatorDepth", 16))),
                new Row("reserved-bits", chokesOn(REQ, "reserved@4.0", 0xFF)),
                new Row("nic-flags", chokesOn(DREQ, "bth.ackRequest", 1)),
                new Row("ece", chokesOn(REQ, "vendorId", 0x15B3)),
                new Row("no-ece", sending(REP, set("vendorIdLow", 0xB3))),
                new Row("sidr-unknown", receiving(SIDR_REQ, drop())),
                new Row("client-req-ipv6", sending(REQ, set("ipcm.ipVersion", 4))),
                new Row("client-transaction-id", sending(RTU, set("mad.transactionId", 1))),
                new Row("client-mra", receiving(MRA, drop())),
                new Row("client-largest-values", chokesOn(REP, "localCommId", 0xFFFF_FFFFL)),
                new Row("client-disconnected", sending(DREP, drop())),
                new Row("client-repeated-dreq", sending(DREP, repeats(set("localCommId", 0)))),
                new Row("client-lost-drep", sending(DREQ, repeats(drop()))),
                new Row("client-retry-count", sending(REQ, set("maxCmRetries", 2))));
    }

    /** A fault may remember what has passed, so each delay gets a table of its own. */
    static Stream<Arguments> tableAtEachDelay() {
        return FaultBench.DELAYS.stream().flatMap(delay -> table().stream().map(row -> Arguments.of(row, delay)));
    }

    @ParameterizedTest
    @MethodSource("tableAtEachDelay")
    void theScenarioNoticesTheFault(Row row, Duration delay) throws Exception {
        Scenario scenario = FaultBench.builtIn(row.scenario);
        boolean ipv6 = scenario.needs().contains(Scenario.Need.IPV6);
        Application listener =
                row.scenario.equals("listener-disconnects") ? Application.ACCEPTS_AND_HANGS_UP : Application.ACCEPTS;
        Application application = scenario.peer() == Scenario.Peer.CLIENT ? Application.CONNECTS : listener;
        assertThat(new FaultBench(application, ipv6)
                        .delayedBy(delay)
                        .tester
                        .run(scenario)
                        .verdict())
                .isEqualTo(Verdict.PASSED);

        Result result = new FaultBench(application, ipv6)
                .delayedBy(delay)
                .with(row.fault)
                .tester
                .run(scenario);

        assertThat(result.verdict())
                .as("%s", result)
                .isEqualTo(scenario.isRequired() ? Verdict.FAILED : Verdict.WARNED);
    }

    @Test
    void everyScenarioHasAFaultyPeer() {
        assertThat(Stream.concat(
                        table().stream().map(Row::scenario),
                        KnownDefectsTest.table().stream().map(KnownDefectsTest.Row::scenario)))
                .hasSameElementsAs(
                        FaultBench.builtIn().stream().map(Scenario::name).toList());
    }

    private static PlantedFault chokesOn(MessageType type, String field, long value) {
        return receiving(type, only(passage -> passage.message().get(field) == value, drop()));
    }

    private static PlantedFault overlooksTheCommIdOf(MessageType type) {
        return carry(
                passage -> passage.is(false, REQ), "localCommId", passage -> passage.is(false, type), "localCommId");
    }
}
