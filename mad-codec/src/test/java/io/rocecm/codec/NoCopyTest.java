package io.rocecm.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ip;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.internal.MadBuffer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways to a frame that save copies give what the builder gives. */
class NoCopyTest {
    private static final Mac FROM = Mac.of(0x0200_0000_0001L);
    private static final Mac TO = Mac.of(0x0200_0000_0002L);

    @ParameterizedTest
    @CsvSource({"192.0.2.1, 192.0.2.2", "2001:db8::1, 2001:db8::2"})
    void aMessageWrittenInPlaceEqualsOneThatIsBuilt(InetAddress from, InetAddress to) {
        byte[] data = Arrays.copyOf(
                IpCmHeader.builder().addresses(from, to).ipVersion(0).build().toBytes(), 92);
        data[91] = 7;
        Mad mad = Mad.of(
                99,
                Req.builder()
                        .partitionKey(0)
                        .localQpn(5)
                        .primaryPath(PathInfo.NONE.toBuilder()
                                .localGid(Gid.of(from))
                                .hopLimit(9)
                                .build())
                        .privateData(data)
                        .build());
        FrameBuilder built = Frame.builder()
                .addresses(from, to)
                .trafficClass(104)
                .flowLabel(0x12345)
                .sourcePort(4791)
                .mad(mad);
        MadBuffer written = new MadBuffer(from, to, MessageType.REQ, 99)
                .marked(104, 0x12345)
                .set(Req.LOCAL_QPN, 5)
                .set(Req.PRIMARY_PATH, PathInfo.HOP_LIMIT, 9)
                .setGid(Req.PRIMARY_PATH, PathInfo.LOCAL_GID, from)
                .setAddress(Req.PRIVATE_DATA, IpCmHeader.SOURCE, from)
                .setAddress(Req.PRIVATE_DATA, IpCmHeader.DESTINATION, to)
                .setBytes(Req.PRIVATE_DATA, 91, new byte[] {7});
        Frame first = written.toFrame(4791, 1);
        Frame repeated = written.toFrame(4791, 2);

        assertThat(written.type()).isEqualTo(MessageType.REQ);
        assertThat(first).isEqualTo(built.bth(Bth.builder().psn(1).build()).build());
        assertThat(repeated).isEqualTo(built.bth(Bth.builder().psn(2).build()).build());
        assertThat(MadBuffer.copyOf(from, to, mad).marked(104, 0x12345).toFrame(4791, 2))
                .isEqualTo(repeated);
        assertThatThrownBy(() -> written.setBytes(Req.PRIVATE_DATA, 91, new byte[2]))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    @ParameterizedTest
    @CsvSource({"100, 256", "100, 100", "4, 256"})
    void aFrameWithANewEthernetHeaderActsLikeOneDecodedFromItsBytes(int opcode, int payload) {
        InetAddress host = InetAddress.getLoopbackAddress();
        FrameBuilder builder = Frame.builder()
                .addresses(host, host)
                .mad(Mad.of(1, Rtu.builder().build()))
                .bth(Bth.builder().opcode(opcode).build())
                .payload(new byte[payload]);
        for (Frame old :
                List.of(builder.build(), builder.ethernet(TO, FROM).vlan(5, 3).build())) {
            Frame changed = old.withEthernet(FROM, TO);
            Frame decoded = Frame.decodeEthernet(changed.toBytes()).orElseThrow();

            assertThat(changed).isEqualTo(decoded).hasSameHashCodeAs(decoded).isNotEqualTo(old);
            assertThat(changed.headers()).isEqualTo(decoded.headers());
            assertThat(changed.mad()).isEqualTo(decoded.mad());
            assertThat(changed.length()).isEqualTo(decoded.length());
            assertThat(changed.toBytesWithoutIcrc()).isEqualTo(decoded.toBytesWithoutIcrc());
        }
    }

    @Test
    void buffersAreReadAndWrittenFromTheirPositionsAndAWrappedFrameDropsItsPadding() {
        InetAddress host = InetAddress.getLoopbackAddress();
        Frame frame = Frame.builder()
                .addresses(host, host)
                .mad(Mad.of(1, Rtu.builder().build()))
                .build();
        ByteBuffer buffer = ByteBuffer.allocateDirect(400).position(7);
        frame.copyUdpPayloadTo(buffer);
        buffer.flip().position(7);

        assertThat(Frame.decodeDatagram(new InetSocketAddress(host, Udp.FIRST_SOURCE_PORT), host, buffer)
                        .orElseThrow())
                .isEqualTo(frame);
        assertThat(buffer.position()).isEqualTo(7);
    }

    @Test
    void addressesAreSharedButNeverMixedUp() throws IOException {
        Random random = new Random(4791);
        for (int i = 0; i < 3000; i++) {
            byte[] bytes = new byte[random.nextBoolean() ? 4 : 16];
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            InetAddress address = InetAddress.getByAddress(bytes);
            Ip header = bytes.length == 4
                    ? Ipv4.builder().source(address).build()
                    : Ipv6.builder().source(address).build();

            assertThat(header.source()).isEqualTo(address).isSameAs(header.source());
        }
    }
}
