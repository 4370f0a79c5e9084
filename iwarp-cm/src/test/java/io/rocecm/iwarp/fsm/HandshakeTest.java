package io.rocecm.iwarp.fsm;

import static io.rocecm.iwarp.fsm.End.depths;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.TerminateCause;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandshakeTest {
    private static final Segment DATA = Segment.send(new byte[] {1});
    private static final Segment RTR_RESPONSE = Segment.message(RdmapOpcode.READ_RESPONSE, 1, 0, new byte[0]);

    private static End requesting(Consumer<End.Setup> change) {
        End end = End.initiator(change, depths(8, 4)).then(MpaStateMachine::tcpConnected);
        end.take();
        return end;
    }

    @Test
    void theDefaultRequestAsksForCrcAndStatesItsDepths() {
        assertThat(End.in(MpaState.CONNECTING)
                        .then(MpaStateMachine::tcpConnected)
                        .takeFrame())
                .isEqualTo("5002000400080004");
    }

    @Test
    void offeringAReadMakesAnOrdOfZeroOne() {
        End end = End.initiator(s -> s.offered = Set.of(Rtr.READ), depths(0, 0));
        assertThat(end.then(MpaStateMachine::tcpConnected).takeFrame()).isEqualTo("5002000480004001");
    }

    @ParameterizedTest
    @CsvSource({
        "10 02 0004 0008 0004, 5002000400040006, CRC is ours to turn on",
        "50 02 0004 0002 0009, 5002000400090002, our ORD is lowered and our IRD raised",
        "50 02 0004 0008 0080, 5002000400200006, but not above the device's",
        "50 02 0004 3fff 3fff, 500200043fff3fff, not negotiated is echoed",
        "50 02 0004 c008 c004, 5002000480048006, a Write is preferred",
        "50 02 0004 8008 4000, 5002000480014006, a Read needs an IRD",
        "50 02 0004 8008 0004, 5002000480048006, with no offer we name our own",
        "50 02 0004 4008 c004, 5002000400040006, kinds mean nothing without the mode",
        "60 01 0000,           40010000,         a plain request gets a plain reply",
        "40 02 0000,           40020000,         in revision 2 as well"
    })
    void replies(String request, String reply, String why) {
        End end = End.in(MpaState.AWAITING_REQUEST).request(request).then(m -> m.accept(depths(5, 6)));
        assertThat(end.take()).as("nothing before the queue pair is ready").isEmpty();
        assertThat(end.then(MpaStateMachine::queuePairReady).takeFrame())
                .as(why)
                .isEqualTo(reply);
    }

    @ParameterizedTest
    @CsvSource({
        "50 02 0004 0002 0003, 3, 2",
        "50 02 0004 0009 0014, 20, 4",
        "50 02 0004 3fff 3fff, 8, 4",
        "40 01 0000,           8, 4"
    })
    void theInitiatorFollowsTheReply(String reply, int ird, int ord) {
        assertThat(End.in(MpaState.REQUEST_SENT).reply(reply).depths).isEqualTo(new Depths(ird, ord));
    }

    @ParameterizedTest
    @CsvSource({
        "false, 50 02 0004 8004 4021, DEPTH_MISMATCH, MPA_IRD_TOO_SMALL",
        "true,  50 02 0004 8004 4009, DEPTH_MISMATCH, MPA_IRD_TOO_SMALL",
        "true,  50 02 0004 8003 4008, DEPTH_MISMATCH, MPA_IRD_TOO_SMALL",
        "false, 50 02 0004 8004 8008, RTR_MISMATCH,   MPA_NO_MATCHING_RTR",
        "false, 50 02 0004 0004 0008, RTR_MISMATCH,   MPA_NO_MATCHING_RTR",
        "false, 50 02 0004 8000 4008, RTR_MISMATCH,   MPA_NO_MATCHING_RTR",
        "false, 40 01 0000,           RTR_MISMATCH,   MPA_NO_MATCHING_RTR"
    })
    void aMismatchIsTerminated(boolean strict, String reply, EndReason reason, TerminateCause cause) {
        End end = requesting(s -> {
                    s.strict = strict;
                    s.offered = Set.of(Rtr.READ);
                })
                .reply(reply);
        assertThat(end.takeTerminate()).isEqualTo(cause);
        assertThat(end.ending().reason()).isEqualTo(reason);
        assertThat(end.calls).contains("FIN").doesNotContain("prepare", "RST");
    }

    @Test
    void aStrictResponderRejectsWithItsOwnDepths() {
        End end = End.responder(s -> s.strict = true).request("50 02 0004 0002 0004");
        assertThat(end.then(m -> m.accept(depths(5, 6))).takeFrame()).isEqualTo("7002000400050006");
        assertThat(end.ending())
                .hasToString("depth mismatch from 127.0.0.1:7471: its IRD is 2 and its ORD 4,"
                        + " but our ORD is 6 and our IRD 5");
    }

    /** Intel's irdma takes a rejection for a reset unless its terms would have done for an acceptance. */
    @ParameterizedTest
    @CsvSource({
        "8008 4004, 80104008, a Read and no more than its IRD",
        "8000 4000, 80104000, even if that is 0",
        "8040 c004, 80108010, a Write is preferred",
        "8008 0004, 80108008, with no offer we name a Write"
    })
    void aRejectionInPeerToPeerModeHasTermsThatCouldBeTaken(String offer, String terms, String why) {
        End end = End.in(MpaState.AWAITING_REQUEST).request("50 02 0004 " + offer);
        assertThat(end.then(m -> m.reject(PrivateData.ofHex("cafe"))).takeFrame())
                .as(why)
                .isEqualTo("70020006" + terms + "cafe");
    }

    @Test
    void theMessagesOfRfc7306ReachTheApplication() {
        Segment[] sent = {
            Segment.message(RdmapOpcode.IMMEDIATE, 0, 0, new byte[8]),
            Segment.message(RdmapOpcode.IMMEDIATE_SOLICITED, 0, 0, new byte[8]).withMsn(2),
            Segment.message(RdmapOpcode.ATOMIC_REQUEST, 0, 0, new byte[52]),
            Segment.message(RdmapOpcode.ATOMIC_RESPONSE, 0, 0, new byte[12])
        };
        assertThat(End.in(MpaState.ESTABLISHED).fpdus(sent).segments).containsExactly(sent);
        assertThat(List.of(sent))
                .map(segment -> segment.opcodeNumber() + "/" + segment.queue())
                .containsExactly("8/0", "9/0", "10/1", "11/3");
    }

    @Test
    void aRejectionCarriesPrivateDataAndIsNotRetried() {
        End server = End.in(MpaState.REQUEST_RECEIVED).then(m -> m.reject(PrivateData.ofHex("cafe")));
        assertThat(server.calls).doesNotContain("FIN");
        End client = End.in(MpaState.REQUEST_SENT).reply(server.takeFrame()).then(MpaStateMachine::finReceived);
        assertThat(client.ending().privateData()).hasToString("cafe");
        assertThat(client.ending()).hasToString("rejected: 127.0.0.1:7471 refused (its IRD is 16 and its ORD 8)");
        assertThat(client.calls).doesNotContain("connect");
    }

    @ParameterizedTest
    @CsvSource({
        "40 00 0000,    WRONG_REVISION",
        "40 03 0000,    WRONG_REVISION",
        "40 01 0201,    BAD_LENGTH",
        "50 02 0000,    BAD_LENGTH",
        "40 01 0000 00, PROTOCOL_VIOLATION"
    })
    void aBadRequestIsResetUnseen(String request, EndReason reason) {
        End end = End.in(MpaState.AWAITING_REQUEST).request(request);
        assertThat(end.ending().reason()).isEqualTo(reason);
        assertThat(end.calls).containsExactly("RST", "stop");
    }

    @Test
    void aBadReplyIsReset() {
        assertThat(End.in(MpaState.REQUEST_SENT).request("40 01 0000").ending().reason())
                .isEqualTo(EndReason.WRONG_KEY);
        assertThat(End.in(MpaState.REQUEST_SENT).reply("40 03 0000").ending().reason())
                .isEqualTo(EndReason.WRONG_REVISION);
        assertThat(requesting(s -> s.strict = true).reply("40 01 0000").ending().reason())
                .isEqualTo(EndReason.PROTOCOL_VIOLATION);
    }

    @Test
    void revision1IsTriedOnceWithTheSameData() {
        End end = End.initiator(
                s -> {}, ConnectionOptions.builder().privateData(new byte[] {7}).build());
        end.then(MpaStateMachine::tcpConnected).take();
        end.then(MpaStateMachine::resetReceived).then(MpaStateMachine::tcpConnected);
        assertThat(end.takeFrame()).isEqualTo("4001000107");
        assertThat(end.then(MpaStateMachine::finReceived).ending().reason()).isEqualTo(EndReason.CLOSED_EARLY);
        assertThat(end.calls).containsExactly("connect", "close", "connect", "close", "stop");
    }

    @Test
    void thereIsNoFallbackOnceTheReplyHasBegunOrIfItIsOff() {
        assertThat(End.in(MpaState.REQUEST_SENT)
                        .reply("")
                        .then(MpaStateMachine::finReceived)
                        .ending())
                .hasToString("127.0.0.1:7471 closed the TCP connection inside its MPA reply");
        assertThat(requesting(s -> s.fallback = false)
                        .then(MpaStateMachine::resetReceived)
                        .ending()
                        .reason())
                .isEqualTo(EndReason.PEER_RESET);
    }

    @Test
    void aBusyAddressIsRetriedTwice() {
        End end = End.in(MpaState.CONNECTING);
        Ending busy = Ending.of(EndReason.ADDRESS_UNAVAILABLE, "busy");
        end.then(m -> m.tcpFailed(busy)).then(m -> m.tcpFailed(busy));
        assertThat(end.calls).containsExactly("close", "connect", "close", "connect");
        assertThat(end.then(m -> m.tcpFailed(busy)).ending()).isEqualTo(busy);
    }

    @Test
    void fpdusRightBehindTheReplyWaitForTheQueuePair() {
        End end = End.in(MpaState.REPLY_RECEIVED).fpdus(DATA);
        assertThat(end.segments).isEmpty();
        assertThat(end.then(MpaStateMachine::queuePairReady).segments).containsExactly(DATA);
    }

    @Test
    void aResponderIsSilentUntilTheFirstFpdu() {
        End end = End.in(MpaState.AWAITING_REQUEST).request("40 01 0000").then(m -> m.accept(depths(1, 1)));
        end.then(MpaStateMachine::queuePairReady).take();
        assertThat(end.then(m -> m.send(DATA, () -> {})).take()).isEmpty();
        assertThat(end.fpdus(Rtr.READ.segment()).takeSegments()).containsExactly(DATA, RTR_RESPONSE);
        assertThat(end.segments).isEmpty();
    }

    @Test
    void anUnansweredReadIsNudgedOnceAndItsResponseStaysWithUs() {
        End end = End.in(MpaState.RTR_SENT).then(MpaStateMachine::timerExpired);
        assertThat(end.takeSegments()).containsExactly(Rtr.WRITE.segment());
        assertThat(end.fpdus(DATA, RTR_RESPONSE, RTR_RESPONSE).segments).containsExactly(DATA, RTR_RESPONSE);
        assertThat(end.timer).isNull();
    }

    @Test
    void anotherFirstFpduThanTheAgreedOneIsTerminated() {
        End end = End.in(MpaState.REPLY_SENT).fpdus(Rtr.WRITE.segment());
        assertThat(end.takeTerminate()).isEqualTo(TerminateCause.MPA_NO_MATCHING_RTR);
        assertThat(end.ending().reason()).isEqualTo(EndReason.RTR_MISMATCH);
        assertThat(end.agreed).isNull();
    }
}
