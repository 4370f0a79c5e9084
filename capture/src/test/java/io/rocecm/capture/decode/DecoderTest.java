package io.rocecm.capture.decode;

import static io.rocecm.capture.packet.Frames.CLIENT;
import static io.rocecm.capture.packet.Frames.SERVER;
import static io.rocecm.capture.packet.Frames.between;
import static io.rocecm.capture.packet.Frames.cm;
import static io.rocecm.capture.packet.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.capture.packet.Frames;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.nvme.NvmeStatus;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecoderTest {
    static Req req(int id, int qpn, int port, String data) {
        return Req.builder()
                .localCommId(id)
                .localQpn(qpn)
                .serviceId(ServiceId.tcp(port))
                .startingPsn(100)
                .pathMtu(Mtu.MTU_1024)
                .initiatorDepth(2)
                .responderResources(3)
                .remoteResponseTimeout(20)
                .privateData(join(
                        IpCmHeader.of(new InetSocketAddress(CLIENT, 40_000), SERVER)
                                .toBytes(),
                        data))
                .build();
    }

    static DecodedFrame decode(LinkType linkType, byte[] bytes) {
        return new Decoder().decode(CapturedFrame.of(1, 0, linkType, bytes)).orElseThrow();
    }

    static List<DecodedFrame> decode(FrameBuilder... frames) {
        Decoder decoder = new Decoder();
        return IntStream.range(0, frames.length)
                .mapToObj(i -> CapturedFrame.of(
                        i + 1,
                        5 + 1_000_000_001L * i,
                        LinkType.ETHERNET,
                        frames[i].build().toBytes()))
                .flatMap(frame -> decoder.decode(frame).stream())
                .toList();
    }

    private static FrameBuilder answer(CmMessage message) {
        return cm(message).addresses(SERVER, CLIENT);
    }

    private static FrameBuilder send(InetAddress from, InetAddress to, int qpn) {
        return between(from, to)
                .bth(Bth.builder()
                        .opcode(Opcode.RC_SEND_ONLY)
                        .destinationQp(qpn)
                        .psn(500)
                        .build())
                .payload(new byte[3]);
    }

    private static Rej rej(int remoteId, RejectReason reason, String data) {
        return Rej.builder()
                .remoteCommId(remoteId)
                .reason(reason)
                .privateData(join(data))
                .build();
    }

    private static List<DecodedFrame> twoConnections() {
        return decode(
                cm(req(1, 17, 7471, "6869")),
                cm(req(2, 18, 7472, "")),
                cm(req(1, 17, 7471, "6869")),
                answer(Rep.builder()
                        .localCommId(2)
                        .remoteCommId(1)
                        .localQpn(18)
                        .startingPsn(500)
                        .build()),
                answer(rej(2, RejectReason.INVALID_SERVICE_ID, "")),
                cm(Rtu.builder().localCommId(1).remoteCommId(2).build()),
                send(CLIENT, SERVER, 18),
                send(SERVER, CLIENT, 17).icrc(0),
                send(CLIENT, SERVER, 17));
    }

    @Test
    void givesALineForEachPacket() {
        List<DecodedFrame> frames = twoConnections();

        assertThat(frames.get(2).line())
                .isEqualTo(
                        "    3   2.000000002  192.0.2.1 > 192.0.2.2  #1  REQ port 7471, id 0x00000001, QPN 17, PSN 100, "
                                + "MTU 1024 bytes, reads out 2, in 3, data 6869");
        assertThat(frames.get(4).summary()).endsWith("of REQ, reason 8 (invalid service id)");
        assertThat(frames.get(7).line())
                .contains("#1  RC_SEND_ONLY QP 17, PSN 500, 3 bytes  [bad ICRC 0x00000000, expected 0x");
    }

    @Test
    void followsAConversationThoughBothHostsUseTheSameNumbers() {
        assertThat(twoConnections())
                .extracting(frame ->
                        frame.connection().orElse(0) + ":" + frame.port().orElse(0))
                .containsExactly("1:7471", "2:7472", "1:7471", "1:7471", "2:7472", "1:7471", "1:7471", "1:7471", "0:0");
    }

    @Test
    void followsAConnectionWhoseStartWasMissedAndAReusedId() {
        assertThat(decode(
                        cm(Dreq.builder().localCommId(1).remoteCommId(9).build()),
                        answer(Drep.builder().localCommId(9).remoteCommId(1).build()),
                        cm(req(1, 17, 7471, "")),
                        cm(req(1, 19, 7471, ""))))
                .extracting(frame -> frame.connection().orElseThrow())
                .containsExactly(1L, 1L, 2L, 3L);
    }

    @Test
    void listsFieldsWithUnitsAndUnpacksTheIpCmHeader() {
        DecodedFrame frame = decode(cm(req(1, 17, 7471, "6869")).vlan(5, 3)).get(0);

        assertThat(frame.layers())
                .extracting(DecodedLayer::name)
                .containsExactly("Ethernet", "VLAN", "IPv4", "UDP", "BTH", "DETH", "MAD", "REQ", "IP CM", "ICRC");
        assertThat(frame.layers().get(6).fields())
                .contains(new DecodedField("transactionId", "0000000000000007", "0x0000000000000007"));
        assertThat(frame.layers().get(7).fields())
                .contains(
                        new DecodedField("pathMtu", 3L, "3 (1024 bytes)"),
                        new DecodedField("remoteResponseTimeout", 20L, "20 (4.29 s)"),
                        new DecodedField("srq", false, "false"));
        assertThat(frame.layers().get(8).fields())
                .contains(
                        new DecodedField("source", "192.0.2.1", "192.0.2.1"),
                        new DecodedField("privateData", "6869" + "00".repeat(54), "6869 + 54 zero bytes"));
    }

    @ParameterizedTest
    @ValueSource(ints = {4420, 4421})
    void unpacksNvmeInTheRequestAndItsAnswers(int port) {
        List<DecodedFrame> frames = decode(
                cm(req(1, 17, port, "0000 0300 2000 1f00")),
                answer(rej(1, RejectReason.CONSUMER_REJECT, "0000 0300")),
                answer(Rep.builder()
                        .remoteCommId(1)
                        .privateData(join("0000 2000"))
                        .build()),
                cm(req(2, 18, 7471, "0000 0300 2000 2000")),
                answer(rej(2, RejectReason.CONSUMER_REJECT, "0000 0300")));

        assertThat(frames.get(0).summary()).endsWith("NVMe queue 3 (sizes 32 and 31)");
        assertThat(frames.get(1).summary()).endsWith("NVMe status 3 (" + NvmeStatus.INVALID_QUEUE_ID.text() + ")");
        assertThat(frames.get(2).summary()).endsWith("NVMe queue size 32");
        assertThat(frames.get(4).summary()).endsWith("data 000003");
    }

    @Test
    void showsWhatACutMessageHoldsAndNoMore() {
        byte[] whole = cm(req(1, 17, 7471, "")).build().toBytes();

        assertThat(decode(LinkType.ETHERNET, Arrays.copyOf(whole, 121)).line())
                .endsWith("REQ port 7471, id 0x00000001, QPN 17  [cut: 201 bytes not captured]");
    }

    @Test
    void damagedFramesAreStillPutIntoPlainText() {
        Random random = new Random(1);
        byte[] whole = cm(req(1, 17, 4420, "1b5b324a")).build().toBytes();
        DecodedFrame sound = decode(LinkType.ETHERNET, whole);
        for (int i = 0; i < 600; i++) {
            byte[] damaged = whole.clone();
            damaged[14 + random.nextInt(70)] = (byte) random.nextInt(32);
            damaged[random.nextInt(whole.length)] = (byte) random.nextInt();
            damaged = Arrays.copyOf(damaged, Math.min(42 + i, whole.length));
            new Decoder()
                    .decode(CapturedFrame.of(1, 0, LinkType.ETHERNET, damaged))
                    .ifPresent(frame -> {
                        assertThat(frame.line() + frame.hex() + frame.fieldLines() + Comparison.of(frame, sound))
                                .matches("[ -~]*");
                    });
        }
    }

    @Test
    void hexReadsBackAsTheSamePackets() throws IOException {
        byte[] whole = cm(req(1, 17, 7471, "")).build().toBytes();
        byte[] ip = Frames.from(whole, 14);
        List<DecodedFrame> frames = List.of(
                decode(LinkType.ETHERNET, join(whole, "01020304")),
                decode(LinkType.ETHERNET, Arrays.copyOf(whole, 96)),
                decode(LinkType.LOOPBACK, join("02000000", ip)),
                decode(LinkType.INFINIBAND, join("0002 0001 0048 0004", Frames.from(ip, 28), "0000")),
                decode(LinkType.MAD, Arrays.copyOfRange(whole, 62, 318)));
        String text = frames.stream().map(DecodedFrame::hex).collect(Collectors.joining("\n"));

        try (CaptureReader reader =
                CaptureReader.open(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)))) {
            for (DecodedFrame written : frames) {
                assertThat(reader.next()).isTrue();
                assertThat(new Decoder().decode(reader.frame()).orElseThrow().layers())
                        .isEqualTo(written.layers());
            }
            assertThat(reader.next()).isFalse();
        }
    }
}
