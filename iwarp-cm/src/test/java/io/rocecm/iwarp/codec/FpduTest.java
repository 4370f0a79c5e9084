package io.rocecm.iwarp.codec;

import static io.rocecm.iwarp.codec.Bytes.buffer;
import static io.rocecm.iwarp.codec.Bytes.bytes;
import static io.rocecm.iwarp.codec.Bytes.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rocecm.iwarp.codec.Parsed.Fault;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class FpduTest {
    private static final Framing CRC = new Framing(true, false);
    private static final Framing MARKED = new Framing(true, true);
    private static final Segment SEND_24 = Segment.send(new byte[24]);

    private static void assertBothWays(Framing framing, long offset, Segment segment, String hex) {
        assertThat(new FpduWriter(framing, offset).write(segment)).isEqualTo(bytes(hex));
        assertThat(value(new FpduReader(framing, offset).read(buffer(hex)))).isEqualTo(segment);
    }

    @Test
    void figure5OfRfc5044() {
        assertBothWays(
                MARKED,
                0,
                SEND_24,
                "00000000 002a4143 00000000 00000000 00000001 00000000" + "00".repeat(24) + "52239983");
    }

    @Test
    void figure6OfRfc5044() {
        assertBothWays(
                MARKED,
                0x1EC,
                SEND_24.withMsn(2),
                "002a4143 00000000 00000000 00000002 00000000 00000014" + "00".repeat(24) + "84925898");
    }

    @Test
    void readyToReceiveMessagesAndTerminate() {
        String stagAndOffset = "00000001 0000000000000000";
        assertBothWays(CRC, 0, Rtr.SEND.segment(), "00124143 00000000 00000000 00000001 00000000 587be8c4");
        assertBothWays(CRC, 0, Rtr.WRITE.segment(), "000ec140" + stagAndOffset + "ebd34c5f");
        assertBothWays(
                CRC,
                0,
                Rtr.READ.segment(),
                "002e4141 00000000 00000001 00000001 00000000" + stagAndOffset + "00000000" + stagAndOffset
                        + "27dbd7e7");
        assertBothWays(
                CRC,
                0,
                ReadRequest.of(Rtr.READ.segment()).orElseThrow().response(new byte[0]),
                "000ec142" + stagAndOffset + "21a3e83e");
        assertBothWays(
                CRC,
                0,
                Terminate.of(TerminateCause.MPA_NO_MATCHING_RTR).toSegment(),
                "00164147 00000000 00000002 00000001 00000000 20070000 1bd2babe");
    }

    @Test
    void withoutCrcTheFieldIsZeroAndUnchecked() {
        Framing plain = new Framing(false, false);
        String padded = "00134143 00000000 00000000 00000001 00000000 07000000";
        assertBothWays(plain, 0, Segment.send(new byte[] {7}), padded + "00000000");
        assertThat(new FpduReader(plain).read(buffer(padded + "12345678"))).isInstanceOf(Parsed.Complete.class);
    }

    @Test
    void aMarkerBeforeTheCrcBelongsToThisFpduAndOneBehindItToTheNext() {
        Framing markers = new Framing(false, true);
        String write = "000ec140 00000001 0000000000000000";
        assertBothWays(markers, 512 - 16, Rtr.WRITE.segment(), write + "00000010 00000000");
        assertBothWays(markers, 512 - 20, Rtr.WRITE.segment(), write + "00000000");
    }

    @Test
    void laterMarkersMeasureFromTheLengthField() {
        ByteBuffer wire = ByteBuffer.wrap(new FpduWriter(MARKED).write(Segment.send(new byte[1100])));
        assertThat(List.of(wire.getInt(0), wire.getInt(512), wire.getInt(1024))).containsExactly(0, 508, 1020);
    }

    @Test
    void aBadCrcIsNamedAndTheNextFpduCanStillBeRead() {
        byte[] stream = Bytes.stream(CRC, List.of(Rtr.SEND.segment(), SEND_24));
        stream[23] ^= 1;
        ByteBuffer input = ByteBuffer.wrap(stream);
        FpduReader reader = new FpduReader(CRC);
        assertThat(reader.read(input))
                .isEqualTo(new Parsed.Malformed<>(
                        Fault.BAD_CRC, "the FPDU at offset 0 ends in CRC bytes 587be8c5, not 587be8c4"));
        assertThat(reader.isLost()).isFalse();
        assertThat(value(reader.read(input))).isEqualTo(SEND_24);
    }

    @Test
    void aBadMarkerIsNamed() {
        Framing markers = new Framing(false, true);
        byte[] stream = Bytes.stream(markers, List.of(Segment.send(new byte[600])));
        stream[515] -= 4;
        assertThat(new FpduReader(markers).read(ByteBuffer.wrap(stream)))
                .isEqualTo(new Parsed.Malformed<>(Fault.BAD_MARKER, "the marker at offset 512 holds 504, not 508"));
    }

    @Test
    void aStreamWithoutItsMarkersFailsAtOnce() {
        FpduReader reader = new FpduReader(MARKED);
        assertThat(reader.read(buffer("00124143 0000")))
                .isEqualTo(new Parsed.Malformed<>(
                        Fault.BAD_MARKER, "a marker is due at offset 0, but the bytes there are 00124143"));
        assertThat(reader.isLost()).isTrue();
    }

    @Test
    void lengthsAreBounded() {
        assertThat(new FpduReader(CRC).read(buffer("ffff")))
                .isEqualTo(new Parsed.Malformed<>(
                        Fault.BAD_LENGTH, "the FPDU at offset 0 claims 65535 bytes, but the limit is 64768"));
        assertThat(new FpduReader(new Framing(false, false)).read(buffer("00024143 00000000")))
                .isEqualTo(
                        new Parsed.Malformed<>(Fault.BAD_LENGTH, "a ULPDU of 2 bytes is too short for its DDP header"));
        Segment longest = Segment.send(new byte[Framing.MAX_ULPDU - 18]);
        assertThat(value(new FpduReader(MARKED).read(ByteBuffer.wrap(new FpduWriter(MARKED).write(longest)))))
                .isEqualTo(longest);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new FpduWriter(CRC).write(Segment.send(new byte[Framing.MAX_ULPDU - 17])));
    }

    @Property(seed = "5044", tries = 300)
    void anyCutsGiveTheSameSegments(
            @ForAll boolean crc,
            @ForAll boolean markers,
            @ForAll @Size(max = 20) List<@IntRange(max = 1600) Integer> sizes,
            @ForAll @IntRange(min = 1, max = 700) int longestPiece,
            @ForAll Random random) {
        List<Segment> sent = new ArrayList<>();
        for (int size : sizes) {
            byte[] payload = new byte[size];
            random.nextBytes(payload);
            sent.add(random.nextBoolean() ? Segment.send(payload) : Segment.write(size, -size, payload));
        }
        Framing framing = new Framing(crc, markers);
        byte[] stream = Bytes.stream(framing, sent);
        FpduReader reader = new FpduReader(framing);
        List<Segment> received = new ArrayList<>();
        for (int at = 0; at < stream.length; ) {
            ByteBuffer piece =
                    ByteBuffer.wrap(stream, at, Math.min(1 + random.nextInt(longestPiece), stream.length - at));
            at += piece.remaining();
            while (piece.hasRemaining()) {
                Parsed<Segment> parsed = reader.read(piece);
                if (!(parsed instanceof Parsed.Incomplete)) {
                    received.add(value(parsed));
                }
            }
        }
        assertThat(received).isEqualTo(sent);
        assertThat(reader.offset()).isEqualTo(stream.length);
        assertThat(reader.pending()).isZero();
    }
}
