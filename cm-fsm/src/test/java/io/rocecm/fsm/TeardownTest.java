package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.HistoryEntry;
import io.rocecm.codec.cm.Drep;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.fsm.MachineRig.App;
import java.util.List;
import org.junit.jupiter.api.Test;

class TeardownTest {
    private final MachineRig rig = new MachineRig();

    @Test
    void disconnectStopsTheQueuePairFirstAndNamesThePeersQpn() {
        App app = rig.establishedServer().end();
        assertThat(rig.trace).containsExactly("stop 2", "DREQ");
        Mad dreq = rig.onlyMad();
        assertThat(dreq.message())
                .isEqualTo(Dreq.builder()
                        .localCommId(app.id.localCommId)
                        .remoteCommId(MachineRig.PEER_ID)
                        .remoteQpn(MachineRig.PEER_QPN)
                        .build());
        assertThat(dreq.header().transactionId()).isNotIn(0L, MachineRig.PEER_TID);
        assertThat(app.receive(App::drep).ending).isEqualTo(MachineRig.ENDED);
    }

    @Test
    void aDreqIsAnsweredOnceTheQueuePairIsToldToStopAndItsQpnRestsThroughTimewait() {
        App app = rig.establishedClient();
        rig.now += 2_000_000;
        app.receive(App::dreq);
        assertThat(rig.trace).containsExactly("stop 2", "DREP");
        Mad drep = rig.onlyMad();
        assertThat(drep)
                .isEqualTo(Mad.of(
                        MachineRig.PEER_TID,
                        Drep.builder()
                                .localCommId(app.id.localCommId)
                                .remoteCommId(MachineRig.PEER_ID)
                                .build()));
        assertThat(app.ending.reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(app.id.history())
                .map(HistoryEntry::toString)
                .containsExactly(
                        "0.000000 s  connect -> IDLE",
                        "0.000000 s  sent REQ -> REQ_SENT",
                        "0.000000 s  received REP -> REP_RCVD",
                        "0.000000 s  queue pair ready -> REP_RCVD",
                        "0.000000 s  sent RTU -> ESTABLISHED",
                        "0.002000 s  received DREQ -> DREQ_RCVD",
                        "0.002000 s  sent DREP -> TIMEWAIT");

        app.receive(App::dreq);
        assertThat(rig.onlyMad()).isEqualTo(drep);
        assertThat(rig.count("duplicate.dreq")).isOne();
        assertThat(rig.freeQpns).doesNotContain(2);
        assertThat(rig.fireTimer()).isEqualTo(MachineRig.time(17));
        assertThat(rig.freeQpns).contains(2);
    }

    @Test
    void crossingDreqsEndItAsOurOwnDisconnect() {
        App app = rig.establishedClient().end().receive(App::dreq).receive(App::drep);
        assertThat(app.ending).isEqualTo(MachineRig.ENDED);
        assertThat(rig.count("duplicate.drep")).isOne();
    }

    @Test
    void aDreqBeforeTheRtuEndsItWithoutEstablishing() {
        App app = rig.request().accept().ready().receive(App::dreq).receive(App::rtu);
        assertThat(app.established).isNull();
        assertThat(app.ending.reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(rig.count("duplicate.rtu")).isOne();
    }

    @Test
    void aDreqForAnotherQpnChangesNothing() {
        App app = rig.establishedClient()
                .receive(it -> it.dreq().toBuilder().remoteQpn(3).build());
        assertThat(rig.trace).isEmpty();
        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
        assertThat(rig.count("dropped.wrong-qpn")).isOne();
    }

    @Test
    void aDreqWithUnknownIdsIsConfirmedAndChangesNothing() {
        App app = rig.establishedClient()
                .receive(it -> it.dreq().toBuilder().localCommId(1).build());
        assertThat(rig.onlyMad())
                .isEqualTo(Mad.of(
                        MachineRig.PEER_TID,
                        Drep.builder()
                                .localCommId(app.id.localCommId)
                                .remoteCommId(1)
                                .build()));
        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
    }

    @Test
    void anUnansweredDreqHasAFreshBudgetAndThenEndsAllTheSame() {
        App app = rig.request().accept().ready();
        rig.fireTimer();
        rig.quietly(app.receive(App::rtu)).end();
        rig.runTimersOut();
        assertThat(rig.sent()).containsExactly("DREQ", "DREQ", "DREQ");
        assertThat(app.ending).isEqualTo(Ending.of(EndReason.CANCELLED, "ended by the test; the peer did not confirm"));
    }

    @Test
    void closingEndsEverythingAndDoesNotWaitForTimewait() {
        App established = rig.establishedClient();
        App connecting = rig.quietly(rig.connect());
        rig.machine.endAll(MachineRig.ENDED, rig.now);
        rig.receive(MachineRig.req().localCommId(1).build());
        assertThat(rig.sent()).containsExactlyInAnyOrder("DREQ", "REJ 4", "REJ 8");
        assertThat(rig.machine.commIdsInUse()).isEqualTo(2);

        rig.machine.forgetAll(rig.now);
        assertThat(List.of(established.ending.reason(), connecting.ending.reason()))
                .containsOnly(EndReason.CANCELLED);
        assertThat(rig.freeQpns).hasSize(6);
        assertThat(rig.machine.commIdsInUse()).isZero();
        assertThat(rig.machine.nextDeadline()).isEmpty();
    }
}
