package io.rocecm.testkit.conform;

import static io.rocecm.codec.cm.MessageType.DREQ;
import static io.rocecm.codec.cm.MessageType.MRA;
import static io.rocecm.codec.cm.MessageType.REJ;
import static io.rocecm.codec.cm.MessageType.REP;
import static io.rocecm.codec.cm.MessageType.REQ;
import static io.rocecm.codec.cm.MessageType.RTU;
import static io.rocecm.testkit.conform.FaultBench.Application.ACCEPTS;
import static io.rocecm.testkit.conform.FaultBench.Application.ACCEPTS_SLOWLY;
import static io.rocecm.testkit.conform.FaultBench.Application.CONNECTS;
import static io.rocecm.testkit.conform.FaultBench.Application.REJECTS;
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
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Ipv4;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each known defect of the vendor's first staging driver that shows on the wire, imitated around our own stack. */
class KnownDefectsTest {
    private static final Pattern NAMED = Pattern.compile("staging driver defect (\\d+): .+");
    private static final int DEFECTS = 27;
    private static final long SERVICE = ServiceId.tcp(FaultBench.PORT);

    /** @param symptom a field that must be reported as wrong, or else part of the message */
    record Row(int defect, String scenario, FaultBench.Application application, String symptom, PlantedFault fault) {
        @Override
        public String toString() {
            return defect + " " + scenario;
        }
    }

    private static Row row(int defect, String scenario, String symptom, PlantedFault fault) {
        return new Row(defect, scenario, scenario.startsWith("client-") ? CONNECTS : ACCEPTS, symptom, fault);
    }

