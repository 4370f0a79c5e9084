package io.rocecm.codec;

import static io.rocecm.codec.Samples.MAC_A;
import static io.rocecm.codec.Samples.MAC_B;
import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.V6_A;
import static io.rocecm.codec.Samples.V6_B;
import static io.rocecm.codec.Samples.hex;
import static io.rocecm.codec.Samples.rtuOverIpv4;
import static io.rocecm.codec.Samples.rtuOverIpv6;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameTest {
    private static final Bth SEND = Bth.builder()
            .opcode(Opcode.RC_SEND_ONLY)
            .destinationQp(0x12)
            .psn(0x34)
            .build();

    @Test
    void aDatagramFromASocketGetsItsAddressesBack() {
        for (FrameBuilder builder : List.of(rtuOverIpv4(), rtuOverIpv6())) {
            Frame sent = builder.build();
            ByteBuffer payload = ByteBuffer.allocate(sent.udp().length() - Udp.SIZE);
            sent.copyUdpPayloadTo(payload);
            InetSocketAddress sender =
                    new InetSocketAddress(sent.ip().source(), sent.udp().sourcePort());
            Frame received = Frame.decodeDatagram(sender, sent.ip().destination(), payload.clear())
                    .orElseThrow();

            assertThat(received.source()).isEqualTo(sent.ip().source());
            assertThat(received.destination()).isEqualTo(sent.ip().destination());
        }
    }

    @Test
    void defaultsMakeACmFrame() {
        assertThat(rtuOverIpv4().ethernet(MAC_A, MAC_B).vlan(100, 3).build().toBytes())
                .isEqualTo(hex("02000000000b 02000000000a 8100 6064 0800"
                        + "4500 0134 0000 4000 4011 b5b5 c0000201 c0000202" + "c000 12b7 0120 0000"
                        + "6400ffff 00000001 00000000" + "80010000 00000001"
                        + "01070203 00000000 0000000000000001 00140000 00000000"
                        + "11111111 22222222" + "00".repeat(224) + "e4a7ea16"));
    }

    @Test
    void setsIpv6Fields() {
        assertThat(rtuOverIpv6()
                        .trafficClass(0xA3)
                        .flowLabel(0x91235)
                        .hopLimit(9)
                        .sourcePort(0xC123)
                        .build()
                        .toBytes())
                .startsWith(hex("6a391235 0120 11 09 20010db8000000000000000000000001"
                        + "20010db8000000000000000000000002 c123 12b7 0120 0000"));
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 3", "2, 2", "3, 1", "4, 0", "1025, 3"})
    void padsThePayload(int length, int pad) {
        byte[] payload = hex("ab".repeat(length));
        Frame frame = Frame.decodeIp(Frame.builder()
                        .addresses(V4_A, V4_B)
                        .bth(SEND)
                        .payload(payload)
                        .build()
                        .toBytes())
                .orElseThrow();

        assertThat(frame.bth().padCount()).isEqualTo(pad);
        assertThat(frame.payload()).isEqualTo(payload);
        assertThat(frame.length()).isEqualTo(44 + length + pad);
    }

    @Test
    void ordersHeadersAsTheOpcodeSays() {
        Reth reth = Reth.builder().virtualAddress(1).remoteKey(2).length(3).build();
        Frame frame = Frame.builder()
                .addresses(V4_A, V4_B)
                .extension(ExtensionHeader.IMMEDIATE, hex("a1a2a3a4"))
                .reth(reth)
                .bth(SEND.toBuilder()
                        .opcode(Opcode.RC_WRITE_ONLY_WITH_IMMEDIATE)
                        .build())
                .payload(hex("b1b2b3"))
                .build();

        assertThat(frame.udpPayload())
                .startsWith(hex("0b10ffff 00000012 00000034 0000000000000001 00000002 00000003 a1a2a3a4 b1b2b300"));
        assertThat(frame.headers()).containsExactly(frame.ip(), frame.udp(), frame.bth(), reth);
        assertThat(frame.extension(ExtensionHeader.IMMEDIATE).orElseThrow()).isEqualTo(hex("a1a2a3a4"));
        assertThat(frame.aeth()).isEmpty();
    }

    @Test
    void leavesOutTrailingBytesAndThoseBefore() {
        Frame frame = rtuOverIpv6().ethernet(MAC_A, MAC_B).build();
        byte[] bytes = hex("eeeeee" + HexFormat.of().formatHex(frame.toBytes()) + "deadbeef");

        assertThat(Frame.decodeEthernet(bytes, 3, bytes.length - 3).orElseThrow())
                .isEqualTo(frame);
        assertThat(Frame.decodeIp(bytes, 17, bytes.length - 17).orElseThrow())
                .isEqualTo(rtuOverIpv6().build());
    }

    @Test
    void keepsAWrongIcrcUntilRebuilt() {
        Frame frame =
                Frame.decodeIp(rtuOverIpv4().icrc(0x01020304).build().toBytes()).orElseThrow();

        assertThat(frame.toBytes()).endsWith(hex("04030201"));
        assertThat(frame.hasValidIcrc()).isFalse();
        assertThat(frame.expectedIcrc()).isEqualTo(0x16EAA7E4);
        assertThat(frame.toBuilder().build()).isEqualTo(rtuOverIpv4().build());
        assertThat(Frame.decodeIpWithoutIcrc(frame.toBytes()).orElseThrow())
                .isEqualTo(rtuOverIpv4().build());
    }

    @Test
    void rewritingKeepsEveryOtherBit() {
        // Two tags, the reserved IPv4 flag, an option, reserved BTH bits and a pad that is not zero.
        String link = "02000000000b 02000000000a 88a8 3005 8100 e006 0800";
        String rest = "01010100 c123 12b7 001c 0000 04f0ffff 3f000012 7f000034 abeeeeee";
        Frame frame = Frame.decodeEthernetWithoutIcrc(
                        hex(link + "4602 0034 1234 8000 0911 0000 c0000209 c0000208" + rest))
                .orElseThrow();
        Frame moved =
                frame.toBuilder().ethernet(MAC_A, MAC_B).addresses(V4_A, V4_B).build();

        assertThat(frame.hasValidIpChecksum()).isFalse();
        assertThat(moved.toBytesWithoutIcrc())
                .isEqualTo(hex(link + "4602 0034 1234 8000 0911 987e c0000201 c0000202" + rest));
        assertThat(moved.hasValidIcrc()).isTrue();
        assertThat(moved.vlans()).extracting(Vlan::id).containsExactly(5, 6);
    }

    @Test
    void rewritingCanChangeTheFamily() {
        Frame frame =
                rtuOverIpv4().ethernet(MAC_A, MAC_B).vlan(7, 1).trafficClass(2).build();

        assertThat(frame.toBuilder().addresses(V6_A, V6_B).build())
                .isEqualTo(rtuOverIpv6()
                        .ethernet(MAC_A, MAC_B)
                        .vlan(7, 1)
                        .trafficClass(2)
                        .build());
    }

    @Test
    void aUdpChecksumIsComputedOnRequestAndKeptRight() {
        Frame frame = rtuOverIpv4().udpChecksum(true).build();

        assertThat(frame.udp().checksum()).isEqualTo(0x8AAA);
        assertThat(frame.toBuilder().addresses(V6_A, V6_B).build().udp().checksum())
                .isEqualTo(0x18A1);
    }

    @Test
    void anIpv6HeaderKeepsItsFamilyForAMappedAddress() {
        byte[] bytes = rtuOverIpv6().build().toBytes();
        Ipv6.SOURCE.writeBytes(bytes, 0, Gid.of(V4_A).toBytes());
        Frame frame = Frame.decodeIpWithoutIcrc(bytes).orElseThrow();

        assertThat(frame.ip().source()).isInstanceOf(Inet6Address.class);
        assertThat(frame.toBuilder().build()).isEqualTo(frame);
    }

    @Test
    void noArrayIsShared() {
        byte[] bytes = rtuOverIpv4().build().toBytes();
        Frame frame = Frame.decodeIp(bytes).orElseThrow();
        Arrays.fill(bytes, (byte) 0);
        Arrays.fill(frame.toBytes(), (byte) 0);

        assertThat(frame)
                .isEqualTo(rtuOverIpv4().build())
                .hasSameHashCodeAs(rtuOverIpv4().build());
    }

    @Test
    void refusesPartsThatDoNotFit() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Frame.builder().addresses(V6_A, V4_B))
                .withMessage("192.0.2.2 is not an IPv6 address");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Frame.builder().vlan(4096, 0))
                .withMessage("VLAN id must be 0 to 4095, not 4096");
        assertThatIllegalStateException()
                .isThrownBy(() -> Frame.builder().build())
                .withMessage("a frame needs addresses");
        assertThatIllegalStateException()
                .isThrownBy(() -> rtuOverIpv4().vlan(1, 0).build())
                .withMessage("a VLAN tag needs an Ethernet header");
        assertThatIllegalStateException()
                .isThrownBy(() -> rtuOverIpv4().aeth(Aeth.builder().build()).build())
                .withMessage("UD_SEND_ONLY carries no AETH");
        assertThatIllegalStateException()
                .isThrownBy(() -> rtuOverIpv4()
                        .bth(Bth.builder().opcode(Opcode.RC_READ_REQUEST).build())
                        .build())
                .withMessage("RC_READ_REQUEST needs its RETH");
        assertThatIllegalStateException()
                .isThrownBy(
                        () -> rtuOverIpv4().bth(SEND).payload(new byte[65489]).build())
                .withMessage("the payload must be 0 to 65488 bytes, not 65489");
    }

    @ParameterizedTest
    @CsvSource({
        "0x00, RC_SEND_FIRST, '[]', true, false, false",
        "0x03, RC_SEND_LAST_WITH_IMMEDIATE, '[IMMEDIATE]', false, true, false",
        "0x06, RC_WRITE_FIRST, '[RETH]', true, false, false",
        "0x07, RC_WRITE_MIDDLE, '[]', false, false, false",
        "0x0C, RC_READ_REQUEST, '[RETH]', true, true, false",
        "0x0D, RC_READ_RESPONSE_FIRST, '[AETH]', true, false, true",
        "0x0E, RC_READ_RESPONSE_MIDDLE, '[]', false, false, true",
        "0x11, RC_ACKNOWLEDGE, '[AETH]', true, true, true",
        "0x12, RC_ATOMIC_ACKNOWLEDGE, '[AETH, ATOMIC_ACK_ETH]', true, true, true",
        "0x14, RC_FETCH_ADD, '[ATOMIC_ETH]', true, true, false",
        "0x17, RC_SEND_ONLY_WITH_INVALIDATE, '[IETH]', true, true, false",
        "0x2A, UC_WRITE_ONLY, '[RETH]', true, true, false",
        "0x2C, UNKNOWN_0x2c, '[]', true, true, false",
        "0x4A, RD_WRITE_ONLY, '[RDETH, DETH, RETH]', true, true, false",
        "0x65, UD_SEND_ONLY_WITH_IMMEDIATE, '[DETH, IMMEDIATE]', true, true, false",
        "0x81, CNP, '[]', true, true, false",
        "0xAC, XRC_READ_REQUEST, '[XRCETH, RETH]', true, true, false",
        "0xB1, XRC_ACKNOWLEDGE, '[AETH]', true, true, true"
    })
    void knowsOpcodes(int code, String name, String headers, boolean starts, boolean ends, boolean response) {
        Opcode opcode = Opcode.of(code);

        assertThat(opcode).hasToString(name);
        assertThat(opcode.headers()).hasToString(headers);
        assertThat(List.of(opcode.startsMessage(), opcode.endsMessage(), opcode.isResponse()))
                .containsExactly(starts, ends, response);
    }

    @ParameterizedTest
    @CsvSource({"0, 655360", "1, 10", "2, 20", "3, 30", "4, 40", "5, 60", "12, 640", "13, 960", "31, 491520"})
    void knowsRnrDelays(int code, long micros) {
        assertThat(Aeth.rnrDelayNanos(code)).isEqualTo(micros * 1000);
    }

    @ParameterizedTest
    @CsvSource({
        "0x1F, ACK, 0x1f (ACK)",
        "0x2C, RNR_NAK, '0x2c (RNR NAK, wait 0.64 ms)'",
        "0x62, NAK, '0x62 (NAK, remote access error)'",
        "0x40, RESERVED, 0x40 (reserved)"
    })
    void knowsSyndromes(int syndrome, Aeth.Kind kind, String text) {
        Aeth aeth = Aeth.builder().syndrome(syndrome).build();

        assertThat(aeth.kind()).isEqualTo(kind);
        assertThat(aeth.show(Aeth.SYNDROME)).isEqualTo(text);
    }

    @Test
    void aNewEthernetHeaderLeavesThePacketAlone() throws UnknownHostException {
        for (String host : List.of("192.0.2.1", "2001:db8::1")) {
            InetAddress address = InetAddress.getByName(host);
            FrameBuilder packet = Frame.builder()
                    .addresses(address, address)
                    .mad(Mad.of(7, Rtu.builder().build()))
                    .icrc(0xBAD);
            Frame bare = packet.build();
            Frame wanted = packet.ethernet(Mac.of(1), Mac.of(2)).build();
            Frame tagged = packet.ethernet(Mac.of(3), Mac.of(4)).vlan(5, 0).build();

            assertThat(List.of(bare, tagged)).allSatisfy(frame -> {
                Frame framed = frame.withEthernet(Mac.of(1), Mac.of(2));
                assertThat(framed).isEqualTo(wanted);
                assertThat(framed.headers()).isEqualTo(wanted.headers());
            });
        }
    }
}
