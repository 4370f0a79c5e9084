package io.rocecm.codec;

import static io.rocecm.codec.Samples.MAC_A;
import static io.rocecm.codec.Samples.MAC_B;
import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.errorOf;
import static io.rocecm.codec.Samples.hex;
import static io.rocecm.codec.Samples.rtuOverIpv6;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.DecodeError.Reason;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.nvme.NvmeAccept;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecodeBoundsTest {
    /** Ethernet, a tag at 14, IPv4 at 18 with an option at 38, UDP at 42, a SEND at 50, and 70 bytes in all. */
    private static final String FRAME = "02000000000b 02000000000a 8100 0005 0800"
            + "4600 0034 1234 4000 4011 0000 c0000201 c0000202 01010100"
            + "c123 12b7 001c 0000 0400ffff 00000012 00000034 abababab 00000000";

    private static final InetSocketAddress SOURCE = new InetSocketAddress(V4_A, 49152);

    @ParameterizedTest
    @CsvSource({
        "13, Ethernet, etherType, 12, 13",
        "14, VLAN, priority, 14, 0",
        "17, VLAN, etherType, 16, 3",
        "18, IPv4, version, 18, 0",
        "37, IPv4, destination, 34, 19",
        "38, IPv4, options, 38, 20",
        "41, IPv4, options, 38, 23",
        "42, UDP, sourcePort, 42, 0",
        "49, UDP, checksum, 48, 7",
        "50, UDP, payload, 50, 8",
        "69, UDP, payload, 50, 27"
    })
    void aCutNamesTheFirstMissingFieldWhereverTheFrameLies(
            int length, String layer, String field, int offset, int left) {
        DecodeError expected = new DecodeError(Reason.TRUNCATED, layer, field, offset, left);

        assertThat(errorOf(Frame.decodeEthernet(Arrays.copyOf(hex(FRAME), length))))
                .isEqualTo(expected);
        assertThat(errorOf(Frame.decodeEthernet(hex("ee".repeat(7) + FRAME), 7, length)))
                .isEqualTo(expected);
    }

    @Test
    void offsetsInAFrameDoNotDependOnWhereItLies() {
        Frame moved = Frame.decodeEthernet(hex("ee".repeat(7) + FRAME), 7, 70).orElseThrow();
        byte[] fragment = hex("ee".repeat(7) + FRAME.replace("4000", "0001"));

        assertThat(moved.headers())
                .isEqualTo(Frame.decodeEthernet(hex(FRAME)).orElseThrow().headers());
        assertThat(errorOf(Frame.decodeEthernet(fragment, 7, 70)))
                .isEqualTo(new DecodeError(Reason.FRAGMENT, "IPv4", "fragmentOffset", 24, 1));
    }

    @ParameterizedTest
    @CsvSource({"0, IPv4, version, 0, 0", "39, IPv6, destination, 24, 39", "40, UDP, sourcePort, 40, 0"})
    void aCutIpv6PacketNamesTheFirstMissingField(int length, String layer, String field, int offset, int left) {
        assertThat(errorOf(Frame.decodeIp(Arrays.copyOf(rtuOverIpv6().build().toBytes(), length))))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, layer, field, offset, left));
    }

    @ParameterizedTest
    @CsvSource({"14, 40, version, 4", "20, 2c, protocol, 44"})
    void ipv6MustCarryUdpDirectly(int offset, String patch, String field, int value) {
        byte[] bytes = rtuOverIpv6().ethernet(MAC_A, MAC_B).build().toBytes();
        bytes[offset] = hex(patch)[0];

        assertThat(errorOf(Frame.decodeEthernet(bytes)))
                .isEqualTo(new DecodeError(Reason.NOT_ROCE, "IPv6", field, offset, value));
    }

    @ParameterizedTest
    @CsvSource({
        "0x04, 11, BTH, psn, 9, 11",
        "0x04, 12, ICRC, icrc, 12, 0",
        "0x04, 15, ICRC, icrc, 12, 3",
        "0x05, 19, IMMEDIATE, header, 12, 3",
        "0x0A, 31, RETH, length, 24, 15",
        "0x0B, 32, IMMEDIATE, header, 28, 0",
        "0x11, 19, AETH, msn, 13, 3",
        "0x64, 21, DETH, sourceQp, 17, 5"
    })
    void aDatagramNeedsItsHeadersAndAnIcrc(byte opcode, int length, String layer, String field, int offset, int left) {
        byte[] payload = Arrays.copyOf(new byte[] {opcode}, length);

        assertThat(errorOf(Frame.decodeDatagram(SOURCE, V4_B, payload)))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, layer, field, offset, left));
    }

    @Test
    void theLongestDatagramIsJudgedByItsIcrc() {
        assertThat(errorOf(Frame.decodeDatagram(SOURCE, V4_B, new byte[65507])).reason())
                .isEqualTo(Reason.BAD_ICRC);
    }

    @Test
    void aUdpLengthCoversAtLeastItsOwnHeader() {
        String packet = "4500 %04x 0000 4000 4011 0000 c0000201 c0000202 c123 12b7 %04x 0000";

        assertThat(errorOf(Frame.decodeIp(hex(packet.formatted(27, 7)))))
                .isEqualTo(new DecodeError(Reason.BAD_LENGTH, "UDP", "length", 24, 7));
        assertThat(errorOf(Frame.decodeIp(hex(packet.formatted(28, 8)))))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, "BTH", "opcode", 28, 0));
    }

    @ParameterizedTest
    @CsvSource({"23, MAD, attributeModifier, 23, 23", "24, RTU, localCommId, 27, 0", "31, RTU, remoteCommId, 31, 7"})
    void aCutMadNamesItsPlaceInTheArray(int length, String layer, String field, int offset, int left) {
        byte[] bytes = new byte[3 + Mad.SIZE];
        System.arraycopy(Samples.RTU.toBytes(), 0, bytes, 3, Mad.SIZE);

        assertThat(errorOf(Mad.wrap(bytes, 3, length)))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, layer, field, offset, left));
    }

    @Test
    void aLoneHeaderIsReadAtAnOffset() {
        byte[] bytes = hex("eeeeee c123 12b7 0120 0000");

        assertThat(Udp.decode(bytes, 3).orElseThrow().toBytes()).isEqualTo(hex("c123 12b7 0120 0000"));
        assertThat(errorOf(Udp.decode(bytes, 4)))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, "UDP", "checksum", 10, 7));
        assertThat(Udp.decode(bytes, 4).toOptional()).isEmpty();
    }

    @Test
    void aCutAfterTheLastFieldIsBlamedOnTheReservedBytes() {
        assertThat(errorOf(NvmeAccept.LAYOUT.decode(new byte[7], 3, bytes -> bytes)))
                .isEqualTo(new DecodeError(Reason.TRUNCATED, "NVMe-oF accept", "reserved", 7, 4));
    }
}
