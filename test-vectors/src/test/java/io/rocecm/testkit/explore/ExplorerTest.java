package io.rocecm.testkit.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.EndReason;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Rep;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ExplorerTest {
    @Test
    void noInterleavingWithOneFaultBreaksAnInvariant() {
        Explorer.Coverage coverage = Explorer.explore(1, 1, UnaryOperator.identity());

        // The state table's test gives each role these states only. A client is IDLE only behind other connections.
        assertThat(coverage.states().get(ScriptedMachine.Role.CLIENT))
                .hasToString(
                        "[REQ_SENT, MRA_REQ_RCVD, REP_RCVD, MRA_REP_SENT, ESTABLISHED, DREQ_SENT, TIMEWAIT, CLOSED]");
        assertThat(coverage.states().get(ScriptedMachine.Role.SERVER))
                .hasToString(
                        "[REQ_RCVD, MRA_REQ_SENT, REP_SENT, MRA_REP_RCVD, ESTABLISHED, DREQ_SENT, TIMEWAIT, CLOSED]");
        assertThat(coverage.endings())
                .contains(EndReason.UNREACHABLE, EndReason.ABANDONED, EndReason.QUEUE_PAIR_FAILED);
    }

    @Test
    void catchesEndsThatDisagree() {
        UnaryOperator<Mad> wrongQpn = mad -> mad.message() instanceof Rep rep
                ? Mad.of(mad.header(), rep.toBuilder().localQpn(99).build())
                : mad;

        assertThatThrownBy(() -> Explorer.explore(0, 1, wrongQpn))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("the ends disagree", "CLIENT: RECEIVE REP");
    }

    @Test
    void catchesAConnectionThatOnlyOneSideLeaves() {
        UnaryOperator<Mad> wrongQpn = mad -> mad.message() instanceof Dreq dreq
                ? Mad.of(mad.header(), dreq.toBuilder().remoteQpn(99).build())
                : mad;

        assertThatThrownBy(() -> Explorer.explore(0, 1, wrongQpn))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("only one side is connected");
    }
}