    static List<Row> table() {
        return List.of(
                row(1, "unknown-port", "reason", sending(REJ, set("reason", 0))),
                new Row(1, "consumer-reject", REJECTS, "reason", sending(REJ, set("reason", 0))),
                row(2, "mra-delays-rep", "no REP was due", receiving(MRA, set("subject", 0))),
                row(2, "no-needless-mra", "no MRA was due", receiving(REQ, passage -> {
                    passage.answer(replyTo(passage.message(), MRA));
                    passage.deliver();
                })),
                row(3, "rep-tidy", "failover", sending(REP, set("failover", 3))),
                row(3, "rep-private-data", "privateData", sending(REP, oneByteLate("privateData"))),
                row(4, "client-req-fields", "pathMtu", sending(REQ, set("pathMtu", 15))),
                row(4, "client-req-tidy", "localResponseTimeout", sending(REQ, set("localResponseTimeout", 6))),
                row(5, "client-handshake", "mad.length", sending(REQ, set("mad.length", 257))),
                row(5, "client-req-ip-header", "ipcm.ipVersion", sending(REQ, oneByteLate("privateData"))),
                row(6, "client-req-fields", "deth.sourceQp", sending(REQ, set("deth.sourceQp", 2))),
                row(7, "client-req-tidy", "ipcm.sourcePort", sending(REQ, set("ipcm.sourcePort", FaultBench.PORT))),
                row(7, "client-private-data", "ipcm.data", sending(REQ, set("ipcm.data", 0))),
                row(8, "port-zero", "sent a REP", receiving(REQ, set("serviceId", SERVICE))),
                row(
                        8,
                        "other-port-space",
                        "sent a REP",
                        receiving(
                                REQ,
                                rewrite(req ->
                                        req.set("serviceId", ServiceId.tcp(ServiceId.port(req.get("serviceId"))))))),
                row(10, "duplicate-req", "sent a REP", takesRepeatsForNew()),
                row(10, "duplicate-req-established", "sent a REP", takesRepeatsForNew()),
                new Row(11, "mra-fields", ACCEPTS_SLOWLY, "remoteCommId", sending(MRA, set("remoteCommId", 0))),
                row(
                        12,
                        "client-rejected",
                        "no REQ was due",
                        receiving(REJ, only(KnownDefectsTest::hasNoCommId, drop()))),
                row(13, "client-lost-req", "the REQ again was due", sending(REQ, repeats(drop()))),
                row(14, "stray-messages", "a REP was due", crashesOnRep()),
                row(14, "client-stray-rep", "no RTU was due", takesAnyRep()),
                row(15, "client-lost-rtu", "an RTU was due", losesRepeatedReps()),
                row(19, "bad-mtu", "sent a REP", receiving(REQ, set("pathMtu", 3))),
                row(19, "rep-retry-count", "repeat 4 of 5", receiving(REQ, set("maxCmRetries", 3))),
                row(20, "client-disconnects", "remoteQpn", sending(DREQ, set("remoteQpn", 0))),
                row(21, "dreq-unknown", "a DREP was due", dropsDreqWithout(REQ)),
                row(21, "dreq-before-rtu", "a DREP was due", dropsDreqWithout(RTU)),
                row(21, "dreq-wrong-qpn", "sent a DREP", ignoresTheDreqsQpn(REP)),
                row(21, "client-dreq-wrong-qpn", "sent a DREP", ignoresTheDreqsQpn(REQ)),
                row(22, "unknown-port", "reason", sending(REJ, set("reason", 13))),
                row(22, "rej-once", "sent the REJ again", sending(REJ, passage -> {
                    passage.deliver();
                    passage.deliver();
                })),
                row(22, "rej-once", "additionalInfo", sending(REJ, set("additionalInfo", 0xDEAD))),
                row(23, "fresh-ids", "startingPsn", echoesThePsn()),
                row(23, "fresh-ids", "localCommId", usesQpnsAsCommIds()),
                row(24, "bad-qkey", "no REP was due", overlooks("deth.queueKey")),
                new Row(24, "bad-qkey", ACCEPTS_SLOWLY, "no REP was due", overlooks("deth.queueKey")),
                row(24, "bad-opcode", "no REP was due", overlooks("bth.opcode")),
                row(24, "bad-class", "no REP was due", overlooks("mad.managementClass")),
                row(24, "bad-method", "no REP was due", overlooks("mad.method")),
                row(24, "client-broken-rep", "no RTU was due", overlooks("mad.method")),
                row(25, "rep-private-data", "privateData", sending(REP, rewrite(rep -> {
                    Slot data = Slot.of(REP, "privateData");
                    rep.set(data, data.filled(Arrays.copyOf(FaultBench.ACCEPT_DATA.toBytes(), 32)));
                }))),
                row(26, "handshake", "ip.checksum", sending(REP, KnownDefectsTest::spoilChecksum)),
                row(26, "bth-psn", "bth.psn", only(PlantedFault.Passage::isFromPeer, set("bth.psn", 0x01_0000))),
                row(27, "client-no-listener", "a REJ was due", receiving(REQ, drop())));
    }

    static Stream<Arguments> tableAtEachDelay() {
        return FaultBench.DELAYS.stream().flatMap(delay -> table().stream().map(row -> Arguments.of(row, delay)));
    }

    @ParameterizedTest
    @MethodSource("tableAtEachDelay")
    void theScenarioCatchesTheDefectAndNamesIt(Row row, Duration delay) throws Exception {
        Scenario scenario = FaultBench.builtIn(row.scenario);
        assertThat(new FaultBench(row.application)
                        .delayedBy(delay)
                        .tester
                        .run(scenario)
                        .verdict())
                .isEqualTo(Verdict.PASSED);

        Conformance tester = new FaultBench(row.application).delayedBy(delay).with(row.fault).tester;
        Result result = tester.run(scenario);

        assertThat(result.verdict())
                .as("%s", result)
                .isEqualTo(scenario.isRequired() ? Verdict.FAILED : Verdict.WARNED);
        assertThat(tester.findings()).singleElement().satisfies(finding -> {
            assertThat(defects(finding.causes())).containsExactly(row.defect);
            assertThat(finding.effect()).isPresent();
        });
        if (result.mismatches().isEmpty()) {
            assertThat(result.message()).contains(row.symptom);
        } else {
            assertThat(result.mismatches()).extracting(Mismatch::field).contains(row.symptom);
        }
    }

