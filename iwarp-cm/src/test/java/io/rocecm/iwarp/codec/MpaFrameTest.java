package io.rocecm.iwarp.codec;

import static io.rocecm.iwarp.codec.Bytes.REPLY_KEY;
import static io.rocecm.iwarp.codec.Bytes.REQUEST_KEY;
import static io.rocecm.iwarp.codec.Bytes.buffer;
import static io.rocecm.iwarp.codec.Bytes.bytes;
import static io.rocecm.iwarp.codec.Bytes.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.PrivateData;
import io.rocecm.iwarp.codec.MpaFrame.Kind;
import io.rocecm.iwarp.codec.Negotiation.Rule;
import io.rocecm.iwarp.codec.Negotiation.Violation;
import io.rocecm.iwarp.codec.Parsed.Fault;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpaFrameTest {
    private static Parsed<MpaFrame> readRequest(String hex) {
        return new MpaFrameReader(Kind.REQUEST).read(buffer(hex));
    }

    @Test
    void anEnhancedRequest() {
        MpaFrame request = MpaFrame.request(
                false, true, Optional.of(new EnhancedSetup(true, Set.of(Rtr.READ), 16, 8)), PrivateData.EMPTY);
        assertThat(request.toBytes()).isEqualTo(bytes(REQUEST_KEY + "50 02 0004 8010 4008"));
        assertThat(Bytes.request("50 02 0004 8010 4008")).isEqualTo(request);
        assertThat(Bytes.request("10 02 0004 c000 0000")
                        .enhanced()
                        .orElseThrow()
                        .rtr())
                .containsExactly(Rtr.SEND);
        assertThat(Bytes.request("10 02 0004 8000 8000")
                        .enhanced()
                        .orElseThrow()
                        .rtr())
                .containsExactly(Rtr.WRITE);
    }

    @Test
    void aRejectionThatLinuxSent() {
        assertThat(Bytes.reply("30 02 0006 0004 0008 cafe"))
                .hasToString("MPA reply markers=false crc=false rejected=true enhanced=true reserved=0x0 revision=2"
                        + " peerToPeer=false rtr=none ird=4 ord=8 privateData=cafe");
    }

    @Test
    void inRevision1TheEnhancedFlagIsReserved() {
        MpaFrame request = Bytes.request("90 01 0002 cafe");
        assertThat(request.markers()).isTrue();
        assertThat(request.enhanced()).isEmpty();
        assertThat(request.privateData()).hasToString("cafe");
    }

    @Test
    void aWrongKeyShowsAtItsFirstWrongByte() {
        assertThat(readRequest("47"))
                .isEqualTo(new Parsed.Malformed<>(
                        Fault.WRONG_KEY, "the stream opens with 47, not with 'MPA ID Req Frame'"));
        assertThat(readRequest(REPLY_KEY))
                .isEqualTo(new Parsed.Malformed<>(
                        Fault.WRONG_KEY, "the stream opens with 'MPA ID Rep Frame', not with 'MPA ID Req Frame'"));
    }

    @Test
    void aBadLengthShowsWithTheHeader() {
        assertThat(readRequest(REQUEST_KEY + "40 01 0201"))
                .isEqualTo(new Parsed.Malformed<>(
                        Fault.BAD_LENGTH, "the private data length is 513, but must be 0 to 512"));
        assertThat(readRequest(REQUEST_KEY + "50 02 0003"))
                .isEqualTo(
                        new Parsed.Malformed<>(Fault.BAD_LENGTH, "the private data length is 3, but must be 4 to 512"));
    }

    @Property(seed = "6581", tries = 300)
    void anyFrameSurvivesAnyCutsAndARoundTrip(
            @ForAll Kind kind,
            @ForAll byte flags,
            @ForAll @IntRange(max = 3) int revision,
            @ForAll @Size(min = 4, max = 512) byte[] data,
            @ForAll @IntRange(min = 1, max = 40) int pieceSize) {
        byte[] wire = ByteBuffer.allocate(20 + data.length)
                .put(bytes(kind == Kind.REQUEST ? REQUEST_KEY : REPLY_KEY))
                .put(flags)
                .put((byte) revision)
                .putShort((short) data.length)
                .put(data)
                .array();
        MpaFrameReader reader = new MpaFrameReader(kind);
        int at = 0;
        for (; at + pieceSize < wire.length; at += pieceSize) {
            assertThat(reader.read(ByteBuffer.wrap(wire, at, pieceSize))).isInstanceOf(Parsed.Incomplete.class);
        }
        ByteBuffer restAndMore = ByteBuffer.allocate(wire.length - at + 3).put(0, wire, at, wire.length - at);
        assertThat(value(reader.read(restAndMore)).toBytes()).isEqualTo(wire);
        assertThat(restAndMore.remaining()).isEqualTo(3);
    }

    @Test
    void eitherEndTurnsCrcOnAndEachAsksForItsOwnMarkers() {
        Negotiation agreed = new Negotiation(Bytes.request("80 01 0000"), Bytes.reply("40 01 0000"));
        assertThat(agreed.fromInitiator()).isEqualTo(new Framing(true, false));
        assertThat(agreed.fromResponder()).isEqualTo(new Framing(true, true));
        assertThat(agreed.violations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "40 01 0000,           40 02 0000,           REVISION",
        "40 01 0000,           40 00 0000,           REVISION",
        "50 02 0004 0001 0001, 40 01 0000,           SAME_FORM",
        "50 02 0004 8001 4001, 50 02 0004 0001 0001, PEER_TO_PEER_ECHOED",
        "50 02 0004 c001 0001, 50 02 0004 8001 8001, COMMON_RTR",
        "50 02 0004 8001 4001, 50 02 0004 8000 4001, IRD_FOR_READ_RTR",
        "50 02 0004 0001 0001, 50 02 0004 0001 0002, ORD_WITHIN_IRD",
        "50 02 0004 0001 0001, 50 02 0004 3fff 3fff,",
        "50 02 0004 8001 4001, 70 02 0004 0000 0009,"
    })
    void eachBrokenRuleIsNamed(String request, String reply, Rule broken) {
        assertThat(new Negotiation(Bytes.request(request), Bytes.reply(reply)).violations())
                .extracting(Violation::rule)
                .containsExactlyElementsOf(Optional.ofNullable(broken).stream().toList());
    }

    @Test
    void theFirstFpduMustBeTheAgreedOne() {
        Negotiation read = new Negotiation(Bytes.request("50 02 0004 8001 c001"), Bytes.reply("50 02 0004 8001 4001"));
        assertThat(read.checkFirst(Rtr.READ.segment())).isEmpty();
        assertThat(read.checkFirst(Rtr.WRITE.segment()).map(Violation::text))
                .contains("the agreed ready-to-receive message is read, but the first FPDU is a write");
        assertThat(read.checkFirst(new ReadRequest(1, 0, 1, 1, 0).toSegment())).isPresent();
    }
}
