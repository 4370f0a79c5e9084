package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.Scene.CLIENT_SENDS;
import static io.rocecm.capture.analysis.Scene.drep;
import static io.rocecm.capture.analysis.Scene.dreq;
import static io.rocecm.capture.analysis.Scene.rej;
import static io.rocecm.capture.analysis.Scene.rep;
import static io.rocecm.capture.analysis.Scene.req;
import static io.rocecm.capture.analysis.Scene.rtu;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.capture.packet.Frames;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Lrh;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HandshakeAnalysisTest {
    @Test
    void crossingDisconnectsAreOneClosedConnection() {
        Scene scene = new Scene()
                .connect(1)
                .client(dreq(1))
                .server(Dreq.builder()
                        .localCommId(~1)
                        .remoteCommId(1)
                        .remoteQpn(Scene.CLIENT_QPN)
                        .build())
                .server(drep(1))
                .client(Drep.builder().localCommId(1).remoteCommId(~1).build());
        assertThat(scene.outcomes()).containsExactly(Outcome.CLOSED);
        assertThat(scene.analysis().findings()).isEmpty();
        assertThat(scene.connections.get(0).verdict()).contains("both sides");
    }

    @Test
    void aDamagedRtuEstablishesNothing() {
        Scene scene = new Scene().client(req(1).build());
        for (int i = 0; i < 2; i++) {
            scene.server(rep(1).build()).add(Frames.cm(rtu(1)).icrc(0)).after(Duration.ofSeconds(4));
        }
        assertThat(scene.outcomes()).containsExactly(Outcome.UNANSWERED);
        assertThat(scene.problems()).containsExactly("error unconfirmed", "error bad-icrc");
        assertThat(scene.connections.get(0).verdict()).contains("the RTU from 192.0.2.1 has a bad ICRC");
    }

    @Test
    void aSoundRtuMakesUpForADamagedOne() {
        Scene scene = new Scene()
                .client(req(1).build())
                .server(rep(1).build())
                .add(Frames.cm(rtu(1)).icrc(0));
        scene.server(rep(1).build()).client(rtu(1));
        assertThat(scene.outcomes()).containsExactly(Outcome.OPEN);
        assertThat(scene.problems()).containsExactly("error bad-icrc");
    }

    @Test
    void aServerThatIgnoresEveryRtuIsNamed() {
        Scene scene = new Scene().connect(1);
        for (int i = 0; i < 3; i++) {
            scene.after(Duration.ofSeconds(4)).server(rep(1).build()).client(rtu(1));
        }
        assertThat(scene.problems()).containsExactly("warning unconfirmed");
        assertThat(scene.only(FindingCode.UNCONFIRMED).message()).contains("lost or ignored", "4 times");
    }

    @Test
    void dataEstablishesWithoutTheRtu() {
        Scene scene = new Scene()
                .client(req(1).build())
                .server(rep(1).build())
                .send(CLIENT_SENDS)
                .ack(CLIENT_SENDS);
        assertThat(scene.outcomes()).containsExactly(Outcome.OPEN);
        assertThat(scene.analysis().findings()).isEmpty();
    }

    @Test
    void anyFramesMayBeMissing() {
        List<byte[]> whole = new Scene()
                .connect(1)
                .send(CLIENT_SENDS)
                .ack(CLIENT_SENDS)
                .read(CLIENT_SENDS + 1, 0, 2048)
                .respond(CLIENT_SENDS + 1, 2)
                .disconnect(1)
                .frames;
        for (int kept = 1; kept < 1 << whole.size(); kept++) {
            Scene scene = new Scene();
            for (int i = 0; i < whole.size(); i++) {
                if ((kept >> i & 1) != 0) {
                    scene.add(whole.get(i));
                }
            }
            assertThat(scene.problems())
                    .as("frames %s", Integer.toBinaryString(kept))
                    .isEmpty();
            assertThat(scene.outcomes())
                    .as("frames %s", Integer.toBinaryString(kept))
                    .hasSizeLessThan(2);
        }
    }

    @Test
    void idsAndQueuePairsMayBeUsedAgain() {
        Scene scene = new Scene();
        for (int i = 0; i < 3; i++) {
            scene.connect(1).send(CLIENT_SENDS).ack(CLIENT_SENDS).disconnect(1).after(Duration.ofSeconds(20L * i));
        }
        assertThat(scene.outcomes()).containsExactly(Outcome.CLOSED, Outcome.CLOSED, Outcome.CLOSED);
        assertThat(scene.analysis().findings()).isEmpty();
    }

    @Test
    void aRestartedClientWithFixedIdsMakesANewConnection() {
        Scene scene = new Scene()
                .connect(1)
                .send(CLIENT_SENDS)
                .ack(CLIENT_SENDS)
                .client(req(1).build())
                .server(rep(1).startingPsn(77).build())
                .client(rtu(1))
                .send(77)
                .ack(77);
        assertThat(scene.outcomes()).containsExactly(Outcome.INCOMPLETE, Outcome.OPEN);
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void aLateRepeatIsNoNewConnection() {
        Scene scene = new Scene()
                .connect(1)
                .disconnect(1)
                .after(Duration.ofMinutes(1))
                .connect(2)
                .disconnect(1);
        assertThat(scene.outcomes()).containsExactly(Outcome.CLOSED, Outcome.OPEN);
    }

    @Test
    void aLostRejectMayBeFollowedByAnAccept() {
        Scene scene = new Scene()
                .client(req(1).build())
                .server(rej(1, RejectReason.INVALID_SERVICE_ID).build())
                .after(Duration.ofSeconds(4))
                .connect(1);
        assertThat(scene.outcomes()).containsExactly(Outcome.OPEN);
        assertThat(scene.problems()).isEmpty();
    }

    @Test
    void theClientChoosesBetweenTwoReplies() {
        Scene scene = new Scene()
                .client(req(1).build())
                .client(req(1).build())
                .server(rep(1).localCommId(9).startingPsn(3).build())
                .server(rep(1).build())
                .client(rtu(1))
                .send(CLIENT_SENDS);
        assertThat(scene.problems()).containsExactly("warning conflicting-replies");
        assertThat(scene.outcomes()).containsExactly(Outcome.OPEN);
    }

    @Test
    void anIgnoredReplyIsUnconfirmed() {
        Scene scene = new Scene()
                .client(req(1).build())
                .server(rep(1).build())
                .server(rep(1).build())
                .server(rep(1).build());
        scene.hasOnlyError(FindingCode.UNCONFIRMED, 2, "3 times");
        assertThat(scene.outcomes()).containsExactly(Outcome.UNANSWERED);
    }

    @Test
    void wrongIdsAreNamed() {
        new Scene()
                .client(req(1).build())
                .server(rep(1).localCommId(1).remoteCommId(~1).build())
                .hasOnlyError(FindingCode.WRONG_COMM_ID, 2, "REP", "wrong way round");
        new Scene()
                .client(req(1).build())
                .server(rep(1).build())
                .client(rtu(~1))
                .hasOnlyError(FindingCode.WRONG_COMM_ID, 3, "RTU", "wrong way round");
        new Scene()
                .client(req(1).build())
                .server(rep(1).remoteCommId(5).build())
                .hasOnlyError(FindingCode.WRONG_COMM_ID, 2, "0x00000001 should be");
    }

    @Test
    void aDisconnectMustNameTheReceiversQueuePair() {
        new Scene()
                .connect(1)
                .client(dreq(1).toBuilder().remoteQpn(Scene.CLIENT_QPN).build())
                .hasOnlyError(FindingCode.WRONG_QPN, 4, "its own");
        assertThat(new Scene().connect(1).client(dreq(1)).client(dreq(1)).problems())
                .containsExactly("warning disconnect-unanswered");
    }

    static Stream<Req> requestsThatLinuxRefuses() {
        return Stream.of(
                        req(1).partitionKey(0),
                        req(1).pathMtu(0),
                        req(1).localQpn(1),
                        req(1).transportType(1),
                        req(0),
                        req(1).privateData(new byte[1]),
                        req(1).primaryPath(PathInfo.builder()
                                .localGid(new Gid(0, 0xC0000201L))
                                .remoteGid(Gid.of(Scene.SERVER))
                                .build()),
                        req(1).alternatePath(PathInfo.builder().localLid(3).build()),
                        req(1).privateData(IpCmHeader.of(
                                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 1), Scene.SERVER)
                                .toBytes()),
                        req(1).privateData(IpCmHeader.of(new InetSocketAddress(Scene.CLIENT, 1), Scene.CLIENT)
                                .toBytes()))
                .map(Req.Builder::build);
    }

    @ParameterizedTest
    @MethodSource("requestsThatLinuxRefuses")
    void aBadFieldIsAnErrorUnlessThePeerAccepts(Req request) {
        assertThat(new Scene().client(request).problems()).containsOnly("error invalid-field");
        assertThat(new Scene()
                        .client(request)
                        .server(rep(request.localCommId()).build())
                        .problems())
                .containsOnly("warning invalid-field");
    }

    @Test
    void aBadHeaderExplainsTheSilence() {
        Scene scene = new Scene()
                .add(Frames.cm(req(1).build()).deth(Deth.builder().queueKey(1).build()));
        assertThat(scene.only(FindingCode.BAD_HEADER).message()).contains("Q_Key");
        assertThat(scene.only(FindingCode.UNANSWERED).message()).contains("bad header");
    }

    @Test
    void anMtuRejectGivesItsSuggestion() {
        new Scene()
                .client(req(1).build())
                .server(rej(1, RejectReason.INVALID_PATH_MTU)
                        .additionalInfo(new byte[] {0x20})
                        .build())
                .hasOnlyError(FindingCode.REJECTED, 2, "MTU of 512");
    }

    @Test
    void roceV1IsFollowedToo() {
        Scene scene = new Scene();
        for (byte[] frame : new Scene().connect(1).send(1).disconnect(1).frames) {
            Frame v2 = Frame.decodeEthernet(frame).orElseThrow();
            Grh grh = Grh.builder()
                    .sourceGid(Gid.of(v2.ip().source()))
                    .destinationGid(Gid.of(v2.ip().destination()))
                    .payloadLength(v2.udpPayload().length)
                    .build();
            byte[] v1 = Frames.join("020000000002 020000000001 8915", grh.toBytes(), v2.udpPayload());
            Icrc.VALUE.write(v1, v1.length - 4, Icrc.computeRoceV1(v1, 14, v1.length - 18));
            scene.add(v1);
        }
        scene.hasOnlyError(FindingCode.UNEXPECTED_PSN, 4, "5000");
        assertThat(scene.outcomes()).containsExactly(Outcome.CLOSED);
    }

    @Test
    void infiniBandNeedsNoIpHeaderOrDefaultPartition() {
        List<ConnectionReport> connections = new ArrayList<>();
        Analyzer analyzer = new Analyzer().onConnection(connections::add);
        Req request = req(1).serviceId(0x1000_0000_0000_0001L)
                .partitionKey(0x8001)
                .privateData(new byte[] {9})
                .build();
        int number = 0;
        for (byte[] frame : new Scene().client(request).server(rep(1).build()).client(rtu(1)).frames) {
            byte[] transport = Frames.from(frame, 42);
            int source = frame[29];
            Lrh lrh = Lrh.builder()
                    .sourceLid(source)
                    .destinationLid(3 - source)
                    .nextHeader(Lrh.NEXT_BTH)
                    .packetLength(2 + transport.length / 4)
                    .build();
            byte[] packet = Frames.join(lrh.toBytes(), transport, "0000");
            Icrc.VALUE.write(packet, packet.length - 6, Icrc.computeInfiniBand(packet, 0, packet.length - 6));
            analyzer.accept(CapturedFrame.of(++number, 0, LinkType.INFINIBAND, packet));
        }
        assertThat(analyzer.finish().findings()).isEmpty();
        assertThat(connections)
                .singleElement()
                .matches(connection -> connection.protocol() == Protocol.IB
                        && connection.outcome() == Outcome.OPEN
                        && connection.port().isEmpty());
    }

    @Test
    void aFloodOfRequestsIsReportedAsItGoes() {
        long[] reported = {0};
        Analyzer analyzer = new Analyzer().onConnection(connection -> reported[0]++);
        byte[] frame = Frames.cm(req(1).build()).build().toBytes();
        for (int id = 1; id <= 101_000; id++) {
            Req.LOCAL_COMM_ID.write(frame, 86, id);
            Req.LOCAL_QPN.write(frame, 86, id + 1);
            Icrc.VALUE.write(frame, frame.length - 4, Icrc.compute(frame, 14, frame.length - 18));
            analyzer.accept(CapturedFrame.of(id, id, LinkType.ETHERNET, frame));
        }
        assertThat(reported[0]).isEqualTo(1000);
        Analysis analysis = analyzer.finish();
        assertThat(analysis.outcomes()).containsEntry(Outcome.UNANSWERED, 101_000L);
        assertThat(Scene.problems(analysis)).containsExactlyInAnyOrder("warning analysis-limit", "warning unanswered");
    }

    @Test
    void variedFindingsAreCappedButAllCounted() {
        Scene scene = new Scene();
        for (int port = 1; port <= 300; port++) {
            scene.client(req(port, port).build())
                    .server(rej(port, RejectReason.INVALID_SERVICE_ID).build());
        }
        assertThat(scene.analysis().findings()).hasSize(101);
        assertThat(scene.analysis().findings().stream()
                        .mapToLong(Finding::count)
                        .sum())
                .isEqualTo(300);
    }
}
