package io.rocecm.capture.decode;

import static io.rocecm.capture.decode.DecoderTest.decode;
import static io.rocecm.capture.decode.DecoderTest.req;
import static io.rocecm.capture.packet.Frames.cm;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.LinkType;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Ece;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.FrameBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ComparisonTest {
    private static final Req REQ = req(1, 17, 7471, "");

    private static Comparison against(FrameBuilder other) {
        List<DecodedFrame> frames = decode(cm(REQ), other);
        return Comparison.of(frames.get(0), frames.get(1));
    }

    private static Stream<String> names(Comparison comparison, boolean harmless) {
        return comparison.differences().stream()
                .filter(entry -> entry.harmless().isPresent() == harmless)
                .map(entry -> (entry.layer() + " " + entry.field()).strip());
    }

    @Test
    void equalPacketsHaveNoDifference() {
        assertThat(against(cm(REQ)).differences()).isEmpty();
    }

    @Test
    void theHabitsOfAHardwareNicAreHarmless() {
        Comparison comparison = against(cm(REQ).trafficClass(2)
                .bth(Bth.builder().migrationRequest(true).ackRequest(true).build())
                .mad(Mad.of(7, REQ).withEce(new Ece(0x15b3, 1))));

        assertThat(names(comparison, true))
                .containsExactly(
                        "IP trafficClass",
                        "IP checksum",
                        "BTH migrationRequest",
                        "BTH ackRequest",
                        "MAD attributeModifier",
                        "REQ vendorId",
                        "ICRC icrc");
        assertThat(comparison.significant()).isZero();
    }

    @Test
    void whatMayBreakAConnectionIsNotMarked() {
        Comparison comparison = against(
                cm(req(0, 18, 7471, "01").toBuilder().pathMtu(Mtu.MTU_4096).build())
                        .vlan(3, 0)
                        .trafficClass(0x68)
                        .deth(Deth.builder().queueKey(0).build())
                        .icrc(0));

        assertThat(names(comparison, false))
                .containsExactly(
                        "Ethernet etherType",
                        "VLAN",
                        "IP trafficClass",
                        "DETH queueKey",
                        "REQ localCommId",
                        "REQ pathMtu",
                        "IP CM privateData",
                        "ICRC icrc");
        assertThat(comparison.differences())
                .extracting(entry -> entry.leftText() + " / " + entry.rightText())
                .contains("3 (1024 bytes) / 5 (4096 bytes)", "absent / present");
    }

    @Test
    void whatOneCaptureLacksIsHarmless() {
        byte[] whole = cm(REQ).build().toBytes();
        DecodedFrame sound = decode(LinkType.ETHERNET, whole);
        Comparison bareMad = Comparison.of(decode(LinkType.MAD, Arrays.copyOfRange(whole, 62, 318)), sound);

        assertThat(names(bareMad, true)).containsExactly("Ethernet", "IP", "UDP", "BTH", "DETH", "ICRC");
        assertThat(bareMad.significant()).isZero();
        for (int length = 42; length < whole.length; length++) {
            assertThat(names(Comparison.of(sound, decode(LinkType.ETHERNET, Arrays.copyOf(whole, length))), false))
                    .as("cut to %d", length)
                    .isEmpty();
        }
    }

    @Test
    void messagesOfTwoTypesShareOnlyTheirHeaders() {
        assertThat(names(against(cm(Rtu.builder().build())), false))
                .containsExactlyInAnyOrder("MAD attributeId", "REQ", "IP CM", "RTU");
    }
}
