package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.api.internal.AllowList;
import io.rocecm.fsm.MachineRig.App;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets a connection, and who has to wait for one. */
class PeerLimitsTest {
    private static MachineRig rig(AllowList allowed, int maxPerPeer) {
        return new MachineRig(MachineRig.with(Duration.ZERO, allowed, maxPerPeer), new Random(1));
    }

    @Test
    void anAddressThatIsNotAllowedIsRejectedWithoutAsking() {
        MachineRig rig = rig(AllowList.EVERYONE.with(MachineRig.STRANGER, 32), 9);

        rig.receive(MachineRig.req().build());
        rig.receive(MachineRig.frame(
                        MachineRig.req(MachineRig.STRANGER, MachineRig.US).build())
                .addresses(MachineRig.STRANGER, MachineRig.US));

        assertThat(rig.sent()).containsExactly("REJ 28");
        assertThat(rig.refusals).singleElement().asString().contains("not among those that are allowed");
        assertThat(rig.requests)
                .singleElement()
                .satisfies(app -> assertThat(app.id.peerHost()).isEqualTo(MachineRig.STRANGER));
    }

    @Test
    void anAddressHoldsNoMoreThanItsLimitAndOthersAreNotAffected() {
        MachineRig rig = rig(AllowList.EVERYONE, 2);
        App first = rig.establishedServer();
        rig.request(MachineRig.anotherReq(1));

        rig.receive(MachineRig.anotherReq(2).build());
        rig.receive(MachineRig.frame(
                        MachineRig.req(MachineRig.STRANGER, MachineRig.US).build())
                .addresses(MachineRig.STRANGER, MachineRig.US));

        assertThat(rig.sent()).containsExactly("REJ 3");
        assertThat(rig.requests).hasSize(3);
        first.receive(App::dreq);
        assertThat(rig.request(MachineRig.anotherReq(3)).state()).isEqualTo(State.REQ_RCVD);
    }

    @Test
    void aRequestWaitsForAQueuePairInTimewaitAndTheNextIsRejectedWhenNoneIsLeft() {
        MachineRig rig = new MachineRig();
        rig.quietly(rig.establishedServer().receive(App::dreq));
        rig.freeQpns.clear();
        App served = rig.request(MachineRig.anotherReq(1)).accept();
        App refused = rig.request(MachineRig.anotherReq(2)).accept();
        assertThat(rig.sent()).isEmpty();

        rig.freeAQueuePair();

        assertThat(served.prepared.localQpn()).isEqualTo(2);
        assertThat(refused.ending.reason()).isEqualTo(EndReason.NO_QUEUE_PAIR);
        assertThat(rig.sent()).containsExactly("REJ 1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aQueuePairThatDoesNotComeBackIsWaitedForOnlySoLong(boolean acceptedAfterTheMra) {
        MachineRig rig = new MachineRig();
        rig.establishedServer().receive(App::dreq);
        rig.fireTimer();
        rig.freeQpns.clear();
        App app = rig.quietly(rig.request(MachineRig.anotherReq(1)));

        if (acceptedAfterTheMra) {
            rig.fireTimer();
            app.accept();
        } else {
            app.accept();
            rig.fireTimer();
        }

        assertThat(rig.fireTimer()).isEqualTo(MachineRig.SETTINGS.maxWait().toNanos());
        assertThat(rig.sent()).containsExactly("MRA", "REJ 1");
    }

    @Test
    void aRequestThatHasWaitedLeavesItsDeviceTheRestOfTheTimeToDecide() {
        MachineRig rig = new MachineRig();
        rig.establishedServer().receive(App::dreq);
        rig.fireTimer();
        rig.freeQpns.clear();
        App app = rig.request(MachineRig.anotherReq(1)).accept();
        rig.fireTimer();

        rig.freeQpns.add(2);
        rig.machine.queuePairFreed(rig.now);

        assertThat(rig.fireTimer()).isEqualTo(Duration.ofSeconds(52).toNanos());
        assertThat(app.ending.reason()).isEqualTo(EndReason.TIMED_OUT);
    }
}
