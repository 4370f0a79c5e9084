package io.rocecm.codec;

import static io.rocecm.codec.Samples.MAC_A;
import static io.rocecm.codec.Samples.MAC_B;
import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.V6_A;
import static io.rocecm.codec.Samples.V6_B;
import static io.rocecm.codec.Samples.errorOf;
import static io.rocecm.codec.Samples.hex;
import static io.rocecm.codec.Samples.rtuOverIpv4;
import static io.rocecm.codec.Samples.rtuOverIpv6;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.codec.DecodeError.Reason;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Icrc;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecodeErrorsTest {
    private static final InetSocketAddress SOURCE = new InetSocketAddress(V4_A, 49152);

    @ParameterizedTest
    @CsvSource({
        "12, 0806, NOT_ROCE, Ethernet, etherType, 12, 0x0806",
        "14, 65, NOT_ROCE, IPv4, version, 14, 6",
        "14, 44, BAD_LENGTH, IPv4, headerLength, 14, 4",
        "16, 0010, BAD_LENGTH, UDP, length, 38, 288",
        "20, 2000, FRAGMENT, IPv4, moreFragments, 20, 1",
        "20, 0009, FRAGMENT, IPv4, fragmentOffset, 20, 9",
        "23, 06, NOT_ROCE, IPv4, protocol, 23, 6",
        "36, 0035, NOT_ROCE, UDP, destinationPort, 36, 53",
        "38, 011c, BAD_LENGTH, UDP, length, 38, 284",
        "42, 04, NOT_MAD, BTH, opcode, 42, 4",
        "43, 10, TRUNCATED, RTU, privateData, 94, 231"
    })
    void namesTheFieldAtFault(int at, String patch, Reason reason, String layer, String field, int offset, long value) {
        byte[] bytes = rtuOverIpv4().ethernet(MAC_A, MAC_B).build().toBytes();
        ByteBuffer.wrap(bytes).put(at, hex(patch));

        assertThat(errorOf(Frame.decodeEthernet(bytes).flatMap(Frame::mad)))
                .isEqualTo(new DecodeError(reason, layer, field, offset, value));
    }

    @Test
    void anotherTypeBehindATagIsNamedWithItsPlace() {
        byte[] arp = Samples.hex("0200 0000 0001 0200 0000 0002 8100 0005 0806 0001");
        DecodeError error = errorOf(Frame.decodeEthernet(arp, 0, arp.length));
        assertThat(error.reason()).isEqualTo(Reason.NOT_ROCE);
        assertThat(error.offset()).isEqualTo(16);
        assertThat(error.value()).isEqualTo(0x0806);
    }

    @Test
    void everyPrefixOfAFrameIsTruncated() {
        for (FrameBuilder builder : List.of(rtuOverIpv4(), rtuOverIpv6())) {
            byte[] bytes = builder.ethernet(MAC_A, MAC_B).vlan(1, 0).build().toBytes();
            for (int length = 0; length < bytes.length; length++) {
                DecodeError error = errorOf(Frame.decodeEthernet(bytes, 0, length));
                assertThat(error.reason()).isEqualTo(Reason.TRUNCATED);
                assertThat(error.offset()).isBetween(0, length);
            }
        }
    }

    @Test
    void offsetsInADatagramCountFromItsPayload() {
        byte[] payload = rtuOverIpv4().build().udpPayload();

        assertThat(errorOf(Frame.decodeDatagram(SOURCE, V4_B, Arrays.copyOf(payload, 10))))
                .hasToString("truncated: BTH psn at offset 9 is cut off (BTH ends after 10 bytes)");
        assertThat(errorOf(Frame.decodeDatagram(SOURCE, V4_B, Arrays.copyOf(payload, 21))))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, "DETH", "sourceQp", 17, 5));
        assertThat(errorOf(Frame.decodeDatagram(SOURCE, V4_B, hex("0430ffff 00000002 00000000 00000000"))))
                .hasToString("bad length: BTH padCount at offset 1 is 3 (0x3)");
        assertThat(errorOf(Frame.decodeDatagram(SOURCE, V4_B, new byte[65508])).reason())
                .isEqualTo(Reason.BAD_LENGTH);
    }

    @Test
    void aDatagramFromAnotherPortOrToAnotherAddressHasABadIcrc() {
        assertThat(errorOf(Frame.decodeDatagram(
                        new InetSocketAddress(V4_A, 4791),
                        V4_B,
                        rtuOverIpv4().build().udpPayload())))
                .isEqualTo(new DecodeError(Reason.BAD_ICRC, "ICRC", "icrc", 276, 0x16EAA7E4L));
        assertThat(errorOf(Frame.decodeDatagram(
                        new InetSocketAddress(V6_A, 49152),
                        V6_A,
                        rtuOverIpv6().build().udpPayload())))
                .isEqualTo(new DecodeError(Reason.BAD_ICRC, "ICRC", "icrc", 276, 0xA750B018L));
    }

    @Test
    void aMadHasExactly256Bytes() {
        assertThat(errorOf(Mad.decode(new byte[10])))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, "MAD", "transactionId", 8, 10));
        assertThatThrownBy(() -> Mad.decode(new byte[260]).orElseThrow())
                .isInstanceOf(NoSuchElementException.class)
                .hasMessage("bad length: MAD length at offset 0 is 260 (0x104)");
    }

    @Test
    @Tag("sweep")
    void damagedFramesNeverThrow() {
        Random random = new Random(4791);
        List<byte[]> seeds = List.of(
                rtuOverIpv4().ethernet(MAC_A, MAC_B).build().toBytes(),
                rtuOverIpv6().ethernet(MAC_A, MAC_B).vlan(1, 2).build().toBytes(),
                rtuOverIpv4()
                        .ethernet(MAC_A, MAC_B)
                        .payload(new byte[0])
                        .build()
                        .toBytes());
        Set<Reason> reasons = EnumSet.noneOf(Reason.class);
        int decoded = 0;
        for (int round = 0; round < 30_000; round++) {
            byte[] seed = seeds.get(round % seeds.size());
            byte[] bytes = Arrays.copyOf(seed, round % 4 == 0 ? random.nextInt(seed.length + 8) : seed.length);
            for (int hits = 0; hits < 4 && bytes.length > 0; hits++) {
                bytes[random.nextInt(Math.min(bytes.length, 110))] = (byte) random.nextInt();
            }
            for (Decoded<Frame> result : List.of(Frame.decodeEthernet(bytes), Frame.decodeEthernetWithoutIcrc(bytes))) {
                if (result instanceof Decoded.Ok<Frame> ok) {
                    Frame rebuilt = ok.value().toBuilder().build();
                    assertThat(rebuilt.hasValidIcrc()).isTrue();
                    assertThat(rebuilt.toBytesWithoutIcrc()).hasSize(ok.value().length() - Icrc.SIZE);
                    assertThat(rebuilt.bth()).isEqualTo(ok.value().bth());
                    assertThat(rebuilt.payload()).isEqualTo(ok.value().payload());
                    decoded++;
                }
                if (result.flatMap(Frame::mad) instanceof Decoded.Failure<Mad> failure) {
                    reasons.add(failure.error().reason());
                }
            }
        }
        assertThat(decoded).isGreaterThan(10_000);
        assertThat(reasons)
                .containsExactly(Reason.TRUNCATED, Reason.NOT_ROCE, Reason.FRAGMENT, Reason.BAD_LENGTH, Reason.NOT_MAD);
    }

    @Test
    @Tag("sweep")
    void randomBytesAreRefusedWithoutThrowing() {
        Random random = new Random(7471);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = new byte[random.nextInt(90)];
            random.nextBytes(bytes);
            assertThat(List.of(
                            Frame.decodeEthernet(bytes),
                            Frame.decodeIp(bytes),
                            Frame.decodeIpWithoutIcrc(bytes),
                            Mad.decode(bytes),
                            Frame.decodeDatagram(new InetSocketAddress(V6_A, 1), V6_B, bytes)))
                    .hasOnlyElementsOfType(Decoded.Failure.class);
        }
    }

    @Test
    @Tag("sweep")
    void randomMessagesPrintAndKeepEveryBit() {
        Random random = new Random(256);
        for (MessageType type : MessageType.values()) {
            for (int round = 0; round < 100; round++) {
                byte[] bytes = new byte[Mad.SIZE];
                random.nextBytes(bytes);
                MadHeader.MANAGEMENT_CLASS.write(bytes, 0, MadHeader.CM_CLASS);
                MadHeader.ATTRIBUTE_ID.write(bytes, 0, type.attributeId());
                Mad mad = Mad.decode(bytes).orElseThrow();

                assertThat(mad.toString()).contains(type.name()).matches("[ -~]+");
                assertThat(Mad.of(
                                        mad.header().toBuilder().build(),
                                        mad.message().toBuilder().build())
                                .toBytes())
                        .isEqualTo(bytes);
            }
        }
    }
}