    @Test
    void noScenarioClaimsWhatTheTableDoesNotProve() {
        Stream<String> claims = FaultBench.builtIn().stream()
                .flatMap(scenario -> defects(scenario.catches()).stream().map(defect -> defect + " " + scenario));

        assertThat(claims).hasSameElementsAs(table().stream().map(Row::toString).toList());
    }

    @Test
    void theManualListsEachDefectWithItsScenarios() throws IOException {
        List<String> manual = Files.readAllLines(Path.of(System.getProperty("rocecm.root"), "docs", "conformance.md"));
        for (int number = 1; number <= DEFECTS; number++) {
            int defect = number;
            String line = manual.stream()
                    .filter(text -> text.startsWith("| " + defect + " |"))
                    .findFirst()
                    .orElseThrow();
            Stream<String> listed =
                    Pattern.compile("`([a-z-]+)`").matcher(line).results().map(found -> found.group(1));

            assertThat(listed.collect(Collectors.toSet()))
                    .as(line)
                    .isEqualTo(table().stream()
                            .filter(row -> row.defect == defect)
                            .map(Row::scenario)
                            .collect(Collectors.toSet()));
        }
    }

    private static List<Integer> defects(List<String> causes) {
        return causes.stream()
                .map(text -> Integer.valueOf(NAMED.matcher(text).replaceAll("$1")))
                .toList();
    }

    private static boolean hasNoCommId(PlantedFault.Passage passage) {
        return passage.message().get("localCommId") == 0;
    }

    private static PlantedFault oneByteLate(String field) {
        return rewrite(message -> {
            Slot slot = Slot.of(message.type, field);
            message.set(slot, message.get(slot).shiftRight(Byte.SIZE));
        });
    }

    /** Under another GUID our stack takes the copy for another client's request. */
    private static PlantedFault takesRepeatsForNew() {
        return receiving(REQ, repeats(set("localCaGuid", 1)));
    }

    private static PlantedFault losesRepeatedReps() {
        return receiving(REP, repeats(drop()));
    }

    private static PlantedFault crashesOnRep() {
        boolean[] crashed = {false};
        return only(passage -> crashed[0] |= passage.is(false, REP), drop());
    }

    private static PlantedFault dropsDreqWithout(MessageType earlier) {
        Set<Long> known = new HashSet<>();
        return only(
                passage -> {
                    long id = passage.message().get("localCommId");
                    if (passage.is(false, earlier)) {
                        known.add(id);
                    }
                    return passage.is(false, DREQ) && !known.contains(id);
                },
                drop());
    }

    private static PlantedFault takesAnyRep() {
        return carry(
                passage -> passage.is(true, REQ), "localCommId", passage -> passage.is(false, REP), "remoteCommId");
    }

    private static PlantedFault ignoresTheDreqsQpn(MessageType offer) {
        return carry(passage -> passage.is(true, offer), "localQpn", passage -> passage.is(false, DREQ), "remoteQpn");
    }

    private static PlantedFault echoesThePsn() {
        return carry(passage -> passage.is(false, REQ), "startingPsn", passage -> passage.is(true, REP), "startingPsn");
    }

    private static PlantedFault usesQpnsAsCommIds() {
        Map<Long, Long> outside = new HashMap<>();
        Map<Long, Long> inside = new HashMap<>();
        return passage -> {
            CmPacket message = passage.message();
            if (passage.is(true, REP)) {
                outside.put(message.get("localCommId"), message.get("localQpn"));
                inside.put(message.get("localQpn"), message.get("localCommId"));
            }
            String field = passage.isFromPeer() ? "localCommId" : "remoteCommId";
            if (message.has(field)) {
                message.set(field, (passage.isFromPeer() ? outside : inside).getOrDefault(message.get(field), 0L));
            }
            passage.deliver(message);
        };
    }

    private static void spoilChecksum(PlantedFault.Passage passage) {
        byte[] bytes = passage.frame().toBytes();
        bytes[Ethernet.SIZE + Ipv4.CHECKSUM.offset()] ^= 1;
        passage.bench().deliver(Frame.decodeEthernet(bytes).orElseThrow());
    }
}
