package io.rocecm.testkit.generate;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class CodecPropertiesTest {
    /** The bits that routers may change, as a mask for each byte from the IP header to the end of the BTH. */
    private static final byte[] IPV4_MASK = mask("00ff000000000000ff00ffff" + "00".repeat(8));

    private static final byte[] IPV6_MASK = mask("0fffffff000000ff" + "00".repeat(32));

    private static byte[] mask(String ip) {
        return HexFormat.of().parseHex(ip + "000000000000ffff" + "00000000ff00000000000000");
    }

    @Provide
    Arbitrary<Mad> mads() {
        return Generators.mads();
    }

    @Provide
    Arbitrary<Frame> frames() {
        return Arbitraries.oneOf(Generators.cmFrames(), Generators.frames());
    }

    @Provide
    Arbitrary<byte[]> madBytes() {
        return Arbitraries.bytes().array(byte[].class).ofSize(Mad.SIZE);
    }

    @Provide
    Arbitrary<byte[]> anyBytes() {
        return Arbitraries.oneOf(
                Generators.damagedFrames(),
                Arbitraries.bytes().array(byte[].class).ofMaxSize(400));
    }

    @Property(seed = "1", tries = 300)
    void aMadSurvivesEncodingAndDecoding(@ForAll("mads") Mad mad) {
        assertThat(Mad.decode(mad.toBytes()).orElseThrow()).isEqualTo(mad);
        assertThat(mad.message().toBuilder().build()).isEqualTo(mad.message());
    }

    @Property(seed = "1", tries = 300)
    void anyMadBytesSurviveDecodingAndEncoding(@ForAll("madBytes") byte[] bytes, @ForAll MessageType type) {
        bytes[1] = 7;
        bytes[16] = 0;
        bytes[17] = (byte) type.attributeId();
        Mad mad = Mad.decode(bytes).orElseThrow();

        assertThat(mad.message().type()).isEqualTo(type);
        assertThat(Mad.of(
                                mad.header().toBuilder().build(),
                                mad.message().toBuilder().build())
                        .toBytes())
                .isEqualTo(bytes);
        assertThat(mad.message().describe()).isNotBlank();
    }

    @Property(seed = "1", tries = 300)
    void aFrameSurvivesEveryWayThereAndBack(@ForAll("frames") Frame frame) {
        Frame bare = frame.toBuilder().withoutEthernet().build();

        assertThat(frame.hasValidIcrc() && frame.hasValidIpChecksum()).isTrue();
        assertThat(frame.toBuilder().build()).isEqualTo(frame);
        assertThat(Frame.decodeEthernet(frame.toBytes()).orElseThrow()).isEqualTo(frame);
        assertThat(Frame.decodeEthernetWithoutIcrc(frame.toBytesWithoutIcrc()).orElseThrow())
                .isEqualTo(frame);
        assertThat(Frame.decodeIp(bare.toBytes()).orElseThrow()).isEqualTo(bare);
        assertThat(bare.icrc()).isEqualTo(frame.icrc());
    }

    @Property(seed = "1", tries = 60)
    void theIcrcIgnoresExactlyTheMaskedBits(@ForAll("frames") Frame frame) {
        byte[] bytes = frame.toBuilder().withoutEthernet().build().toBytesWithoutIcrc();
        byte[] mask = Arrays.copyOf(frame.ip() instanceof Ipv6 ? IPV6_MASK : IPV4_MASK, bytes.length);
        CRC32 reference = new CRC32();
        reference.update(HexFormat.of().parseHex("ff".repeat(8)));
        IntStream.range(0, bytes.length).forEach(i -> reference.update(bytes[i] | mask[i]));
        assertThat(frame.icrc()).isEqualTo((int) reference.getValue());

        // The version, and IPv4's header length, say where the masks lie, so they are left alone.
        int firstBit = frame.ip() instanceof Ipv6 ? 4 : 8;
        byte[] ignored = new byte[bytes.length];
        for (int bit = firstBit; bit < 8 * bytes.length; bit++) {
            byte flip = (byte) (0x80 >> bit % 8);
            bytes[bit / 8] ^= flip;
            ignored[bit / 8] |= Icrc.compute(bytes, 0, bytes.length) == frame.icrc() ? flip : 0;
            bytes[bit / 8] ^= flip;
        }
        assertThat(ignored).isEqualTo(mask);
    }

    @Property(seed = "1", tries = 1000)
    void anyBytesDecodeOrFailWithANamedReason(@ForAll("anyBytes") byte[] bytes) {
        byte[] fromIp = Arrays.copyOfRange(bytes, Math.min(Ethernet.SIZE, bytes.length), bytes.length);
        InetAddress host = InetAddress.getLoopbackAddress();
        List<Decoded<?>> outcomes = List.of(
                Frame.decodeEthernet(bytes),
                Frame.decodeEthernet(bytes).flatMap(Frame::mad),
                Frame.decodeEthernetWithoutIcrc(bytes),
                Frame.decodeIp(fromIp),
                Frame.decodeIpWithoutIcrc(fromIp),
                Frame.decodeDatagram(new InetSocketAddress(host, 49152), host, bytes),
                Mad.decode(bytes),
                IpCmHeader.decode(bytes),
                Lrh.decode(bytes, 0),
                Grh.decode(bytes, 0),
                NvmeRequest.decode(bytes),
                NvmeAccept.decode(bytes),
                NvmeReject.decode(bytes));
        for (Decoded<?> outcome : outcomes) {
            if (outcome instanceof Decoded.Failure<?> failure) {
                assertThat(failure.error().toString())
                        .startsWith(failure.error().reason().text());
                assertThat(failure.error().field()).isNotBlank();
            } else {
                assertThat(outcome.orElseThrow().toString()).isNotBlank();
            }
        }
        Frame.decodeEthernet(bytes)
                .toOptional()
                .ifPresent(frame -> assertThat(frame.toBytes()).isEqualTo(Arrays.copyOf(bytes, frame.length())));
    }
}
