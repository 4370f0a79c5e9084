package io.rocecm.codec;

import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.errorOf;
import static io.rocecm.codec.Samples.hex;
import static io.rocecm.codec.Samples.rtuOverIpv4;
import static io.rocecm.codec.Samples.rtuOverIpv6;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.codec.DecodeError.Reason;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Opcode;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcrcTest {
    @Test
    void matchesKnownValues() {
        assertThat(rtuOverIpv4().build().toBytes()).hasSize(308).endsWith(hex("e4a7ea16"));
        assertThat(rtuOverIpv6().build().toBytes()).hasSize(328).endsWith(hex("18b050a7"));
    }

    @Test
    void ignoresExactlyTheVariantBits() {
        assertThat(ignoredBits(rtuOverIpv4().build().toBytes(), 48))
                .isEqualTo(hex("00ff0000 00000000 ff00ffff 00000000 00000000" + "00000000 0000ffff"
                        + "00000000 ff000000 00000000" + "00".repeat(8)));
        assertThat(ignoredBits(rtuOverIpv6().build().toBytes(), 68))
                .isEqualTo(hex("0fffffff 000000ff" + "00".repeat(32) + "00000000 0000ffff"
                        + "00000000 ff000000 00000000" + "00".repeat(8)));
    }

    @Test
    void coversRoceV1AndInfiniBand() {
        String gids = "11".repeat(16) + "22".repeat(16);
        String grh = "6a391235 0014 1b 40" + gids;
        String transport = "0400ffff 40000012 80000034 cafef00d";
        String masked = "0400ffff ff000012 80000034 cafef00d";
        int global = crc32("ff".repeat(8) + "6fffffff 0014 1b ff" + gids + masked);

        assertThat(Icrc.computeRoceV1(hex("eeee" + grh + transport + "eeee"), 2, 56))
                .isEqualTo(global);
        assertThat(Icrc.computeInfiniBand(hex("eeee 3053 0001 0011 0002" + grh + transport), 2, 64))
                .isEqualTo(global);
        assertThat(Icrc.computeInfiniBand(hex("eeee 3052 0001 0007 0002" + transport), 2, 24))
                .isEqualTo(crc32("f052 0001 0007 0002" + masked));

        String payload = "5a".repeat(1024);
        assertThat(Icrc.computeRoceV1(hex("eeee" + grh + transport + payload), 2, 56 + 1024))
                .isEqualTo(crc32("ff".repeat(8) + "6fffffff 0014 1b ff" + gids + masked + payload));
        assertThat(Icrc.computeInfiniBand(hex("eeee 3052 0001 0007 0002" + transport + payload), 2, 24 + 1024))
                .isEqualTo(crc32("f052 0001 0007 0002" + masked + payload));
    }

    @Test
    @Tag("sweep")
    void solvesForEveryIdentification() {
        byte[] held = rtuOverIpv4().identification(0x5AA5).build().toBytesWithoutIcrc();
        byte[] sent = held.clone();
        for (int identification = 0; identification <= 0xFFFF; identification++) {
            Ipv4.IDENTIFICATION.write(sent, 0, identification);
            assertThat(Icrc.solveIdentification(held, 0, held.length, Icrc.compute(sent, 0, sent.length)))
                    .hasValue(identification);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 255, 1024, 4096, 65488})
    void solvesAtAnyLength(int length) {
        byte[] payload = new byte[length];
        new Random(length).nextBytes(payload);
        Frame frame = Frame.builder()
                .addresses(V4_A, V4_B)
                .identification(0xBE01)
                .bth(Bth.builder().opcode(Opcode.RC_SEND_ONLY).build())
                .payload(payload)
                .build();

        assertThat(Frame.decodeDatagram(new InetSocketAddress(V4_A, 49152), V4_B, frame.udpPayload())
                        .orElseThrow())
                .isEqualTo(frame);
    }

    @Test
    void refusesASenderThatAllowsFragmenting() {
        Ipv4 header = Ipv4.builder()
                .source(V4_A)
                .destination(V4_B)
                .identification(0xBE01)
                .dontFragment(false)
                .build();
        Frame frame = rtuOverIpv4().ip(header).build();

        assertThat(frame.toBytes()).startsWith(hex("4500 0134 be01 0000"));
        assertThat(errorOf(Frame.decodeDatagram(new InetSocketAddress(V4_A, 49152), V4_B, frame.udpPayload()))
                        .reason())
                .isEqualTo(Reason.BAD_ICRC);
    }

    @Test
    @Tag("sweep")
    void solvingCatchesEverySingleBitErrorInACmDatagram() {
        byte[] payload = rtuOverIpv4().identification(77).build().udpPayload();
        for (int bit = 20 * 8; bit < payload.length * 8; bit++) {
            byte[] damaged = payload.clone();
            damaged[bit / 8] ^= (byte) (1 << bit % 8);
            Decoded<Frame> decoded = Frame.decodeDatagram(new InetSocketAddress(V4_A, 49152), V4_B, damaged);
            assertThat(errorOf(decoded).reason()).isEqualTo(Reason.BAD_ICRC);
        }
    }

    @Test
    void solvesAtAnOffsetAndOnlyForIpv4() {
        Frame sent = rtuOverIpv4().identification(0xBE01).build();
        byte[] held =
                rtuOverIpv4().ethernet(Samples.MAC_A, Samples.MAC_B).build().toBytes();

        assertThat(Icrc.solveIdentification(held, 14, 304, sent.icrc())).hasValue(0xBE01);
        assertThatThrownBy(() -> Icrc.solveIdentification(rtuOverIpv6().build().toBytes(), 0, 324, 0))
                .hasMessage("only IPv4 has an identification, not version 6");
    }

    @Test
    void refusesARangeThatEndsInsideTheHeaders() {
        assertThatThrownBy(() -> Icrc.compute(rtuOverIpv4().build().toBytes(), 0, 39))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    private static byte[] ignoredBits(byte[] frame, int count) {
        int length = frame.length - Icrc.SIZE;
        byte[] ignored = new byte[count];
        for (int bit = 0; bit < count * 8; bit++) {
            byte[] changed = frame.clone();
            changed[bit / 8] ^= (byte) (1 << bit % 8);
            if (Icrc.compute(changed, 0, length) == Icrc.compute(frame, 0, length)) {
                ignored[bit / 8] |= (byte) (1 << bit % 8);
            }
        }
        return ignored;
    }

    private static int crc32(String text) {
        CRC32 crc = new CRC32();
        crc.update(hex(text));
        return (int) crc.getValue();
    }
}
