package io.rocecm.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Reth;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LinuxCapturesTest {
    static List<String> captures() throws IOException {
        return Captures.names();
    }

    @ParameterizedTest
    @MethodSource("captures")
    @Tag("sweep")
    void everyRoceFrameIsRebuiltFromItsFields(String name) {
        int frames = 0;
        for (byte[] packet : Captures.packets(name)) {
            Decoded<Frame> decoded = Frame.decodeEthernet(packet);
            if (decoded instanceof Decoded.Failure<Frame> failure) {
                assertThat(failure.error().reason()).isEqualTo(DecodeError.Reason.NOT_ROCE);
                continue;
            }
            Frame frame = decoded.orElseThrow();
            frames++;
            assertThat(frame.hasValidIcrc()).isTrue();
            assertThat(frame.hasValidIpChecksum()).isTrue();
            assertThat(frame.toBytes()).isEqualTo(packet);
            assertThat(rebuild(frame).toBytes()).isEqualTo(packet);
            assertThat(frame.toBuilder().build()).isEqualTo(frame);
            assertThat(Frame.decodeEthernetWithoutIcrc(frame.toBytesWithoutIcrc())
                            .orElseThrow())
                    .isEqualTo(frame);
            assertThat(throughSocket(frame))
                    .isEqualTo(frame.toBuilder()
                            .withoutEthernet()
                            .trafficClass(0)
                            .hopLimit(64)
                            .flowLabel(0)
                            .build());
        }
        assertThat(frames > 0).isEqualTo(name.startsWith("roce-"));
    }

    private static Frame throughSocket(Frame frame) {
        InetSocketAddress source =
                new InetSocketAddress(frame.ip().source(), frame.udp().sourcePort());
        return Frame.decodeDatagram(source, frame.ip().destination(), frame.udpPayload())
                .orElseThrow();
    }

    /** Uses only named fields, so a bit that Linux sets and no field covers shows as a difference. */
    private static Frame rebuild(Frame frame) {
        Ethernet ethernet = frame.ethernet().orElseThrow();
        FrameBuilder builder = Frame.builder()
                .ethernet(ethernet.source(), ethernet.destination())
                .addresses(frame.ip().source(), frame.ip().destination())
                .trafficClass(frame.ip().trafficClass())
                .hopLimit(frame.ip().hopLimit())
                .identification(frame.ip() instanceof Ipv4 ip ? ip.identification() : 0)
                .flowLabel(frame.ip() instanceof Ipv6 ip ? ip.flowLabel() : 0)
                .sourcePort(frame.udp().sourcePort())
                .bth(copy(frame.bth(), Bth.builder()));
        frame.vlans().forEach(vlan -> builder.vlan(vlan.id(), vlan.priority()));
        frame.deth().ifPresent(deth -> builder.deth(copy(deth, Deth.builder())));
        frame.reth().ifPresent(reth -> builder.reth(copy(reth, Reth.builder())));
        frame.aeth().ifPresent(aeth -> builder.aeth(copy(aeth, Aeth.builder())));
        frame.extension(ExtensionHeader.IETH).ifPresent(key -> builder.extension(ExtensionHeader.IETH, key));
        if (frame.bth().destinationQp() != Bth.CM_QP) {
            return builder.payload(frame.payload()).build();
        }
        Mad mad = frame.mad().orElseThrow();
        assertThat(mad.message().type()).isNotEqualTo(MessageType.UNKNOWN);
        return builder.mad(Mad.of(
                        copy(mad.header(), MadHeader.builder()),
                        copy(mad.message(), mad.message().type().builder())))
                .build();
    }

    private static <T extends View> T copy(View from, AbstractBuilder<T, ?> to) {
        for (Field field : from.fields()) {
            if (field.isNumber()) {
                to.set(field, from.get(field));
            } else {
                to.set(field, from.getBytes(field));
            }
        }
        return to.build();
    }
}
