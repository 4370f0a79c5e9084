package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.Scene.CLIENT_SENDS;
import static io.rocecm.capture.analysis.Scene.SERVER_SENDS;
import static io.rocecm.capture.analysis.Scene.rej;
import static io.rocecm.capture.analysis.Scene.rep;
import static io.rocecm.capture.analysis.Scene.req;
import static io.rocecm.capture.analysis.Scene.rtu;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.packet.Frames;
import io.rocecm.capture.packet.Host;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.nvme.NvmeStatus;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes wrong for people who build RDMA stacks or debug their connections. */
class FieldCasesTest {
    @Test
    void hexFromTheIpHeaderWithoutIcrcIsNoFault() throws IOException {
        String hex = new Scene()
                .connect(1).frames.stream()
                        .map(frame -> HexFormat.of().formatHex(frame, 14, frame.length - 4))
                        .collect(Collectors.joining("\n"));
        try (CaptureReader reader =
                CaptureReader.open(new ByteArrayInputStream(hex.getBytes(StandardCharsets.US_ASCII)))) {
            Analysis analysis = new Analyzer().analyze(reader);
            assertThat(analysis.findings()).isEmpty();
            assertThat(analysis.outcomes()).containsEntry(Outcome.OPEN, 1L);
            assertThat(analysis.requestToReply()).isEmpty();
        }
    }

    @Test
    void oneDirectionIsIncompleteAndNoError() {
        Scene scene = new Scene()
                .client(req(1).build())
                .client(rtu(1))
                .send(CLIENT_SENDS)
                .client(req(2).localQpn(18).build());
        assertThat(scene.outcomes()).containsExactly(Outcome.INCOMPLETE, Outcome.INCOMPLETE);
        assertThat(scene.problems()).isEmpty();
        assertThat(scene.only(FindingCode.ONE_DIRECTION).message()).contains("from 192.0.2.1 to 192.0.2.2");
    }

