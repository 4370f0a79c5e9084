package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.fsm.MachineRig.App;
import org.junit.jupiter.api.Test;

/** A step's events come with that step, since no other may follow for a long time. */
class PromptEventsTest {
    private final MachineRig rig = new MachineRig();

    @Test
    void firstDataTellsTheOwnerThatTheConnectionIsUp() {
        App app = rig.request().accept().ready();

        rig.machine.firstData(app.id, rig.now);

        assertThat(app.established).isEqualTo(app.prepared);
    }

    @Test
    void givingUpOnADrepTellsTheOwnerThatTheConnectionIsOver() {
        App app = rig.establishedServer();
        rig.machine.endAll(MachineRig.ENDED, rig.now);

        rig.machine.stopWaitingForPeers(rig.now);

        assertThat(app.ending.text()).isEqualTo("ended by the test; the peer did not confirm");
    }
}
