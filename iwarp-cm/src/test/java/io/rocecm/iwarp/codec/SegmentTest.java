package io.rocecm.iwarp.codec;

import static io.rocecm.iwarp.codec.Bytes.bytes;
import static io.rocecm.iwarp.codec.Bytes.segment;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SegmentTest {
    private static final String SEND_HEADER = "4143 00000000 00000000 00000001 00000000";

    private static Terminate terminate(String body) {
        return Terminate.of(segment("4147 00000000 00000002 00000001 00000000" + body))
                .orElseThrow();
    }

    @Test
    void aReadRequestThatLinuxSent() {
        assertThat(segment("4141 00000000 00000001 00000002 00000000"
                        + "cc7ef600 0000559e878eb550 00000040 e530f200 0000560a3d1df370"))
                .hasToString("Read Request tagged=false last=true ddpVersion=1 rdmapVersion=1 opcode=1"
                        + " invalidateStag=0x0 queue=1 msn=2 messageOffset=0 payloadSize=28 sinkStag=0xcc7ef600"
                        + " sinkOffset=0x559e878eb550 readSize=64 sourceStag=0xe530f200 sourceOffset=0x560a3d1df370");
    }

    @Test
    void splittingAdvancesTheOffsetAndMarksTheLast() {
        assertThat(Segment.write(9, 0x100, bytes("010203")).split(16))
                .containsExactly(
                        segment("8140 00000009 0000000000000100 0102"), segment("c140 00000009 0000000000000102 03"));
        List<Segment> sends = Segment.send(bytes("010203")).split(20);
        assertThat(sends)
                .containsExactly(
                        segment("0143 00000000 00000000 00000001 00000000 0102"),
                        segment("4143 00000000 00000000 00000001 00000002 03"));
        SegmentOrder order = new SegmentOrder();
        assertThat(sends).allSatisfy(part -> assertThat(order.check(part)).isEmpty());
        assertThat(order.numbered(Rtr.SEND.segment()).msn()).isEqualTo(2);
        assertThat(order.numbered(Rtr.READ.segment()).msn()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "4243 00000000 00000000 00000001 00000000, DDP_UNTAGGED_BAD_VERSION",
        "c040 00000001 0000000000000000,           DDP_TAGGED_BAD_VERSION",
        "4103 00000000 00000000 00000001 00000000, RDMAP_BAD_VERSION",
        "414c 00000000 00000000 00000001 00000000, RDMAP_UNEXPECTED_OPCODE",
        "414b 00000000 00000001 00000001 00000000, DDP_INVALID_QUEUE",
        "c143 00000001 0000000000000000,           RDMAP_UNEXPECTED_OPCODE",
        "c140 00000001 ffffffffffffffff 0102,      DDP_OFFSET_WRAPS",
        "4143 00000000 ffffffff 00000001 00000000, DDP_INVALID_QUEUE",
        "4143 00000000 00000000 00000000 00000000, DDP_MSN_OUT_OF_RANGE",
        "4143 00000000 00000000 00000001 00000004, DDP_INVALID_MESSAGE_OFFSET",
        "4141 00000000 00000001 00000001 00000000, RDMAP_OPERATION_UNSPECIFIED"
    })
    void eachFaultHasItsCause(String hex, TerminateCause cause) {
        assertThat(new SegmentOrder().check(segment(hex))).contains(cause);
    }

    @ParameterizedTest
    @EnumSource
    void everyCauseSurvivesARoundTrip(TerminateCause cause) {
        for (Terminate sent : List.of(Terminate.of(cause), Terminate.of(cause, Rtr.READ.segment()))) {
            assertThat(Terminate.of(sent.toSegment()).flatMap(Terminate::cause)).contains(cause);
        }
    }

    @Test
    void aTerminateCarriesTheHeadersAtFault() {
        assertThat(Terminate.of(TerminateCause.DDP_NO_BUFFER, Segment.send(new byte[5])))
                .isEqualTo(terminate("1202c000 0017" + SEND_HEADER));
        Terminate longest = Terminate.of(TerminateCause.RDMAP_INVALID_STAG, Rtr.READ.segment());
        assertThat(longest.toSegment().payload()).hasSize(52).startsWith(bytes("0100e000 002e"));
        assertThat(longest.faultySegment()).contains(Rtr.READ.segment());
        assertThat(Terminate.of(TerminateCause.MPA_BAD_CRC, Rtr.READ.segment())).isEqualTo(terminate("20020000"));
    }

    @Test
    void otherStacksFormsAreUnderstood() {
        Terminate siw = terminate("21020300 0005" + SEND_HEADER);
        assertThat(siw.isMirrored()).isTrue();
        assertThat(siw.cause()).contains(TerminateCause.DDP_NO_BUFFER);
        assertThat(siw.segmentLength()).hasValue(5);
        assertThat(siw.faultySegment()).contains(segment(SEND_HEADER));
        assertThat(terminate("02020000").cause()).contains(TerminateCause.MPA_BAD_CRC);
        assertThat(terminate("23070000").cause()).contains(TerminateCause.MPA_NO_MATCHING_RTR);
        assertThat(terminate("7942e000")).hasToString("layer 7, type 9, code 0x42");
    }
}
