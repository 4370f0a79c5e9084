package io.rocecm.codec;

import static io.rocecm.codec.Samples.MAC_A;
import static io.rocecm.codec.Samples.MAC_B;
import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.rtuOverIpv4;
import static io.rocecm.codec.Samples.rtuOverIpv6;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultAddressedEnvelope;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.handler.codec.EncoderException;
import io.rocecm.codec.DecodeError.Reason;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.netty.DatagramFrameDecoder;
import io.rocecm.codec.netty.DatagramFrameEncoder;
import io.rocecm.codec.netty.EthernetFrameDecoder;
import io.rocecm.codec.netty.EthernetFrameEncoder;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandlersTest {
    private static final InetSocketAddress SENDER = new InetSocketAddress(V4_A, 49152);
    private static final InetSocketAddress RECIPIENT = new InetSocketAddress(V4_B, 4791);

    private final EmbeddedChannel datagrams =
            new EmbeddedChannel(new DatagramFrameDecoder(), new DatagramFrameEncoder());
    private final EmbeddedChannel ethernet =
            new EmbeddedChannel(new EthernetFrameDecoder(), new EthernetFrameEncoder());

    @Test
    void aBadDatagramIsReportedAndTheNextStillDecodes() {
        Frame frame = rtuOverIpv4().identification(0x1234).build();
        DatagramPacket bad = new DatagramPacket(Unpooled.wrappedBuffer(new byte[3]), RECIPIENT, SENDER);
        DatagramPacket good = new DatagramPacket(Unpooled.wrappedBuffer(frame.udpPayload()), RECIPIENT, SENDER);
        datagrams.writeInbound(bad, good);

        assertThat(datagrams.<DecodeError>readInbound().reason()).isEqualTo(Reason.TRUNCATED);
        assertThat(datagrams.<Frame>readInbound()).isEqualTo(frame);
        assertThat(List.of(bad.refCnt(), good.refCnt())).containsOnly(0);
    }

    @Test
    void aFrameGoesToPort4791OfItsDestination() {
        Frame frame = rtuOverIpv4().build();
        datagrams.writeOutbound(frame);
        DatagramPacket packet = datagrams.readOutbound();

        assertThat(packet.recipient()).isEqualTo(RECIPIENT);
        assertThat(take(packet.content())).hasSize(280).isEqualTo(frame.udpPayload());
    }

    @Test
    void anEnvelopeGivesTheScope() throws Exception {
        Inet6Address scoped =
                Inet6Address.getByAddress(null, Samples.address("fe80::2").getAddress(), 7);
        Frame frame =
                rtuOverIpv6().addresses(Samples.address("fe80::1"), scoped).build();
        datagrams.writeOutbound(new DefaultAddressedEnvelope<>(frame, new InetSocketAddress(scoped, 4791)));
        DatagramPacket packet = datagrams.readOutbound();

        assertThat(((Inet6Address) packet.recipient().getAddress()).getScopeId())
                .isEqualTo(7);
        assertThat(take(packet.content())).isEqualTo(frame.udpPayload());
    }

    @Test
    void otherMessagesPassThrough() {
        DatagramPacket packet = new DatagramPacket(Unpooled.EMPTY_BUFFER, RECIPIENT);
        datagrams.writeOutbound(packet);

        assertThat(datagrams.<DatagramPacket>readOutbound()).isSameAs(packet);
    }

    @Test
    void ethernetFramesGoBothWaysWithTheIcrcChecked() {
        FrameBuilder builder = rtuOverIpv6().ethernet(MAC_A, MAC_B);
        Frame frame = builder.build();
        ethernet.writeOutbound(frame);
        ethernet.writeInbound(
                Unpooled.wrappedBuffer(builder.icrc(-1).build().toBytes()), Unpooled.wrappedBuffer(frame.toBytes()));

        assertThat(take(ethernet.readOutbound())).isEqualTo(frame.toBytes());
        assertThat(ethernet.<DecodeError>readInbound())
                .isEqualTo(new DecodeError(Reason.BAD_ICRC, "ICRC", "icrc", 338, 0xFFFFFFFFL));
        assertThat(ethernet.<Frame>readInbound()).isEqualTo(frame);
    }

    @Test
    void aFrameWithoutEthernetCannotGoOnEthernet() {
        assertThatThrownBy(() -> ethernet.writeOutbound(rtuOverIpv4().build()))
                .isInstanceOf(EncoderException.class)
                .hasMessageContaining("no Ethernet header");
    }

    @Test
    void anEnvelopeOfOtherContentPassesThrough() {
        Object text = new DefaultAddressedEnvelope<>("text", RECIPIENT);
        datagrams.writeOutbound(text);

        assertThat(datagrams.<Object>readOutbound()).isSameAs(text);
    }

    private static byte[] take(ByteBuf buffer) {
        byte[] bytes = ByteBufUtil.getBytes(buffer);
        buffer.release();
        return bytes;
    }
}