    @Test
    void tooFewPsnsForARead() {
        new Scene()
                .connect(1)
                .read(CLIENT_SENDS, 0, 3072)
                .respond(CLIENT_SENDS, 3)
                .send(CLIENT_SENDS + 2)
                .send(CLIENT_SENDS + 3)
                .hasOnlyError(FindingCode.UNEXPECTED_PSN, 8, "PSN 5002 where 5003 is due", "frame 4 takes 3 PSNs");
        new Scene()
                .connect(1)
                .read(CLIENT_SENDS, 0, 3072)
                .respond(CLIENT_SENDS, 3)
                .read(CLIENT_SENDS + 1, 0, 3072)
                .hasOnlyError(FindingCode.UNEXPECTED_PSN, 8, "PSN 5001 where 5003 is due");
        new Scene()
                .connect(1)
                .read(CLIENT_SENDS, 0, 3072)
                .respond(CLIENT_SENDS, 3)
                .send(CLIENT_SENDS + 3)
                .answer(Aeth.NAK_SEQUENCE_ERROR, CLIENT_SENDS + 1)
                .hasOnlyError(FindingCode.UNEXPECTED_PSN, 9, "server 192.0.2.2 expects PSN 5001 where 5003 is due");
        new Scene()
                .connect(1)
                .read(CLIENT_SENDS, 0, 3072)
                .add(Scene.data(false, Opcode.RC_READ_RESPONSE_FIRST, CLIENT_SENDS, 1024)
                        .aeth(Scene.aeth(Aeth.ACK, 1)))
                .add(Scene.data(false, Opcode.RC_READ_RESPONSE_MIDDLE, CLIENT_SENDS, 1024))
                .hasOnlyError(FindingCode.UNEXPECTED_PSN, 6, "PSN 5000 where 5001 is due");
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 5500, 9_000_000})
    void oldSendPsnIsKept(int secondStart) {
        Scene scene =
                new Scene().connect(1).send(CLIENT_SENDS).ack(CLIENT_SENDS).disconnect(1);
        scene.client(req(2).build())
                .server(rep(2).startingPsn(secondStart).build())
                .client(rtu(2))
                .send(CLIENT_SENDS + 1);
        scene.hasOnlyError(
                FindingCode.UNEXPECTED_PSN,
                11,
                "PSN 5001 where the agreed " + secondStart,
                "old send PSN from connection 1");
        assertThat(scene.only(FindingCode.UNEXPECTED_PSN).connections()).containsExactly(2L);
    }

    @Test
    void startingPsnsTheWrongWayRound() {
        new Scene().connect(1).send(SERVER_SENDS).hasOnlyError(FindingCode.UNEXPECTED_PSN, 4, "wrong way round");
        new Scene()
                .connect(1)
                .add(Scene.data(false, Opcode.RC_SEND_ONLY, CLIENT_SENDS, 16))
                .hasOnlyError(FindingCode.UNEXPECTED_PSN, 4, "server", "wrong way round");
        new Scene()
                .connect(1)
                .send(CLIENT_SENDS)
                .answer(Aeth.NAK_SEQUENCE_ERROR, SERVER_SENDS)
                .hasOnlyError(FindingCode.UNEXPECTED_PSN, 5, "receive PSN", "wrong way round");
    }

    @ParameterizedTest
    @CsvSource({
        "zero,never computed",
        "swapped,byte-swapped",
        "inverted,final inversion",
        "short,IP and UDP lengths were raised",
        "noLength,before the IP length was set",
        "noId,before the IP identification was set",
        "otherId,another IP identification",
        "noise,no usual mistake"
    })
    void badIcrcIsExplainedAndRepeatsAreOneAttempt(String mistake, String words) {
        FrameBuilder frame = Frames.cm(req(1).build()).identification(0x1234);
        int right = frame.build().icrc();
        byte[] ip = Frames.from(frame.build().toBytesWithoutIcrc(), 14);
        switch (mistake) {
            case "short" -> {
                Ipv4.TOTAL_LENGTH.write(ip, 0, ip.length);
                Udp.LENGTH.write(ip, 20, ip.length - 20);
            }
            case "noLength" -> Ipv4.TOTAL_LENGTH.write(ip, 0, 0);
            case "noId" -> Ipv4.IDENTIFICATION.write(ip, 0, 0);
            case "otherId" -> Ipv4.IDENTIFICATION.write(ip, 0, 0x1233);
            default -> ip[200] ^= 1;
        }
        int wrong = switch (mistake) {
            case "zero" -> 0;
            case "swapped" -> Integer.reverseBytes(right);
            case "inverted" -> ~right;
            default -> Icrc.compute(ip, 0, ip.length);
        };
        Scene scene = new Scene().add(frame.icrc(wrong)).add(frame).add(frame);
        assertThat(scene.outcomes()).containsExactly(Outcome.UNANSWERED);
        assertThat(scene.connections.get(0).verdict()).contains("sent 3 times", "bad ICRC");
        Finding finding = scene.only(FindingCode.BAD_ICRC);
        assertThat(finding.frames()).containsExactly(1L, 2L, 3L);
        assertThat(finding.message())
                .contains(
                        words,
                        "%08x".formatted(Integer.reverseBytes(wrong)),
                        "%08x".formatted(Integer.reverseBytes(right)));
    }

    @Test
    void aCaptureWithoutRdmaIsNeverFine() {
        Scene scene = new Scene().add(Frames.join("ffffffffffff 020000000001 0806", new byte[28]));
        assertThat(scene.problems()).containsExactly("error no-rdma-traffic");
        assertThat(scene.only(FindingCode.NO_RDMA_TRAFFIC).message()).contains("mirror port");
        assertThat(new Scene().problems()).containsExactly("error no-rdma-traffic");
    }

    @Test
    void staleConnectionIsLinkedToTheOldOne() {
        Scene scene = new Scene()
                .connect(1)
                .after(Duration.ofHours(5))
                .client(req(2).build())
                .server(rej(2, RejectReason.STALE_CONNECTION).build());
        scene.hasOnlyError(FindingCode.STALE_CONNECTION, 1, "connection 1 (frame 1)");
        assertThat(scene.outcomes()).containsExactly(Outcome.OPEN, Outcome.REJECTED);
    }

    @Test
    void retryUnderANewIdNamesBothFrames() {
        Scene scene =
                new Scene().client(req(1).build()).after(Duration.ofSeconds(1)).connect(2);
        assertThat(scene.problems()).containsExactly("warning retry-with-new-id");
        assertThat(scene.only(FindingCode.RETRY_WITH_NEW_ID).frames()).containsExactly(1L, 2L);
    }

    @Test
    void aReconnectLoopIsOneFinding() {
        Scene scene = new Scene();
        for (int id = 1; id <= 5000; id++) {
            scene.client(req(id).build())
                    .server(rej(id, RejectReason.INVALID_SERVICE_ID).build());
        }
        scene.hasOnlyError(FindingCode.NO_LISTENER, 2, "192.0.2.2:7471");
        assertThat(scene.only(FindingCode.NO_LISTENER).count()).isEqualTo(5000);
        assertThat(scene.only(FindingCode.NO_LISTENER).frames()).hasSize(20).endsWith(40L);
    }

    @Test
    void nvmeRejectIsPutIntoWords() {
        new Scene()
                .client(req(1, 4420).build())
                .server(rej(1, RejectReason.CONSUMER_REJECT)
                        .privateData(new byte[] {0, 0, 4, 0})
                        .build())
                .hasOnlyError(FindingCode.CONSUMER_REJECT, 2, NvmeStatus.INVALID_HOST_SEND_QUEUE_SIZE.text());
        new Scene()
                .client(req(1, 4420).build())
                .server(rej(1, RejectReason.CONSUMER_REJECT).build())
                .hasOnlyError(FindingCode.CONSUMER_REJECT, 2, "no reason given");
    }

    @Test
    void aHardwareNicsHarmlessBitsAreNoFinding() {
        Bth bth = Bth.builder()
                .opcode(Opcode.UD_SEND_ONLY)
                .destinationQp(1)
                .migrationRequest(true)
                .ackRequest(true)
                .build();
        Scene scene = new Scene()
                .add(Frames.cm(req(1).vendorId(0x15b3).build())
                        .bth(bth)
                        .trafficClass(2)
                        .vlan(1, 0))
                .server(rep(1).build())
                .client(rtu(1));
        assertThat(scene.analysis().findings()).isEmpty();
    }

    @Test
    void aStalledSetUpShowsInThePercentiles() {
        Scene scene = new Scene();
        for (int id = 1; id <= 100; id++) {
            scene.client(req(id).build()).after(Duration.ofMillis(id - 1));
            if (id == 100) {
                scene.after(Duration.ofSeconds(4)).client(req(id).build());
            }
            scene.server(rep(id).build()).client(rtu(id)).disconnect(id);
        }
        Latency latency = scene.analysis().requestToReply().orElseThrow();
        assertThat(latency.p50()).isBetween(Duration.ofMillis(51), Duration.ofMillis(52));
        assertThat(latency.p99()).isBetween(Duration.ofMillis(100), Duration.ofMillis(102));
        assertThat(latency.max()).isEqualTo(Duration.ofMillis(4103));
        assertThat(latency.slowest().get(0).host()).isEqualTo(Host.of(Scene.SERVER));
        assertThat(scene.analysis().replyToReady().orElseThrow().p99()).isEqualTo(Duration.ofMillis(2));
        assertThat(scene.analysis().retransmissions()).isEqualTo(1);
    }
}
