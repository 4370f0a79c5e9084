package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.TcpScene.ACK;
import static io.rocecm.capture.analysis.TcpScene.FIN;
import static io.rocecm.capture.analysis.TcpScene.RST;
import static io.rocecm.capture.analysis.TcpScene.SYN;
import static io.rocecm.capture.analysis.TcpScene.reply;
import static io.rocecm.capture.analysis.TcpScene.request;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.PrivateData;
import io.rocecm.capture.analysis.report.HtmlReport;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.packet.Frames;
import io.rocecm.iwarp.codec.FpduWriter;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the peers did, in captures that lack nothing. */
class IwarpAnalysisTest {
    private static final byte[] HTTP = "GET / HTTP/1.1\r\nHost: example.org\r\n\r\n".getBytes(US_ASCII);
    private static final Segment SEND = Segment.send(new byte[] {1, 2, 3});

    private final TcpScene scene = new TcpScene();

    private static byte[] fpdu(Segment segment) {
        return new FpduWriter(new Framing(true, false)).write(segment);
    }

    private void assertFirstFinding(String result, List<Long> frames, String... words) throws IOException {
        assertThat(scene.result()).isEqualTo(result);
        Finding finding = scene.analyze().findings().get(0);
        assertThat(finding.frames()).isEqualTo(frames);
        assertThat(finding.message()).contains(words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            accept-ipv4     | 7471 | CLOSED   | 0  | []                      | then closed by the client
            accept-ipv6     | 7472 | CLOSED   | 0  | []                      | MPA revision 2, no CRC
            no-listener     | 7473 | REJECTED | 0  | [error no-listener]     | refused the SYN
            reject-consumer | 7474 | REJECTED | 0  | [error consumer-reject] | private data cafe
            rping           | 7475 | CLOSED   | 21 | []                      | Established
            """)
    void linuxsCaptures(String name, int port, Outcome outcome, int fpdus, String problems, String words)
            throws IOException {
        List<ConnectionReport> connections = new ArrayList<>();
        Path file = Path.of(System.getProperty("rocecm.root"), "testdata/linux/iwarp-" + name + ".pcap");
        try (CaptureReader reader = CaptureReader.open(file)) {
            Analysis analysis = new Analyzer().onConnection(connections::add).analyze(reader);
            assertThat(Scene.problems(analysis)).hasToString(problems);
            assertThat(analysis.count(Severity.NOTE)).isZero();
        }
        assertThat(connections).singleElement().satisfies(connection -> {
            assertThat(connection.protocol()).isEqualTo(Protocol.IWARP);
            assertThat(connection.port()).hasValue(port);
            assertThat(connection.outcome()).isEqualTo(outcome);
            assertThat(connection.dataPackets()).isEqualTo(fpdus);
            assertThat(connection.verdict()).contains(words);
        });
        if (name.startsWith("accept")) {
            // As the events reported them, each from the peer's side.
            assertThat(connections.get(0).client().terms())
                    .isEqualTo(Map.of(Term.MAX_READS_OUT, 4L, Term.MAX_READS_IN, 2L));
            assertThat(connections.get(0).server().terms())
                    .isEqualTo(Map.of(Term.MAX_READS_OUT, 2L, Term.MAX_READS_IN, 4L));
        }
    }

    @Test
    void aPeerToPeerHandshakeIsDrawn() throws IOException {
        scene.connect(request(Rtr.READ), reply(Rtr.READ))
                .client(fpdu(Rtr.READ.segment()))
                .client(fpdu(SEND));
        assertThat(scene.result()).isEqualTo("[open] []");
        assertThat(scene.connections.get(0).steps())
                .extracting(step -> step.frame() + " " + step.name())
                .containsExactly("1 SYN", "2 SYN_ACK", "4 MPA_REQUEST", "5 MPA_REPLY", "6 READ_REQUEST", "7 SEND");
        HtmlReport page = new HtmlReport("mpa");
        page.accept(scene.connections.get(0));
        assertThat(page.page(scene.analyze()))
                .contains("MPA_REPLY</tspan> revision 2, CRC, reads out 4, in 2, RTR read");
    }

    @Test
    void aReplyThatDropsPeerToPeerModeIsNamed() throws IOException {
        scene.connect(request(Rtr.READ), reply()).close();
        assertFirstFinding(
                "[closed] [error peer-to-peer-mismatch]", List.of(4L, 5L), "drops the request's peer-to-peer flag");
    }

    @Test
    void aWriteWhereAReadWasAgreedIsNamed() throws IOException {
        scene.connect(request(Rtr.READ, Rtr.WRITE), reply(Rtr.READ)).client(fpdu(Rtr.WRITE.segment()));
        assertFirstFinding("[open] [error rtr-mismatch]", List.of(5L, 6L), "is read, but the first FPDU is a write");
    }

    @Test
    void aMissingRtrIsAFaultOnlyOnceItIsOverdue() throws IOException {
        scene.connect(request(Rtr.READ), reply(Rtr.READ));
        assertThat(scene.result()).isEqualTo("[incomplete] []");
        scene.after(Duration.ofSeconds(6)).flags(true, ACK);
        assertFirstFinding("[unanswered] [error rtr-mismatch]", List.of(5L), "never sent");
    }

    @Test
    void aTerminateGivesItsCause() throws IOException {
        scene.connect(request(), request().reply(false, true, TcpScene.terms(4, 9), PrivateData.EMPTY))
                .client(fpdu(Terminate.of(TerminateCause.MPA_IRD_TOO_SMALL).toSegment()))
                .close();
        assertFirstFinding("[closed] [error terminated, warning mpa-mismatch]", List.of(6L), "the IRD is too small");
        assertThat(scene.connections.get(0).verdict()).endsWith("terminated by the client.");
    }

    @Test
    void anAcknowledgedRequestIsDeliveredNotAnswered() throws IOException {
        scene.open().client(request().toBytes());
        assertThat(scene.result()).isEqualTo("[incomplete] []");
        scene.flags(false, ACK);
        assertThat(scene.result()).isEqualTo("[unanswered] [warning delivered-not-answered]");
        scene.after(Duration.ofSeconds(10)).close();
        assertFirstFinding(
                "[unanswered] [error delivered-not-answered]", List.of(4L), "Delivered, not answered", "10 s");
    }

    @Test
    void aRequestThatPromisesMoreIsPointedOut() throws IOException {
        scene.open()
                .client(Arrays.copyOf(request().toBytes(), 25))
                .flags(false, ACK)
                .after(Duration.ofSeconds(5))
                .flags(false, RST);
        assertThat(scene.result()).isEqualTo("[unanswered] [error delivered-not-answered]");
        assertThat(scene.connections.get(0).verdict()).contains("The request stops after 25 bytes");
    }

    @Test
    void aRequestThatTcpNeverAcknowledgesWasNotDelivered() throws IOException {
        scene.open().client(request().toBytes()).repeatLast().repeatLast();
        assertFirstFinding(
                "[unanswered] [error unanswered, note retransmission]", List.of(4L), "never acknowledged", "3 times");
        assertThat(scene.connections.get(0).retransmissions()).isEqualTo(2);
    }

    @Test
    void aClientThatClosesAtOnceAbandons() throws IOException {
        scene.open().client(request().toBytes()).flags(false, ACK).close();
        assertThat(scene.result()).isEqualTo("[abandoned] [warning abandoned]");
    }

    @Test
    void aCloseWithoutAReplyIsAnErrorUnlessTheClientFallsBack() throws IOException {
        scene.open().client(request().toBytes()).flags(false, RST);
        assertFirstFinding("[rejected] [error rejected]", List.of(5L), "without an MPA reply", "lacks revision 2");
        MpaFrame plain = MpaFrame.request(false, true, Optional.empty(), PrivateData.EMPTY);
        scene.to(9000).connect(plain, plain.reply(false, true, Optional.empty(), PrivateData.EMPTY));
        assertFirstFinding("[rejected, open] [warning rejected]", List.of(5L), "revision 1, as connection 2");
    }

    @Test
    void malformedFramesAreNamed() throws IOException {
        scene.open().client(request().toBytes()).server(HTTP).close();
        assertFirstFinding(
                "[unanswered] [error bad-mpa-frame]", List.of(5L), "MPA reply", "not with 'MPA ID Rep Frame'");
        scene.frames.clear();
        scene.open()
                .client(Frames.join("MPA ID Req Frame".getBytes(US_ASCII), "40 01 0201"))
                .flags(false, RST);
        assertFirstFinding("[rejected] [error bad-mpa-frame, error rejected]", List.of(4L), "length is 513");
    }

    @ParameterizedTest
    @CsvSource({"00000000, not filled in", "c4e87b58, swapped", "587be8c5, not 587be8c4"})
    void aBadCrcIsFoundAndTheRestStillRead(String crc, String words) throws IOException {
        scene.connect(request(), reply())
                .client(Frames.join(Arrays.copyOf(fpdu(Rtr.SEND.segment()), 20), crc))
                .client(fpdu(SEND.withMsn(2)));
        assertFirstFinding("[open] [error bad-crc]", List.of(6L), words);
        assertThat(scene.decode().get(2).defects()).containsExactly("bad-crc");
        assertThat(scene.decode().get(3).summary()).isEqualTo("MSN 2, 3 bytes");
    }

    @ParameterizedTest
    @CsvSource({"true, is due at offset 0", "false, did not ask for"})
    void markersMustBeAsAsked(boolean asked, String words) throws IOException {
        scene.connect(request(), request().reply(asked, true, TcpScene.terms(2, 4), PrivateData.EMPTY))
                .client(new FpduWriter(new Framing(true, !asked)).write(SEND));
        assertFirstFinding("[open] [error bad-marker]", List.of(6L), words);
    }

    @Test
    void markersThatStopAreOneFault() throws IOException {
        scene.connect(request(), request().reply(true, false, TcpScene.terms(2, 4), PrivateData.EMPTY));
        scene.frames.get(3).bytes()[TcpScene.HEADERS + MpaFrame.KEY_SIZE] = 0x10; // No CRC.
        byte[] payload = new byte[700];
        Arrays.fill(payload, (byte) 7);
        for (int i = 0; i < 40; i++) {
            // Only the first has its markers.
            scene.client(new FpduWriter(new Framing(false, i == 0)).write(Segment.write(1, 0, payload)));
        }
        assertThat(scene.result()).isEqualTo("[open] [error bad-marker]");
    }

    @Test
    void aWriteWithImmediateDataIsNoFault() throws IOException {
        scene.connect(request(), reply())
                .client(fpdu(Segment.write(1, 0, new byte[4])))
                .client(fpdu(Segment.message(RdmapOpcode.IMMEDIATE, 0, 0, new byte[8])))
                .client(fpdu(SEND.withMsn(2)));
        assertThat(scene.result()).isEqualTo("[open] []");
    }

    @Test
    void faultsOfDdpAndAStreamThatBreaksOff() throws IOException {
        scene.connect(request(), reply())
                .client(fpdu(SEND.withMsn(0)))
                .server(Arrays.copyOf(fpdu(SEND), 9))
                .close();
        assertFirstFinding("[closed] [error bad-fpdu, warning bad-fpdu]", List.of(6L), "the MSN is out of range");
    }

    @Test
    void aRefusedSynIsJudgedByTheRestOfTheCapture() throws IOException {
        assertThat(scene.to(22).refuse().result()).isEqualTo("[] [error no-rdma-traffic]");
        assertThat(scene.to(9000).refuse().result()).isEqualTo("[rejected] [error no-listener]");
        assertThat(scene.to(80).open().client(HTTP).close().result())
                .isEqualTo("[] [error no-rdma-traffic, note failed-tcp]");
        assertThat(scene.to(9001).connect(request(), reply()).result())
                .isEqualTo("[open, rejected] [warning no-listener]");
        assertThat(scene.to(9000).connect(request(), reply()).result())
                .isEqualTo("[rejected, open, open] [error no-listener]");
    }

    @Test
    void aReconnectLoopIsOneFinding() throws IOException {
        for (int i = 0; i < 5000; i++) {
            scene.to(7471).refuse();
        }
        assertThat(scene.analyze().findings()).singleElement().satisfies(finding -> {
            assertThat(finding.count()).isEqualTo(5000);
            assertThat(finding.message()).contains("192.0.2.2:7471");
        });
    }

    @Test
    void aRepeatedSynIsUnanswered() throws IOException {
        scene.flags(true, SYN).repeatLast();
        assertFirstFinding("[unanswered] [error unanswered]", List.of(1L), "repeated SYN");
    }

    @Test
    void portsMayBeUsedAgain() throws IOException {
        scene.connect(request(), reply())
                .close()
                .connect(request(), reply().rejecting())
                .flags(false, FIN | ACK);
        assertThat(scene.result()).isEqualTo("[closed, rejected] [error consumer-reject]");
    }

    @Test
    void ordinaryTcpBesideRoceRaisesNothing() throws IOException {
        Random random = new Random(6);
        for (int i = 0; i < 300; i++) {
            byte[] noise = new byte[random.nextInt(1400) + 4];
            random.nextBytes(noise);
            // The control bytes of a Send, but no more of an FPDU than that.
            System.arraycopy(Frames.join("0012 4143"), 0, noise, 0, 4);
            scene.to(8000 + i).refuse();
            scene.to(8000 + i)
                    .open()
                    .client(i % 2 == 0 ? "MPA IDs are not keys".getBytes(US_ASCII) : HTTP)
                    .server(noise)
                    .close();
        }
        Scene mixed = new Scene().connect(1).disconnect(1);
        scene.frames.forEach(frame -> mixed.add(Frames.join("000000000002 000000000001 0800", frame.bytes())));

        assertThat(mixed.analysis().findings()).isEmpty();
        assertThat(mixed.outcomes()).containsExactly(Outcome.CLOSED);
        assertThat(scene.decode()).isEmpty();
    }
}
