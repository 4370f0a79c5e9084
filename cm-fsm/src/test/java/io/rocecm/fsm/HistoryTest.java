package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.HistoryEntry;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.fsm.MachineRig.App;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private final MachineRig rig = new MachineRig();

    @Test
    void theCallsOfTheApplicationAndOfTheDeviceAreRecorded() {
        App app = rig.request().accept().ready();
        rig.machine.firstData(app.id, rig.now);
        rig.machine.queuePairFailed(app.id, MachineRig.ENDED, rig.now);
        app.end().receive(App::drep);

        assertThat(app.id.history())
                .map(entry -> entry.event() + " -> " + entry.state())
                .containsExactly(
                        "received REQ -> REQ_RCVD",
                        "accept -> REQ_RCVD",
                        "queue pair ready -> REQ_RCVD",
                        "sent REP -> REP_SENT",
                        "first data -> ESTABLISHED",
                        "queue pair failed -> DREQ_SENT",
                        "sent DREQ -> DREQ_SENT",
                        "end -> DREQ_SENT",
                        "received DREP -> TIMEWAIT");
    }

    @Test
    void theLastSixteenStepsAreKeptInOrder() {
        History history = new History(5000);
        List<Duration> times = new ArrayList<>();
        for (int step = 0; step < 40; step++) {
            history.add(5000 + step * 1000, History.Step.TIMER, MessageType.UNKNOWN, State.IDLE);
            times.add(Duration.ofNanos(step * 1000));

            assertThat(history.entries())
                    .map(HistoryEntry::elapsed)
                    .isEqualTo(times.subList(Math.max(0, step - 15), step + 1));
        }
    }

    @Test
    void everyStepTypeAndStateComesBackAsItWasAfterTenYears() {
        Duration late = Duration.ofDays(3650);
        for (History.Step step : History.Step.values()) {
            for (MessageType type : EnumSet.complementOf(EnumSet.of(MessageType.UNKNOWN))) {
                for (State state : State.values()) {
                    History history = new History(0);
                    history.add(late.toNanos(), step, type, State.CLOSED);
                    history.ledTo(state);
                    String event = step.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + type;
                    assertThat(history.entries()).containsExactly(new HistoryEntry(late, event, state.name()));
                }
            }
        }
    }
}
