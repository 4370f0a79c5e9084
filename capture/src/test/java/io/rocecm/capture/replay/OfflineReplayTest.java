package io.rocecm.capture.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.Difference;
import io.rocecm.codec.Field;
import io.rocecm.codec.cm.Ece;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OfflineReplayTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private static List<ReplayedConnection> linux(String name, Role role) throws IOException {
        return Take.replay(Files.readAllBytes(Take.LINUX.resolve("roce-" + name + ".pcap")), role);
    }

    /** REQ, REP, RTU, DREQ from the client, DREP. */
    private static Take accepted() throws IOException {
        return Take.of("accept-ipv4");
    }

    private static Remark onlyRemark(List<ReplayedConnection> results, Remark.Kind kind) {
        List<Remark> all =
                results.stream().flatMap(result -> result.remarks().stream()).toList();
        assertThat(all).extracting(Remark::kind).as("%s", all).containsExactly(kind);
        return all.get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "accept-ipv4, 1, REP DREP, REQ RTU DREQ",
        "accept-ipv6, 1, REP DREP, REQ RTU DREQ",
        "accept-vlan, 1, REP DREP, REQ RTU DREQ",
        "cmtime-100, 100, REP DREP, REQ RTU DREQ",
        "nvme-connect, 2, REP DREP, REQ RTU DREQ",
        "rping, 1, REP DREP, REQ RTU DREQ",
        "nvme-reject, 1, REJ, REQ",
        "reject-consumer, 1, REJ, REQ",
        "reject-no-listener, 1, REJ, REQ",
        "server-disconnects, 1, REP DREQ, REQ RTU DREP",
        "client-gives-up, 1, '', REQ REJ"
    })
    void cleanLinuxCapturesLeaveNothingToSay(String name, int connections, String asServer, String asClient)
            throws IOException {
        for (Role role : Role.values()) {
            assertThat(linux(name, role)).hasSize(connections).allSatisfy(result -> {
                assertThat(result.remarks()).isEmpty();
                assertThat(Take.sentTypes(result)).isEqualTo(role == Role.SERVER ? asServer : asClient);
            });
        }
    }

    @ParameterizedTest
    @CsvSource({
        "lost-req, SERVER, DIFFERENCE, 1, only in frame 4",
        "lost-rep, CLIENT, DIFFERENCE, 3, only in frame 8",
        "lost-rtu, SERVER, DIFFERENCE, 8, do not repeat the REP after the RTU in frame 3",
        "lost-drep, SERVER, DIFFERENCE, 4, only in frame 6",
        "unanswered, SERVER, DIFFERENCE, 1, sent none",
        "slow-accept-mra, SERVER, DELIBERATE, 1, MRA unprompted",
        "stale-after-reboot, CLIENT, DELIBERATE, 29, we try again",
        "sidr, SERVER, DELIBERATE, 2, status 1",
        "sidr, CLIENT, DELIBERATE, 1, no SIDR_REQ"
    })
    void lossesAndDeparturesAreNamed(String name, Role role, Remark.Kind kind, long frame, String text)
            throws IOException {
        Remark remark = onlyRemark(linux(name, role), kind);
        assertThat(remark.frames()).startsWith(frame);
        assertThat(remark.text()).contains(text);
    }

    @ParameterizedTest
    @CsvSource({
        "lost-req, CLIENT",
        "lost-rep, SERVER",
        "lost-rtu, CLIENT",
        "lost-drep, CLIENT",
        "unanswered, CLIENT",
        "slow-accept-mra, CLIENT",
        "stale-after-reboot, SERVER",
        "sidr-no-listener, SERVER"
    })
    void theEndThatSawAllThatWasCapturedActsAsWeDo(String name, Role role) throws IOException {
        assertThat(linux(name, role)).isNotEmpty().allSatisfy(result -> {
            assertThat(result.skipped()).isFalse();
            assertThat(result.remarks()).isEmpty();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "accept-ipv4, SERVER, 2, remoteCommId, 7",
        "accept-ipv4, SERVER, 2, initiatorDepth, 99",
        "accept-ipv4, SERVER, 2, responderResources, 99",
        "server-disconnects, SERVER, 2, localQpn, 1",
        "accept-ipv4, SERVER, 2, vendorIdLow, 5",
        "accept-ipv4, SERVER, 5, localCommId, 7",
        "accept-ipv4, SERVER, 5, remoteCommId, 7",
        "accept-ipv4, CLIENT, 1, transportType, 1",
        "accept-ipv4, CLIENT, 1, pathMtu, 9",
        "accept-ipv4, CLIENT, 1, partitionKey, 0",
        "accept-ipv4, CLIENT, 3, remoteCommId, 7",
        "accept-ipv4, CLIENT, 3, localCommId, 7",
        "accept-ipv4, CLIENT, 4, remoteQpn, 77",
        "reject-consumer, SERVER, 2, reason, 3",
        "reject-consumer, SERVER, 2, subject, 1",
        "reject-no-listener, SERVER, 2, remoteCommId, 7",
        "client-gives-up, CLIENT, 2, additionalInfoLength, 0"
    })
    void aDoctoredFieldIsTheOnlyDifference(String name, Role role, int frame, String field, long value)
            throws IOException {
        Take take = Take.of(name).set(frame, field, value);
        Remark remark = onlyRemark(take.replay(role), Remark.Kind.DIFFERENCE);
        Difference difference = remark.field().orElseThrow();
        assertThat(remark.frames()).containsExactly((long) frame);
        assertThat(difference.field().name()).isEqualTo(field);
        assertThat(difference.left())
                .isEqualTo(take.message(frame).show(difference.field()))
                .isNotEqualTo(difference.right());
    }

    @Test
    void aDoctoredIpCmHeaderIsComparedByField() throws IOException {
        Take take = accepted();
        Req req = (Req) take.message(1);
        byte[] data = req.privateData();
        data[IpCmHeader.SIZE - 1]++;
        take.put(1, req.toBuilder().privateData(data).build());
        Difference difference = onlyRemark(take.replay(Role.CLIENT), Remark.Kind.DIFFERENCE)
                .field()
                .orElseThrow();
        assertThat(difference).isEqualTo(new Difference(IpCmHeader.DESTINATION, "192.0.2.12", "192.0.2.11"));
        assertThat(onlyRemark(take.replay(Role.SERVER), Remark.Kind.DIFFERENCE).text())
                .contains("We send REJ", "names another destination", "sent REP");
    }

    @Test
    void anImplementationsOwnChoicesAndTimingAreNoDifference() throws IOException {
        Take take = accepted()
                .set(2, "targetAckDelay", 3)
                .set(2, "srq", 1)
                .set(2, "localCaGuid", 5)
                .set(2, "rnrRetryCount", 2)
                .set(1, "primaryPath.hopLimit", 9)
                .set(1, "retryCount", 1)
                .delay(2, SECOND)
                .delay(3, SECOND)
                .delay(4, Duration.ofDays(400));
        for (Role role : Role.values()) {
            assertThat(take.replay(role).get(0).remarks()).isEmpty();
        }
    }

    @Test
    void aRepeatedRepStandsForOneThatTheCaptureMissed() throws IOException {
        Take take = Take.of("lost-rtu").keep(1, 3, 4, 5, 6, 7);
        assertThat(Take.remarks(take.replay(Role.SERVER), Remark.Kind.DIFFERENCE))
                .noneMatch(remark -> remark.field().isPresent());
    }

    @Test
    void aCaptureMayEndBeforeTheStaleConnectionIsClosed() throws IOException {
        Take take = Take.of("stale-after-reboot").keep(1, 2, 3, 4, 5);
        assertThat(Take.remarks(take.replay(Role.SERVER), Remark.Kind.DIFFERENCE))
                .isEmpty();
    }

    @Test
    void missingAndExtraAnswers() throws IOException {
        Take neverConfirms = accepted().keep(1, 2, 2).delay(3, Duration.ofSeconds(4));
        assertThat(onlyRemark(neverConfirms.replay(Role.CLIENT), Remark.Kind.DIFFERENCE)
                        .text())
                .contains("with RTU", "sent none");
        Take wrongQpn = accepted().set(4, "remoteQpn", 77);
        assertThat(onlyRemark(wrongQpn.replay(Role.SERVER), Remark.Kind.DIFFERENCE)
                        .text())
                .contains("We send no DREP");
        Take neverCloses = accepted().keep(1, 2, 3, 4, 4).delay(5, Duration.ofSeconds(5));
        assertThat(onlyRemark(neverCloses.replay(Role.SERVER), Remark.Kind.DIFFERENCE)
                        .frames())
                .containsExactly(4L, 5L);
    }

    @Test
    void aSlowDrepAndAGhostConnectionAreDeliberate() throws IOException {
        assertThat(onlyRemark(accepted().delay(5, Duration.ofSeconds(2)).replay(Role.SERVER), Remark.Kind.DELIBERATE)
                        .text())
                .isEqualTo(Deliberate.PROMPT_DREP);
        Take ghost = accepted();
        ghost.append(ghost.frame(1), Duration.ofMillis(100))
                .append(ghost.frame(2), Duration.ofMillis(5))
                .set(7, "localCommId", 99);
        assertThat(onlyRemark(ghost.replay(Role.SERVER), Remark.Kind.DELIBERATE).text())
                .isEqualTo(Deliberate.REMEMBERED_ID);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 26})
    void aServersLimitsAreCopied(int reason) throws IOException {
        Take take = Take.of("reject-no-listener").set(2, "reason", reason);
        ReplayedConnection result = take.replay(Role.SERVER).get(0);
        assertThat(result.remarks()).isEmpty();
        assertThat(((Rej) Take.sent(result).get(0)).reason().code()).isEqualTo(reason);
    }

    @Test
    void aClientThatRefusesTheRepIsCopied() throws IOException {
        Take take = accepted();
        Rtu rtu = (Rtu) take.message(3);
        take.keep(1, 2, 3)
                .put(
                        3,
                        Rej.builder()
                                .localCommId(rtu.localCommId())
                                .remoteCommId(rtu.remoteCommId())
                                .subject(Subject.REP)
                                .reason(RejectReason.CONSUMER_REJECT)
                                .build());
        ReplayedConnection result = take.replay(Role.CLIENT).get(0);
        assertThat(result.remarks()).isEmpty();
        assertThat(Take.sentTypes(result)).isEqualTo("REQ REJ");
    }

    @Test
    void oneDirectionOfAHardwareNicDrawsAValidRep() throws IOException {
        Take take = accepted()
                .keep(1, 3)
                .set(1, "initiatorDepth", 16)
                .set(1, "responderResources", 16)
                .set(1, "flowControl", 1);
        Mad withEce = take.frame(1).mad().orElseThrow().withEce(new Ece(0x15b3, 0x3000_0002));
        take.edit(
                1,
                frame -> frame.mad(withEce)
                        .vlan(1, 0)
                        .trafficClass(2)
                        .identification(77)
                        .bth(Bth.builder().migrationRequest(true).build()));
        Req req = (Req) take.message(1);

        List<ReplayedConnection> results = take.replay(Role.SERVER);

        assertThat(onlyRemark(results, Remark.Kind.NOTE).text()).contains("lacks the server's direction");
        assertThat(results.get(0).outcome()).isEqualTo("established");
        Frame answer = results.get(0).exchange().get(1).frame();
        Mad mad = answer.mad().orElseThrow();
        assertThat(answer.hasValidIcrc()).isTrue();
        assertThat(answer.ip().destination()).isEqualTo(take.frame(1).ip().source());
        assertThat(mad.ece()).isEqualTo(Ece.NONE);
        assertThat(mad.header().transactionId()).isEqualTo(withEce.header().transactionId());
        assertThat((Rep) mad.message())
                .extracting(Rep::remoteCommId, Rep::initiatorDepth, Rep::responderResources)
                .containsExactly(req.localCommId(), 16, 16);
        assertThat(onlyRemark(take.replay(Role.CLIENT), Remark.Kind.NOTE).text())
                .contains("lacks the server's direction");
    }

    @ParameterizedTest
    @EnumSource(Role.class)
    void aCaptureThatMissedAnyFramesRaisesNoAlarm(Role role) throws IOException {
        for (int mask = 1; mask < 32; mask++) {
            int bits = mask;
            int[] kept = IntStream.rangeClosed(1, 5)
                    .filter(number -> (bits >> (number - 1) & 1) == 1)
                    .toArray();
            List<ReplayedConnection> results = accepted().keep(kept).replay(role);
            assertThat(Take.remarks(results, Remark.Kind.DIFFERENCE))
                    .as("frames %s", Arrays.toString(kept))
                    .isEmpty();
            assertThat(results)
                    .allSatisfy(result -> assertThat(result.skipped()).isEqualTo(kept[0] != 1));
        }
    }

    @ParameterizedTest
    @EnumSource(Role.class)
    void untidyCaptures(Role role) throws IOException {
        ReplayedConnection mirrored =
                accepted().keep(1, 1, 2, 2, 3, 3, 4, 4, 5, 5).replay(role).get(0);
        assertThat(mirrored.remarks()).isEmpty();
        assertThat(mirrored.exchange()).hasSize(5);

        List<ReplayedConnection> cut = accepted().snap(200).replay(role);
        assertThat(onlyRemark(cut, Remark.Kind.NOTE).text()).contains("cuts the REQ in frame 1 short");
        assertThat(cut.get(0).exchange()).hasSize(5);
        assertThat(onlyRemark(accepted().snap(128).replay(role), Remark.Kind.NOTE)
                        .text())
                .contains("only 42 bytes");

        List<ReplayedConnection> firstVersion =
                accepted().bytes(OfflineReplayTest::toRoceV1).replay(role);
        assertThat(onlyRemark(firstVersion, Remark.Kind.NOTE).text()).contains("RoCEv1");
        assertThat(firstVersion.get(0).exchange()).hasSize(5);

        Take take = accepted();
        String madsOnly = IntStream.rangeClosed(1, 5)
                .mapToObj(number -> HexFormat.of().formatHex(take.frame(number).payload()) + "\n")
                .collect(Collectors.joining());
        List<ReplayedConnection> pasted = Take.replay(madsOnly.getBytes(StandardCharsets.UTF_8), role);
        assertThat(onlyRemark(pasted, Remark.Kind.NOTE).text()).contains("no IP header");
        assertThat(pasted.get(0).exchange()).hasSize(5);
    }

    /** Without an ICRC, as a test bench prints it. */
    private static byte[] toRoceV1(byte[] bytes) {
        Frame frame = Frame.decodeEthernet(bytes).orElseThrow();
        byte[] transport = frame.udpPayload();
        return ByteBuffer.allocate(14 + 40 + transport.length - 4)
                .put(bytes, 0, 12)
                .putShort((short) 0x8915)
                .putInt(0x6000_0000)
                .putShort((short) transport.length)
                .put((byte) 0x1B)
                .put((byte) 1)
                .put(Gid.of(frame.ip().source()).toBytes())
                .put(Gid.of(frame.ip().destination()).toBytes())
                .put(transport, 0, transport.length - 4)
                .array();
    }

    @Test
    void aBadIcrcIsADifferenceOnlyWhereTheEndsActOtherwise() throws IOException {
        Take answered = accepted().edit(1, frame -> frame.icrc(0));
        assertThat(onlyRemark(answered.replay(Role.SERVER), Remark.Kind.DIFFERENCE)
                        .text())
                .contains("ICRC is wrong", "answered it");
        assertThat(onlyRemark(answered.replay(Role.CLIENT), Remark.Kind.DIFFERENCE)
                        .text())
                .contains("would be dropped");
        List<ReplayedConnection> dropped =
                answered.keep(1, 1).delay(2, Duration.ofSeconds(4)).replay(Role.SERVER);
        assertThat(onlyRemark(dropped, Remark.Kind.NOTE).text()).contains("did not act on it either");
        assertThat(Take.sent(dropped.get(0))).isEmpty();
    }

    @Test
    void endedConnectionsAreReportedAndForgottenAsTheCaptureGoesOn() throws IOException {
        Take take = Take.of("reject-no-listener");
        List<Long> numbers = new ArrayList<>();
        try (OfflineReplay replay = new OfflineReplay(Role.SERVER, result -> numbers.add(result.number()))) {
            for (int id = 1; id <= 50; id++) {
                take.set(1, "localCommId", id).set(2, "remoteCommId", id).delay(1, SECOND);
                Take.feed(take.toPcap(), replay::add);
            }
            assertThat(numbers).hasSizeBetween(38, 41);
            assertThat(replay.finish()).isEqualTo(new ReplaySummary(50, 0, 0, 0, 0, false));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"accept-ipv4", "stale-after-reboot", "slow-accept-mra", "client-gives-up", "nvme-connect", "sidr"
            })
    void noMixOfDamageBreaksTheReplay(String name) throws IOException {
        Random random = new Random(name.length());
        int frames = linux(name, Role.SERVER).stream()
                .mapToInt(result -> result.exchange().size())
                .sum();
        for (int round = 0; round < 150; round++) {
            Take take = Take.of(name);
            take.keep(IntStream.range(0, 10)
                    .map(i -> i == 0 ? 1 : 1 + random.nextInt(Math.min(frames, name.startsWith("slow") ? 7 : 10)))
                    .toArray());
            for (int change = 0; change < 4; change++) {
                int number = 1 + random.nextInt(10);
                List<Field> fields = take.message(number).fields().stream()
                        .filter(Field::isNumber)
                        .toList();
                Field field = fields.get(random.nextInt(fields.size()));
                take.set(
                                number,
                                field.name(),
                                random.nextBoolean() ? 0 : random.nextLong() >>> (Long.SIZE - field.width()))
                        .delay(number, Duration.ofMillis(random.nextInt(6000)));
            }
            for (Role role : Role.values()) {
                assertThat(take.replay(role)).isNotEmpty();
            }
        }
    }
}
