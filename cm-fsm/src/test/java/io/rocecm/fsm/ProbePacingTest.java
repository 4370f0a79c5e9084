package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.internal.AllowList;
import io.rocecm.fsm.MachineRig.App;
import java.time.Duration;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Probes share a peer's window, of 3 messages in the rig, with REQs and DREQs. */
class ProbePacingTest {
    private static final Duration SHORTER_THAN_A_TURN = Duration.ofMillis(10);

    private static MachineRig probingAfter(Duration silence) {
        return new MachineRig(MachineRig.with(silence, AllowList.EVERYONE, Integer.MAX_VALUE), new Random(1));
    }

    private static void establishServers(MachineRig rig, int count) {
        for (int number = 0; number < count; number++) {
            App app = rig.request(MachineRig.anotherReq(number)).accept().ready();
            rig.machine.firstData(app.id, rig.now);
            rig.quietly(app);
        }
    }

    private static void fillTheWindow(MachineRig rig) {
        Stream.generate(rig::connect).limit(3).forEach(rig::quietly);
    }

    @Test
    void probesBeyondTheWindowWaitTheirTurn() {
        MachineRig rig = probingAfter(Duration.ofSeconds(60));
        establishServers(rig, 5);

        rig.fireTimer();
        assertThat(rig.sent()).containsExactly("REP", "REP", "REP");

        assertThat(rig.fireTimer()).isEqualTo(Pacer.HOLD_NANOS);
        assertThat(rig.sent()).containsExactly("REP", "REP");
    }

    @Test
    void aHastyProbeTakesThePlaceOfOneThatIsOnItsWay() {
        MachineRig rig = probingAfter(Duration.ofSeconds(60));
        establishServers(rig, 3);
        rig.fireTimer();
        rig.freeQpns.clear();

        rig.quietly(rig.request(MachineRig.anotherReq(3))).accept();

        assertThat(rig.sent()).containsExactly("REP", "REP", "REP");
    }

    @Test
    void aQuestionThatWaitsItsTurnIsNotQueuedAgain() {
        MachineRig rig = probingAfter(SHORTER_THAN_A_TURN);
        App app = rig.connect().receive(App::rep);
        fillTheWindow(rig);
        app.ready();

        assertThat(rig.fireTimer()).isEqualTo(Pacer.HOLD_NANOS);
        assertThat(rig.sent()).containsExactly("RTU", "CLASS_PORT_INFO");
    }

    @Test
    void noProbeFallsDueWhileADreqWaitsItsTurn() {
        MachineRig rig = probingAfter(SHORTER_THAN_A_TURN);
        App app = rig.establishedServer();
        fillTheWindow(rig);
        app.end();

        assertThat(rig.fireTimer()).isEqualTo(Pacer.HOLD_NANOS);
        assertThat(rig.sent()).containsExactly("DREQ");
    }
}
