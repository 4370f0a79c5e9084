package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.fsm.MachineRig.App;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Who gets the queue pairs that come back to a device that has none free, and how long they are waited for. */
class FullDeviceTest {
    private static final long SECOND = 1_000_000_000;

    private final MachineRig rig = new MachineRig();

    /** Leaves so many queue pairs released, which the device has yet to free, and no others. */
    private static void fillDevice(MachineRig rig, int returning) {
        for (int i = 0; i < returning; i++) {
            rig.quietly(rig.connect().receive(app -> app.rej(RejectReason.CONSUMER_REJECT)));
        }
        rig.freeQpns.clear();
    }

    private List<App> acceptRequests(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(number -> rig.request(MachineRig.anotherReq(number)).accept())
                .toList();
    }

    private static void free(MachineRig rig, int qpn) {
        rig.freeQpns.add(qpn);
        rig.machine.queuePairFreed(rig.now);
    }

    @Test
    void requestsWaitUntilTheLastReleasedQueuePairIsFree() {
        fillDevice(rig, 2);
        acceptRequests(3);

        free(rig, 8);
        assertThat(rig.trace).containsExactly("prepare 8");
        free(rig, 9);
        assertThat(rig.trace).containsExactly("prepare 8", "prepare 9", "REJ 1");
    }

    @Test
    void requestsWaitUntilTheLastQueuePairHasLeftTimewait() {
        rig.establishedServer().receive(App::dreq);
        rig.now += 1000;
        rig.quietly(rig.establishedClient().receive(App::dreq));
        rig.freeQpns.clear();
        acceptRequests(3);

        rig.freeAQueuePair();
        assertThat(rig.trace).containsExactly("prepare 2");
        rig.freeAQueuePair();
        assertThat(rig.trace).containsExactly("prepare 2", "prepare 3", "REJ 1");
    }

    @Test
    void serversAndClientsTakeTurnsAtQueuePairsThatAreFreedTogether() {
        fillDevice(rig, 4);
        acceptRequests(2);
        rig.connect();
        rig.connect();
        rig.freeQpns.addAll(List.of(8, 9, 10, 11));

        for (String served : List.of("prepare 8", "REQ", "prepare 10", "REQ")) {
            rig.trace.clear();
            rig.machine.queuePairFreed(rig.now);
            assertThat(rig.trace).containsExactly(served);
        }
    }

    @Test
    void aRequestThatIsAcceptedLateWaitsOnlyForWhatIsLeftOfTheTimeToDecide() {
        fillDevice(rig, 1);
        App app = rig.request();
        rig.fireTimer();
        rig.now += 55 * SECOND;

        app.accept();

        assertThat(rig.fireTimer()).isEqualTo(5 * SECOND);
        assertThat(rig.sent()).containsExactly("MRA", "REJ 1");
    }

    @Test
    void gettingAQueuePairNeverShortensTheTimeThatARequestHasLeft() {
        Settings usual = MachineRig.SETTINGS;
        MachineRig patient = new MachineRig(
                new Settings(
                        Duration.ofSeconds(50),
                        usual.maxTimewait(),
                        usual.maxMraWait(),
                        Duration.ofSeconds(60),
                        usual.maxInFlight(),
                        usual.maxHalfOpenPerAddress(),
                        usual.maxReads(),
                        usual.maxUnansweredPerAddress(),
                        usual.keepAlive(),
                        usual.allowed(),
                        usual.maxPerPeer(),
                        usual.hashSecret()),
                new Random(1));
        fillDevice(patient, 1);
        App app = patient.request().accept();
        patient.fireTimer();
        patient.now += 5 * SECOND;

        free(patient, 8);

        assertThat(patient.fireTimer()).isEqualTo(45 * SECOND);
        assertThat(app.ending.reason()).isEqualTo(EndReason.TIMED_OUT);
    }
}
