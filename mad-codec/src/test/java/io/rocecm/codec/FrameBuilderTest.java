package io.rocecm.codec;

import static io.rocecm.codec.Samples.MAC_A;
import static io.rocecm.codec.Samples.MAC_B;
import static io.rocecm.codec.Samples.RTU;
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

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Opcode;
import org.junit.jupiter.api.Test;

class FrameBuilderTest {
    private static final Bth SEND = Bth.builder().opcode(Opcode.RC_SEND_ONLY).build();

    @Test
    void aGivenIpHeaderCannotContradictTheFrame() {
        Ipv4 v4 = Ipv4.builder()
                .version(9)
                .headerLength(9)
                .protocol(6)
                .source(V4_A)
                .destination(V4_B)
                .build();
        Ipv6 v6 = Ipv6.builder()
                .version(9)
                .protocol(6)
                .source(V6_A)
                .destination(V6_B)
                .build();

        assertThat(Frame.builder().ip(v4).mad(RTU).build())
                .isEqualTo(rtuOverIpv4().build());
        assertThat(Frame.builder().ip(v6).mad(RTU).build())
                .isEqualTo(rtuOverIpv6().build());
    }

    @Test
    void setsIpv4Fields() {
        Frame frame = rtuOverIpv4()
                .trafficClass(0xA3)
                .identification(0x1234)
                .hopLimit(9)
                .build();

        assertThat(frame.toBytes()).startsWith(hex("45a3 0134 1234 4000 0911"));
        assertThat(frame.hasValidIpChecksum()).isTrue();
    }

    @Test
    void aValueOutOfRangeFailsInItsSetter() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Frame.builder().hopLimit(256))
                .withMessageEndingWith("0 to 255, not 256");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Frame.builder().sourcePort(-1))
                .withMessageEndingWith("0 to 65535, not -1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Frame.builder().extension(ExtensionHeader.IETH, new byte[3]))
                .withMessage("IETH has 4 bytes, not 3");
        assertThatIllegalStateException()
                .isThrownBy(() -> Frame.builder().addresses(V4_A, V4_B).build())
                .withMessage("a frame needs a BTH or a MAD");
    }

    @Test
    void theLargestPayloadDependsOnTheIpHeader() {
        Frame withOption = Frame.decodeIpWithoutIcrc(hex("4600 0030 0000 4000 4011 0000 c0000201 c0000202 01010100"
                        + "c123 12b7 0018 0000 0400ffff 00000012 00000034"))
                .orElseThrow();

        assertLargestPayload(withOption.toBuilder(), 65484);
        assertLargestPayload(Frame.builder().addresses(V6_A, V6_B).bth(SEND), 65508);
    }

    @Test
    void aUdpChecksumThatComesOutAsZeroIsSentAsOnes() {
        FrameBuilder builder =
                Frame.builder().addresses(V4_A, V4_B).bth(SEND).icrc(0).udpChecksum(true);
        int checksum = builder.payload(new byte[4]).build().udp().checksum();

        // A sum plus its own complement is all ones, whose complement is zero.
        assertThat(builder.payload(hex("%04x0000".formatted(checksum)))
                        .build()
                        .udp()
                        .checksum())
                .isEqualTo(0xFFFF);
    }

    @Test
    void aUdpChecksumCoversAnOddLastByte() {
        byte[] odd = hex(
                "4500 002d 0000 4000 4011 0000 c0000201 c0000202 c123 12b7 0019 0001 0400ffff 00000012 00000034 ab 01020304");

        assertThat(Frame.decodeIp(odd).orElseThrow().toBuilder()
                        .icrc(0x04030201)
                        .build()
                        .udp()
                        .checksum())
                .isEqualTo(0xF292);
    }

    @Test
    void framesThatDifferInAnyByteDiffer() {
        Frame frame = rtuOverIpv4().build();

        assertThat(frame)
                .isNotEqualTo(rtuOverIpv4().icrc(0).build())
                .isNotEqualTo(RTU)
                .doesNotHaveSameHashCodeAs(rtuOverIpv4().icrc(0).build());
    }

    @Test
    void aFramePrintsItsHeadersAndItsContent() {
        Frame ack = Frame.builder()
                .ethernet(MAC_A, MAC_B)
                .vlan(5, 0)
                .addresses(V6_A, V6_B)
                .bth(Bth.builder().opcode(Opcode.RC_ACKNOWLEDGE).build())
                .aeth(Aeth.builder().build())
                .icrc(0xCAFE)
                .build();

        assertThat(ack.headers())
                .map(header -> header.layout().name())
                .containsExactly("Ethernet", "VLAN", "IPv6", "UDP", "BTH", "AETH");
        assertThat(ack.toString())
                .startsWith("Frame[[Ethernet[destination=02:00:00:00:00:0b, ")
                .contains("source=2001:db8::1", "opcode=0x11 (RC_ACKNOWLEDGE)", "solicited=false")
                .endsWith("], 0 bytes, icrc=0x0000cafe]");
        assertThat(rtuOverIpv4().build().toString()).contains("dontFragment=true", "DETH[", RTU.toString());
    }

    private static void assertLargestPayload(FrameBuilder builder, int size) {
        assertThat(builder.payload(new byte[size]).build().payloadLength()).isEqualTo(size);
        assertThatIllegalStateException()
                .isThrownBy(builder.payload(new byte[size + 1])::build)
                .withMessage("the payload must be 0 to " + size + " bytes, not " + (size + 1));
    }
}
