package io.rocecm.testkit.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.EndReason;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Rep;
import io.rocecm.fsm.State;
import java.util.EnumSet;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ExplorerTest {
    @Test
    void noInterleavingWithOneFaultBreaksAnInvariant() {
        Explorer.Coverage coverage = Explorer.explore(1, 1, UnaryOperator.identity());

        // A client waits in IDLE only for a queue pair, and DREQ_RCVD is left within the step that enters it.
        assertThat(coverage.states()).isEqualTo(EnumSet.complementOf(EnumSet.of(State.IDLE, State.DREQ_RCVD)));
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
