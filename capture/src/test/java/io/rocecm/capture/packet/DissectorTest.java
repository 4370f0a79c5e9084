package io.rocecm.capture.packet;

import static io.rocecm.capture.packet.Frames.cm;
import static io.rocecm.capture.packet.Frames.dissect;
import static io.rocecm.capture.packet.Frames.from;
import static io.rocecm.capture.packet.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.util.NetUtil;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DissectorTest {
    private static final Req REQ =
            Req.builder().localCommId(0x11223344).localQpn(17).startingPsn(99).build();
    private static final byte[] ETHERNET = cm(REQ).build().toBytes();
    private static final byte[] IP = from(ETHERNET, 14);
    private static final byte[] BTH = from(IP, 28);
    private static final String MACS = "020000000002 020000000001";

    private static byte[] gre(String header, byte[] inner) {
        byte[] packet = join("45000000 00000000 402f0000 0a000001 0a000002", header, inner);
        Ipv4.TOTAL_LENGTH.write(packet, 0, packet.length);
        return join(MACS, "0800", packet);
    }

    static Stream<Arguments> wrappings() {
        return Stream.of(
                arguments("FCS", LinkType.ETHERNET, join(ETHERNET, "deadbeef")),
                arguments("stacked VLANs", LinkType.ETHERNET, join(MACS, "88a80005 81006007 0800", IP)),
                arguments(
                        "cooked", LinkType.LINUX_COOKED_V1, join("0004 0001 0006 0200000000010000 8100 0007 0800", IP)),
                arguments(
                        "cooked v2",
                        LinkType.LINUX_COOKED_V2,
                        join("0800 0000 00000002 0001 04 06 0200000000010000", IP)),
                arguments("raw", LinkType.RAW_IP, IP),
                arguments("loopback", LinkType.LOOPBACK, join("02000000", IP)),
                arguments(
                        "ERF",
                        LinkType.ERF,
                        join("0000000000000000 8204 0000 0000 0000 0100000000000000 0000", ETHERNET)),
                arguments("ERSPAN I", LinkType.ETHERNET, gre("000088be", ETHERNET)),
                arguments("ERSPAN II", LinkType.ETHERNET, gre("100088be 00000001 10000001 00000000", ETHERNET)),
                arguments(
                        "ERSPAN III", LinkType.ETHERNET, gre("100022eb 00000001 20000001 00000000 00000000", ETHERNET)),
                arguments(
                        "ERSPAN III, IP after a platform header",
                        LinkType.ETHERNET,
                        gre("000022eb 20000001 00000000 00000801 0c00000000000000", IP)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("wrappings")
    void findsTheMessageInEveryWrapping(String name, LinkType linkType, byte[] frame) {
        Packet packet = dissect(linkType, frame);

        assertThat(packet.mad()).isEqualTo(Mad.of(7, REQ));
        assertThat(packet.get(Layer.MESSAGE, Req.LOCAL_QPN)).isEqualTo(17);
        assertThat(packet.source() + " " + packet.destination()).isEqualTo("192.0.2.1 192.0.2.2");
        assertThat(packet.encapsulation()).isEqualTo(Encapsulation.ROCE_V2);
        assertThat(packet.icrcState()).isEqualTo(IcrcState.VALID);
        assertThat(packet.defects()).isEmpty();
        assertThat(packet.isCut()).isFalse();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("wrappings")
    void noContentMakesItFailOrReadPastTheFrame(String name, LinkType linkType, byte[] frame) {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            byte[] damaged = frame.clone();
            for (int changes = random.nextInt(6); changes > 0; changes--) {
                damaged[random.nextInt(130)] = (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(4));
            }
            damaged = Arrays.copyOf(damaged, i % 2 == 0 ? frame.length : random.nextInt(frame.length));
            LinkType type = i % 5 == 0 ? LinkType.values()[random.nextInt(LinkType.values().length)] : linkType;
            Packet packet = dissect(type, damaged);

            assertThat(packet.endOffset()).isLessThanOrEqualTo(damaged.length);
            assertThat(packet.payload()).hasSize(packet.capturedPayloadLength());
            if (packet.kind() == Packet.Kind.CM) {
                assertThat(packet.message().type()).isEqualTo(packet.messageType());
            }
        }
    }

    @Test
    void readsIpv6RoceV1AndInfiniBand() {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString("2001:db8::1");
        byte[] grh = join(
                Grh.builder()
                        .payloadLength(280)
                        .sourceGid(Gid.of(address))
                        .build()
                        .toBytes(),
                BTH);
        Icrc.VALUE.write(grh, 316, Icrc.computeRoceV1(grh, 0, 316));
        byte[] lrh = join("0002 0001 0048 0004", BTH, "0000");
        Icrc.VALUE.write(lrh, 284, Icrc.computeInfiniBand(lrh, 0, 284));

        assertThat(List.of(
                        dissect(cm(REQ).addresses(address, address)),
                        dissect(LinkType.ETHERNET, join(MACS, "8915", grh)),
                        dissect(LinkType.INFINIBAND, join("0003 0001 0052 0004", grh, "0000")),
                        dissect(LinkType.ERF, join("0000000000000000 1504 0138 0000 0122", lrh, "000000000000"))))
                .extracting(p -> p.encapsulation() + " " + p.source() + " " + p.messageType() + " " + p.icrcState())
                .containsExactly(
                        "ROCE_V2 2001:db8::1 REQ VALID",
                        "ROCE_V1 2001:db8::1 REQ VALID",
                        "INFINIBAND 2001:db8::1 REQ VALID",
                        "INFINIBAND LID 4 REQ VALID");
    }

    @ParameterizedTest
    @CsvSource({
        "ETHERNET, 0, 318, ABSENT",
        "RAW_IP, 14, 318, ABSENT",
        "BTH, 42, 318, ABSENT",
        "BTH, 42, 322, UNCHECKED",
        "MAD, 62, 318, ABSENT",
        "MAD, 62, 322, UNCHECKED"
    })
    void hexMayLackHeadersAndIcrc(LinkType linkType, int start, int end, IcrcState state) {
        Packet packet = dissect(linkType, Arrays.copyOfRange(ETHERNET, start, end));

        assertThat(packet.mad()).isEqualTo(Mad.of(7, REQ));
        assertThat(packet.icrcState()).isEqualTo(state);
        assertThat(packet.isCut() || packet.hasDefects()).isFalse();
    }

    @Test
    void lengthsThatLeaveOutTheIcrcAreAFaultOnlyOnAWire() throws IOException {
        byte[] frame = Arrays.copyOf(
                Frames.between(Frames.CLIENT, Frames.SERVER)
                        .bth(Bth.builder().build())
                        .deth(Deth.builder().build())
                        .payload(Arrays.copyOf(Mad.of(7, REQ).toBytes(), 252))
                        .icrc(0)
                        .build()
                        .toBytes(),
                318);

        assertThat(dissect(LinkType.ETHERNET, frame).icrcState()).isEqualTo(IcrcState.ABSENT);
        assertThat(dissect(LinkType.ETHERNET, frame).defects()).isEmpty();
        assertThat(Frames.snapped(frame, 318).defects()).containsExactly(Defect.ICRC_NOT_COUNTED);
    }

    @Test
    void givesBothValuesOfABadIcrc() {
        Packet packet = dissect(cm(REQ).icrc(5));

        assertThat(packet.icrcState()).isEqualTo(IcrcState.BAD);
        assertThat(packet.icrc()).isEqualTo(5);
        assertThat(packet.expectedIcrc()).isEqualTo(cm(REQ).build().icrc());
    }

    @Test
    void usesWhatASnapLengthLeftAndRaisesNoAlarm() throws IOException {
        for (int length = 42; length < ETHERNET.length; length++) {
            Packet packet = Frames.snapped(ETHERNET, length);

            assertThat(packet.kind()).isEqualTo(length < 54 ? Packet.Kind.UNREADABLE : Packet.Kind.CM);
            assertThat(packet.icrcState()).isEqualTo(IcrcState.NOT_CAPTURED);
            assertThat(packet.missingBytes()).isEqualTo(ETHERNET.length - length);
            assertThat(packet.defects()).isEmpty();
        }
        Packet packet = Frames.snapped(ETHERNET, 128);
        assertThat(packet.message())
                .isEqualTo(Req.builder()
                        .set(Req.PRIMARY_PATH, new byte[0])
                        .partitionKey(0)
                        .localCommId(0x11223344)
                        .localQpn(17)
                        .build());
        assertThat(packet.has(Layer.MESSAGE, Req.LOCAL_QPN)).isTrue();
        assertThat(packet.has(Layer.MESSAGE, Req.STARTING_PSN)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "24, 0, IP_CHECKSUM",
        "37, 1, UDP_PORT",
        "39, 0, LENGTH",
        "41, 1, UDP_CHECKSUM",
        "43, 1, TRANSPORT_VERSION",
        "45, 0, PARTITION_KEY",
        "49, 17, DESTINATION_QP",
        "54, 0, QUEUE_KEY",
        "62, 2, BASE_VERSION",
        "63, 3, MANAGEMENT_CLASS",
        "64, 1, CLASS_VERSION",
        "65, 129, METHOD"
    })
    void showsWhatLinuxWouldDrop(int offset, int value, Defect defect) {
        byte[] frame = ETHERNET.clone();
        frame[offset] = (byte) value;
        Packet packet = dissect(LinkType.ETHERNET, frame);

        assertThat(packet.defects()).containsExactly(defect);
        assertThat(packet.message()).isEqualTo(REQ);
    }

    @Test
    void showsOptionsFragmentsAndShortMads() {
        byte[] options = join("46000138", Arrays.copyOfRange(IP, 4, 20), "01010101", from(IP, 20));
        byte[] fragment = join("45000064 00002000", Arrays.copyOfRange(IP, 8, 100));
        Packet shortMad = dissect(cm(REQ).payload(Arrays.copyOf(Mad.of(7, REQ).toBytes(), 100)));

        assertThat(dissect(LinkType.RAW_IP, options).defects()).contains(Defect.IP_OPTIONS);
        assertThat(dissect(LinkType.RAW_IP, options).message()).isEqualTo(REQ);
        assertThat(dissect(LinkType.RAW_IP, fragment).defects()).contains(Defect.IP_FRAGMENT);
        assertThat(dissect(LinkType.RAW_IP, fragment).messageType()).isEqualTo(MessageType.REQ);
        assertThat(shortMad.defects()).containsExactly(Defect.MAD_LENGTH);
        assertThat(shortMad.icrcState()).isEqualTo(IcrcState.VALID);
        assertThat(shortMad.has(Layer.MESSAGE, Req.PRIVATE_DATA)).isFalse();
        assertThat(dissect(cm(REQ).udpChecksum(true)).defects()).isEmpty();
    }

    @Test
    void findsTheHeadersAndPayloadOfData() {
        Reth reth = Reth.builder().length(5).remoteKey(9).build();
        byte[] write = Frames.between(Frames.CLIENT, Frames.SERVER)
                .bth(Bth.builder()
                        .opcode(Opcode.RC_WRITE_ONLY)
                        .destinationQp(17)
                        .psn(3)
                        .build())
                .reth(reth)
                .payload(join("0102030405"))
                .build()
                .toBytes();

        for (Packet packet : List.of(
                dissect(LinkType.ETHERNET, write),
                dissect(LinkType.BTH, from(write, 42)),
                dissect(LinkType.BTH, Arrays.copyOfRange(write, 42, write.length - 4)))) {
            assertThat(packet.kind()).isEqualTo(Packet.Kind.TRANSPORT);
            assertThat(Reth.decode(packet.bytes(), packet.offset(Layer.RETH)).orElseThrow())
                    .isEqualTo(reth);
            assertThat(packet.has(Layer.AETH)).isFalse();
            assertThat(packet.payload()).isEqualTo(join("0102030405"));
            assertThat(List.of(packet.destinationQp(), packet.psn())).containsExactly(17, 3);
        }
    }

    @ParameterizedTest
    @CsvSource({"002e, 0000", "0000, ''"})
    void findsTcpPayloadDespitePaddingOrOffload(String ipLength, String padding) {
        Packet packet = dissect(
                LinkType.RAW_IP,
                join(
                        "4500",
                        ipLength,
                        "00004000 40060000 c0000201 c0000202",
                        "c0001c06 00000001 00000002 6018ffff 00000000 01010101",
                        "4d50",
                        padding));

        assertThat(packet.kind()).isEqualTo(Packet.Kind.TCP);
        assertThat(packet.get(Layer.TCP, TcpFields.DESTINATION_PORT)).isEqualTo(7174);
        assertThat(packet.payload()).isEqualTo(join("4d50"));
    }

    @Test
    void tellsCopiesFromRetransmissions() {
        byte[] routed = cm(REQ).hopLimit(63).build().toBytes();
        byte[] resent = cm(REQ).identification(1).build().toBytes();
        List<byte[]> frames = List.of(ETHERNET, ETHERNET, ETHERNET, routed, resent, ETHERNET, routed);
        long[] micros = {0, 5, 9, 3_000, 3_001, 20_000, 23_000};
        Dissector dissector = new Dissector();

        assertThat(IntStream.range(0, frames.size())
                        .mapToObj(i -> dissector
                                .dissect(CapturedFrame.of(i + 1, micros[i] * 1000, LinkType.ETHERNET, frames.get(i)))
                                .copyOf()))
                .containsExactly(0L, 1L, 1L, 1L, 0L, 0L, 6L);
    }

    @Test
    void whatANakAskedForIsNoCopyHoweverSoonItComes() {
        byte[] send = Frames.between(Frames.CLIENT, Frames.SERVER)
                .bth(Bth.builder().opcode(Opcode.RC_SEND_ONLY).destinationQp(17).build())
                .build()
                .toBytes();
        byte[] nak = Frames.between(Frames.SERVER, Frames.CLIENT)
                .bth(Bth.builder()
                        .opcode(Opcode.RC_ACKNOWLEDGE)
                        .destinationQp(18)
                        .build())
                .aeth(Aeth.builder().syndrome(Aeth.RNR_NAK | 1).build())
                .build()
                .toBytes();

        assertThat(originals(send, nak, send, nak, send)).containsOnly(0L);
        assertThat(originals(send, send, nak, nak)).containsExactly(0L, 1L, 0L, 3L);
    }

    private static List<Long> originals(byte[]... frames) {
        Dissector dissector = new Dissector();
        return IntStream.range(0, frames.length)
                .mapToObj(i -> dissector
                        .dissect(CapturedFrame.of(i + 1, 10_000L * i, LinkType.ETHERNET, frames[i]))
                        .copyOf())
                .toList();
    }

    @Test
    void linuxTrafficIsFlawlessAndHasNoCopies() throws IOException {
        int messages = 0;
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("rocecm.root"), "testdata", "linux"))) {
            for (Path file : files.filter(f -> f.toString().endsWith(".pcap")).toList()) {
                Dissector dissector = new Dissector();
                try (CaptureReader reader = CaptureReader.open(file)) {
                    while (reader.next()) {
                        Packet packet = dissector.dissect(reader.frame());
                        assertThat(packet.isCopy() || packet.isCut() || packet.hasDefects())
                                .as("%s, %s", file, packet)
                                .isFalse();
                        assertThat(packet.icrcState()).isEqualTo(packet.isRdma() ? IcrcState.VALID : IcrcState.ABSENT);
                        messages += packet.kind() == Packet.Kind.CM ? 1 : 0;
                    }
                }
            }
        }
        assertThat(messages).isGreaterThan(500);
    }
}
