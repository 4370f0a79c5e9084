package io.rocecm.iwarp.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.iwarp.codec.Bytes;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import io.rocecm.iwarp.codec.TerminateCause;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndingTest {
    private static final Segment DATA = Segment.send(new byte[] {1});
    private static final Ending FAILED = Ending.of(EndReason.QUEUE_PAIR_FAILED, "failed");

    private static final List<Consumer<End>> INPUTS = List.of(
            end -> end.machine.tcpConnected(),
            end -> end.machine.tcpFailed(Ending.of(EndReason.UNREACHABLE, "gone")),
            end -> end.request("50 02 0004 8008 4004"),
            end -> end.reply("50 02 0004 0004 0008"),
            end -> end.fpdus(DATA),
            end -> end.fpdus(Rtr.READ.segment()),
            end -> end.fpdus(Segment.message(RdmapOpcode.READ_RESPONSE, 1, 0, new byte[1])),
            end -> end.fpdus(Terminate.of(TerminateCause.DDP_NO_BUFFER).toSegment()),
            end -> end.machine.receive(Bytes.buffer("00")),
            end -> end.machine.finReceived(),
            end -> end.machine.finSent(),
            end -> end.machine.resetReceived(),
            end -> end.machine.timerExpired(),
            end -> end.machine.accept(End.depths(1, 1)),
            end -> end.machine.reject(PrivateData.EMPTY),
            end -> end.machine.queuePairReady(),
            end -> end.machine.queuePairDrained(),
            end -> end.machine.queuePairFailed(FAILED),
            end -> end.machine.end(End.OURS),
            end -> end.machine.abort(End.OURS),
            end -> end.machine.terminate(Terminate.of(TerminateCause.DDP_NO_BUFFER), End.OURS),
            end -> end.machine.send(DATA, () -> {}));

    /** Each cell is the ending after that input, once all further waits have run out. */
    @ParameterizedTest
    @CsvSource({
        // State,          FIN,             RST,        timer
        "CONNECTING,       ,                ,           UNREACHABLE",
        "REQUEST_SENT,     UNREACHABLE,     UNREACHABLE, NO_REPLY",
        "REPLY_RECEIVED,   CLOSED_EARLY,    PEER_RESET, TIMED_OUT",
        "PAUSING,          CLOSED_EARLY,    PEER_RESET, NO_RTR",
        "RTR_SENT,         CLOSED_EARLY,    PEER_RESET, NO_RTR",
        "AWAITING_REQUEST, CLOSED_EARLY,    PEER_RESET, NO_REQUEST",
        "REQUEST_RECEIVED, ABANDONED,       ABANDONED,  TIMED_OUT",
        "ACCEPTED,         ABANDONED,       ABANDONED,  TIMED_OUT",
        "REPLY_SENT,       ABANDONED,       ABANDONED,  NO_RTR",
        "ESTABLISHED,      CLOSE_TIMED_OUT, PEER_RESET,",
        "DRAINING,         CLOSE_TIMED_OUT, PEER_RESET, CLOSE_TIMED_OUT",
        "FIN_SENT,         CLOSE_TIMED_OUT, PEER_RESET, CLOSE_TIMED_OUT",
        "REJECT_SENT,      REFUSED,         REFUSED,    REFUSED",
        "LINGERING,        REFUSED,         REFUSED,    REFUSED"
    })
    void thePeerIsLostInEveryState(MpaState state, EndReason onFin, EndReason onReset, EndReason onSilence) {
        if (state != MpaState.CONNECTING) {
            assertThat(waitOut(End.in(state).then(MpaStateMachine::finReceived)))
                    .isEqualTo(onFin);
            assertThat(waitOut(End.in(state).then(MpaStateMachine::resetReceived)))
                    .isEqualTo(onReset);
        }
        assertThat(waitOut(End.in(state))).isEqualTo(onSilence);
    }

    private static EndReason waitOut(End end) {
        for (int i = 0; i < 4 && end.timer != null; i++) {
            end.machine.timerExpired();
        }
        assertThat(end.timer).isNull();
        return end.endings.isEmpty() ? null : end.ending().reason();
    }

    @Property(seed = "5040", tries = 3000)
    void anyInputsEndAConnectionExactlyOnceAndOnlyEstablishedHasNoTimer(@ForAll MpaState start, @ForAll Random random) {
        End end = End.in(start == MpaState.IDLE ? MpaState.CONNECTING : start);
        for (int i = 0; i < 6; i++) {
            boolean mute = end.calls.contains("FIN") || end.machine.state() == MpaState.CLOSED;
            end.take();
            INPUTS.get(random.nextInt(INPUTS.size())).accept(end);
            MpaState state = end.machine.state();
            assertThat(end.timer == null).isEqualTo(state == MpaState.ESTABLISHED || state == MpaState.CLOSED);
            assertThat(mute && end.take().length > 0).as("bytes behind our FIN").isFalse();
        }
        end.then(m -> m.end(End.OURS)).then(MpaStateMachine::stopWaiting);
        assertThat(end.endings).hasSize(1);
    }

    @Test
    void aGracefulCloseDrainsThenSendsFinThenStops() {
        End end = End.in(MpaState.ESTABLISHED).then(m -> m.end(End.OURS));
        assertThat(end.calls).containsExactly("drain");
        end.then(MpaStateMachine::queuePairDrained)
                .then(MpaStateMachine::finSent)
                .fpdus(DATA);
        assertThat(end.endings).isEmpty();
        assertThat(end.then(MpaStateMachine::finReceived).ending()).isEqualTo(End.OURS);
        assertThat(end.calls).containsExactly("drain", "FIN", "close", "stop");
        assertThat(end.segments).containsExactly(DATA);
    }

    @ParameterizedTest
    @CsvSource({"ESTABLISHED, PEER_DISCONNECTED", "DRAINING, DISCONNECTED", "FIN_SENT, DISCONNECTED"})
    void whoeverBeganToCloseIsNamedAlsoIfFinsCross(MpaState state, EndReason reason) {
        End end = End.in(state).then(MpaStateMachine::finReceived).then(MpaStateMachine::queuePairDrained);
        assertThat(end.then(MpaStateMachine::finSent).ending().reason()).isEqualTo(reason);
        assertThat(end.calls).doesNotContain("RST");
    }

    @Test
    void aFinInsideAnFpduIsNoCleanClose() {
        End end = End.in(MpaState.ESTABLISHED).then(m -> m.receive(Bytes.buffer("00")));
        assertThat(end.then(MpaStateMachine::finReceived).ending().reason()).isEqualTo(EndReason.CLOSED_EARLY);
    }

    @ParameterizedTest
    @CsvSource({
        "00124143 00000000 00000000 00000001 00000000 00000000, BAD_CRC,    MPA_BAD_CRC",
        "ffff,                                                  BAD_LENGTH, RDMAP_STREAM_FAILED"
    })
    void aBadFpduIsTerminatedAndNothingBehindItIsDelivered(String hex, EndReason reason, TerminateCause cause) {
        End end = End.in(MpaState.ESTABLISHED)
                .then(m -> m.receive(Bytes.buffer(hex)))
                .fpdus(DATA);
        assertThat(end.takeTerminate()).isEqualTo(cause);
        assertThat(end.calls).containsExactly("stop", "FIN");
        assertThat(end.ending().reason()).isEqualTo(reason);
        assertThat(end.segments).isEmpty();
    }

    @Test
    void missingMarkersAreTerminated() {
        End end = End.initiator(s -> s.markers = true, End.depths(1, 1)).then(MpaStateMachine::tcpConnected);
        end.reply("50 02 0004 0001 0001").then(MpaStateMachine::queuePairReady).take();
        assertThat(end.fpdus(DATA).takeTerminate()).isEqualTo(TerminateCause.MPA_BAD_MARKER);
        assertThat(end.ending().reason()).isEqualTo(EndReason.BAD_MARKER);
    }

    @Test
    void aSegmentOutOfOrderIsTerminatedWithItsHeader() {
        End end = End.in(MpaState.ESTABLISHED).fpdus(DATA, DATA);
        assertThat(end.takeSegments())
                .containsExactly(
                        Terminate.of(TerminateCause.DDP_MSN_OUT_OF_RANGE, DATA).toSegment());
        assertThat(end.ending().reason()).isEqualTo(EndReason.PROTOCOL_VIOLATION);
    }

    @Test
    void aTerminateIsNamedAndNotAnswered() {
        End end = End.in(MpaState.ESTABLISHED)
                .fpdus(Terminate.of(TerminateCause.DDP_NO_BUFFER).toSegment(), DATA);
        assertThat(end.ending()).hasToString("127.0.0.1:7471 sent a Terminate: DDP untagged: no receive buffer");
        assertThat(end.take()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "REPLY_RECEIVED, QUEUE_PAIR_FAILED, MPA_LOCAL_CATASTROPHIC",
        "ESTABLISHED,    QUEUE_PAIR_FAILED, RDMAP_LOCAL_CATASTROPHIC",
        "ESTABLISHED,    ACCESS_VIOLATION,  RDMAP_PROTECTION_UNSPECIFIED",
        "DRAINING,       QUEUE_PAIR_FAILED, RDMAP_LOCAL_CATASTROPHIC"
    })
    void aDevicesErrorBecomesATerminate(MpaState state, EndReason reason, TerminateCause cause) {
        End end = End.in(state).then(m -> m.queuePairFailed(Ending.of(reason, "failed")));
        assertThat(end.takeTerminate()).isEqualTo(cause);
        assertThat(end.ending().reason()).isEqualTo(reason);
    }
}
