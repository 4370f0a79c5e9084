package io.rocecm.capture.analysis;

import static io.rocecm.capture.packet.Frames.from;
import static io.rocecm.capture.packet.Frames.ipv4;
import static io.rocecm.capture.packet.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.packet.Frames;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurroundingsTest {
    private static final String V6 = Frames.IPV6_PREFIX;

    private static byte[] icmpV6(byte[] payload) {
        return Frames.ipv6(58, payload);
    }

    @ParameterizedTest
    @CsvSource({
        "17,c00012b5000000000800000000000100,0",
        "17,c00017c100000000010065580000010000000000,0",
        "47,00000800,14",
        "47,00006558,0",
        "4,'',14"
    })
    void aConnectionInATunnel(int protocol, String header, int innerFrom) {
        Scene tunnelled = new Scene();
        new Scene()
                .connect(1)
                .send(Scene.CLIENT_SENDS)
                .ack(Scene.CLIENT_SENDS)
                .disconnect(1)
                .frames
                .forEach(frame -> tunnelled.add(ipv4(protocol, join(header, from(frame, innerFrom)))));

        assertThat(tunnelled.outcomes()).containsExactly(Outcome.CLOSED);
        assertThat(tunnelled.analysis().findings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0303000000000000,port unreachable", "03040000000005dc,MTU is 1500"})
    void icmpErrors(String header, String words) {
        Scene scene = new Scene().send(1);
        scene.add(ipv4(1, join(header, Arrays.copyOfRange(scene.frames.get(0), 14, 42))))
                .hasOnlyError(FindingCode.ICMP_REFUSAL, 2, words);
    }

    @Test
    void tooBigInIpv6() {
        new Scene()
                .send(1)
                .add(icmpV6(join("02000000 00000500 60000000 1000 1140", V6 + "02", V6 + "03", "c000 12b7")))
                .hasOnlyError(FindingCode.ICMP_REFUSAL, 2, "2001:db8::3", "MTU is 1280");
    }

    @Test
    void solicitationsMatterOnlyWhereRdmaFails() {
        byte[] solicitation = icmpV6(join("87000000 00000000", V6 + "09"));

        assertThat(new Scene().add(solicitation).add(solicitation).problems()).contains("warning unresolved-neighbour");
        assertThat(new Scene()
                        .add(solicitation)
                        .add(solicitation)
                        .add(icmpV6(join("88000000 00000000", V6 + "09")))
                        .problems())
                .containsExactly("error no-rdma-traffic");
        assertThat(new Scene().add(solicitation).connect(1).add(solicitation).problems())
                .isEmpty();
    }

    /** At 100 Gb/s, the longest pause takes a tenth of the time that is assumed. */
    @Test
    void aPauseEndsWhenTheFlowGoesOn() {
        Scene scene = new Scene().every(Duration.ofNanos(10_000));
        for (int psn = 0; psn < 3000; psn++) {
            scene.send(psn).ack(psn);
            if (psn % 150 == 0) {
                scene.add(join(Frames.MACS, "8808 0001 ffff")).after(Duration.ofNanos(335_000));
            }
        }

        assertThat(scene.problems()).isEmpty();
        assertThat(scene.flows.get(0).lostToPauses()).isBetween(Duration.ofMillis(6), Duration.ofMillis(8));
    }

    @Test
    void aBriefPauseIsANote() {
        Scene scene = new Scene()
                .send(1)
                .add(join(Frames.MACS, "8808 0001 ffff"))
                .ack(1)
                .after(Duration.ofSeconds(1))
                .send(2)
                .ack(2);

        assertThat(scene.only(FindingCode.PAUSED).severity()).isEqualTo(Severity.NOTE);
        assertThat(scene.flows.get(0).lostToPauses()).isEqualTo(Duration.ofNanos(3_355_392));
    }
}
