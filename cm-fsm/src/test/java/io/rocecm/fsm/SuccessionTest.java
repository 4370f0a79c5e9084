package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.HistoryEntry;
import io.rocecm.api.PrivateData;
import io.rocecm.api.internal.AllowList;
import io.rocecm.fsm.MachineRig.App;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One process leaves its connections up, and the next goes on with them. */
class SuccessionTest {
    private static final Settings ONE_FOR_EACH_PEER = MachineRig.with(Duration.ZERO, AllowList.EVERYONE, 1);

    private final MachineRig earlier = new MachineRig();
    private final MachineRig later = new MachineRig(ONE_FOR_EACH_PEER, new Random(2));

    private SavedConnection saved(CmId.Role role) {
        App app = role == CmId.Role.CLIENT ? earlier.establishedClient() : earlier.establishedServer();
        return app.id.save(app.fromPeer);
    }

    private static App restore(MachineRig rig, SavedConnection saved) {
        App app = rig.new App();
        int qpn = saved.queuePair().localQpn();
        rig.freeQpns.remove(qpn);
        app.id = rig.machine.restore(saved, () -> qpn, rig.now);
        app.id.owner = app;
        app.prepared = saved.queuePair();
        return app;
    }

    @Test
    void leavingEndsTheHandshakesAndStopsListening() {
        App established = earlier.establishedServer();
        App unfinished = earlier.request(MachineRig.anotherReq(1));

        earlier.machine.endHandshakes(MachineRig.ENDED, earlier.now);
        earlier.receive(MachineRig.anotherReq(2).build());

        assertThat(unfinished.ending).isEqualTo(MachineRig.ENDED);
        assertThat(established.state()).isEqualTo(State.ESTABLISHED);
        assertThat(earlier.sent()).containsExactly("REJ 28", "REJ 8");
    }

    @Test
    void aConnectionThatIsLeftKeepsItsQueuePairAndNobodyIsTold() {
        App app = earlier.establishedServer();

        earlier.machine.endHandshakes(MachineRig.ENDED, earlier.now);
        earlier.machine.stopWaitingForPeers(earlier.now);
        earlier.machine.forgetAll(earlier.now);

        assertThat(earlier.trace).isEmpty();
        assertThat(earlier.freeQpns).doesNotContain(app.established.localQpn());
        assertThat(app.ending).isNull();
        assertThat(app.id.state()).isEqualTo(State.CLOSED);
        assertThat(earlier.machine.commIdsInUse()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aRestoredConnectionIsEstablishedAndSavesAsItWasSaved(CmId.Role role) {
        SavedConnection saved = saved(role);

        App app = restore(later, saved);

        assertThat(saved.opened()).isEqualTo(role == CmId.Role.CLIENT);
        assertThat(app.id.save(saved.fromPeer())).isEqualTo(saved);
        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
        assertThat(app.id.history()).containsExactly(new HistoryEntry(Duration.ZERO, "adopted", "ESTABLISHED"));
        assertThat(later.trace).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void thePeerCanDisconnectARestoredConnection(CmId.Role role) {
        App app = restore(later, saved(role)).receive(App::dreq);

        assertThat(later.trace).containsExactly("stop 2", "DREP");
        assertThat(app.ending.reason()).isEqualTo(EndReason.PEER_DISCONNECTED);
        assertThat(later.fireTimer()).isEqualTo(MachineRig.time(17));
        assertThat(later.freeQpns).contains(2);
    }

    @Test
    void aLateCopyOfARestoredConnectionsReqIsRecognised() {
        restore(later, saved(CmId.Role.SERVER));

        later.receive(MachineRig.req().build());

        assertThat(later.count("duplicate.req")).isOne();
        assertThat(later.trace).isEmpty();
    }

    @Test
    void aRestoredConnectionIsStaleOnceThePeerReusesItsQpn() {
        restore(later, saved(CmId.Role.SERVER));

        later.receive(MachineRig.req().localCommId(7).build());

        assertThat(later.sent()).containsExactly("REJ 10", "DREQ");
    }

    @ParameterizedTest
    @EnumSource
    void aRestoredConnectionCountsAgainstThePeersLimitIfThePeerOpenedIt(CmId.Role role) {
        restore(later, saved(role));

        later.receive(MachineRig.anotherReq(1).build());

        assertThat(later.sent()).isEqualTo(role == CmId.Role.SERVER ? List.of("REJ 3") : List.of());
    }

    @Test
    void aRestoredServerProbesWithTheRepThatTheEarlierProcessSent() {
        App app = earlier.request();
        earlier.machine.accept(
                app.id,
                ConnectionOptions.builder()
                        .privateData(PrivateData.ofHex("c0ffee"))
                        .rnrRetryCount(3)
                        .build(),
                earlier.now);
        app.ready().receive(App::rtu);
        MachineRig probing =
                new MachineRig(MachineRig.with(Duration.ofSeconds(60), AllowList.EVERYONE, 1), new Random(2));
        restore(probing, app.id.save(app.fromPeer));

        assertThat(probing.fireTimer()).isEqualTo(Duration.ofSeconds(60).toNanos());
        assertThat(probing.onlyMad()).isEqualTo(earlier.onlyMad());
    }

    @Test
    void whatBecameOfAJournalIsAmongTheCounters() {
        later.machine.counters().inherited(3, 2);

        assertThat(later.machine.counters().snapshot())
                .containsEntry("journal.adopted", 3L)
                .containsEntry("journal.disconnected", 2L);
    }
}
