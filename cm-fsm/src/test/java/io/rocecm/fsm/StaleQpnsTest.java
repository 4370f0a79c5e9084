package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.Subject;
import io.rocecm.codec.frame.Frame;
import io.rocecm.fsm.MachineRig.App;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The peer still has a connection to the QPN that we offer, as after our crash. */
class StaleQpnsTest {
    private final MachineRig rig = new MachineRig();

    private void rejectAsStale(App app) {
        rig.receive(app.rej(RejectReason.STALE_CONNECTION).toBuilder()
                .subject(app.id.role == CmId.Role.CLIENT ? Subject.REQ : Subject.REP)
                .build());
    }

    private void closeOldConnection(int qpn) {
        rig.receive(Dreq.builder().localCommId(7).remoteCommId(8).remoteQpn(qpn).build());
    }

    private Mad afterTheDrep() {
        List<Frame> frames = rig.frames();
        assertThat(frames)
                .extracting(frame -> frame.mad().orElseThrow().message().type())
                .hasSize(2)
                .startsWith(MessageType.DREP);
        return frames.get(1).mad().orElseThrow();
    }

    @Test
    void aClientAsksAgainWithTheSameQpnOnceThePeerHasClosedTheOldConnection() {
        App app = rig.connect();
        Req first = rig.only(Req.class);
        rejectAsStale(app);

        closeOldConnection(first.localQpn());

        Req second = (Req) afterTheDrep().message();
        assertThat(second.localQpn()).isEqualTo(first.localQpn());
        assertThat(second.localCommId()).isNotEqualTo(first.localCommId());
        assertThat(app.receive(App::rep).ready().established.receivePsn()).isEqualTo(second.startingPsn());
        assertThat(rig.freeQpns).containsExactly(3, 4, 5, 6, 7);
    }

    @Test
    void aServerSendsTheSameRepAgain() {
        App app = rig.request().accept().ready();
        Mad first = rig.onlyMad();
        rejectAsStale(app);

        closeOldConnection(2);

        assertThat(afterTheDrep()).isEqualTo(first);
        assertThat(app.receive(App::rtu).established.localQpn()).isEqualTo(2);
        assertThat(rig.trace)
                .filteredOn(step -> step.startsWith("prepare") || step.startsWith("stop"))
                .containsExactly("prepare 2");
    }

    @Test
    void aLateCopyOfTheRejectionLeavesTheConnectionUp() {
        App app = rig.establishedServer();

        rejectAsStale(app);

        assertThat(app.state()).isEqualTo(State.ESTABLISHED);
        assertThat(rig.count("duplicate.rej")).isOne();
    }

    @Test
    void aDreqForAnotherQpnOrFromAnotherHostEndsNoPause() {
        App app = rig.quietly(rig.connect());
        rejectAsStale(app);

        closeOldConnection(3);
        rig.receive(
                MachineRig.frame(Dreq.builder().remoteQpn(2).build()).addresses(MachineRig.STRANGER, MachineRig.US));

        assertThat(rig.sent()).containsExactly("DREP", "DREP");
        assertThat(app.state()).isEqualTo(State.STALE_WAIT);
    }

    @Test
    void aClientTriesEachOfThreeQueuePairsFourTimes() {
        App app = rig.connect();
        List<Integer> offered = new ArrayList<>();
        List<Long> pauses = new ArrayList<>();

        while (app.ending == null) {
            offered.add(rig.only(Req.class).localQpn());
            rejectAsStale(app);
            long began = rig.now;
            while (app.state() == State.STALE_WAIT) {
                rig.fireTimer();
            }
            pauses.add((rig.now - began) / 1_000_000);
        }

        assertThat(offered).containsExactly(2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4);
        assertThat(pauses).startsWith(25L, 100L, 400L, 0L, 25L);
        assertThat(app.ending.rejectReason()).hasValue(10);
        rig.runTimersOut();
        assertThat(rig.freeQpns).hasSize(6);
        assertThat(rig.machine.commIdsInUse()).isZero();
    }

    @Test
    void aServerTakesAnotherQueuePairIfThePeerKeepsTheOldConnection() {
        App app = rig.request().accept().ready();
        Rep first = rig.only(Rep.class);
        Rtu forTheFirst = app.rtu();
        for (int i = 0; i < 3; i++) {
            rejectAsStale(app);
            rig.fireTimer();
            assertThat(rig.only(Rep.class)).isEqualTo(first);
        }
        rig.quietly(app);

        rejectAsStale(app);
        app.ready();

        assertThat(rig.trace).containsExactly("stop 2", "prepare 3", "REP");
        assertThat(rig.only(Rep.class).localQpn()).isEqualTo(3);
        rig.receive(forTheFirst);
        rig.receive(MachineRig.req().build());
        assertThat(app.established).isNull();
        assertThat(rig.requests).hasSize(1);
        assertThat(app.receive(App::rtu).established.localQpn()).isEqualTo(3);
    }

    @Test
    void aClientThatGaveUpWithItsRejectionIsNotWaitedForLong() {
        App app = rig.quietly(
                rig.request(MachineRig.req().maxCmRetries(15)).accept().ready());
        rejectAsStale(app);

        rig.runTimersOut();

        assertThat(rig.sent()).containsExactly("REP", "REP", "REP");
        assertThat(app.ending.reason()).isEqualTo(EndReason.REJECTED);
        assertThat(app.ending.rejectReason()).hasValue(10);
    }

    @Test
    void theDreqOfTheOldConnectionRepeatsNothingOnceThePauseIsOver() {
        App app = rig.connect();
        rejectAsStale(app);
        rig.fireTimer();
        rig.quietly(app);

        closeOldConnection(2);

        assertThat(rig.sent()).containsExactly("DREP");
    }

    @Test
    void theDreqOfTheOldConnectionDoesNotReviveAnAttemptThatHasEnded() {
        App app = rig.connect();
        rejectAsStale(app);
        rig.quietly(app.end());

        closeOldConnection(2);

        assertThat(rig.sent()).containsExactly("DREP");
        assertThat(app.state()).isEqualTo(State.TIMEWAIT);
    }

    @Test
    void aServerWithAnotherQueuePairStillHoldsThePeersCommIdAndQpn() {
        serverWithAnotherQueuePair(rig);

        rig.receive(MachineRig.req().build());
        rig.receive(MachineRig.req().localCommId(7).build());

        assertThat(rig.sent()).containsExactly("MRA", "REJ 10");
    }

    @Test
    void aServerWithAnotherQueuePairIsStillHalfOpenWhenTheFirstIsFree() {
        MachineRig strict = new MachineRig(MachineRig.limits(3, 1, 1000), new Random(1));
        serverWithAnotherQueuePair(strict);
        strict.freeAQueuePair();

        strict.receive(MachineRig.anotherReq(1).build());

        assertThat(strict.count("dropped.half-open-limit")).isOne();
    }

    private static void serverWithAnotherQueuePair(MachineRig rig) {
        App app = rig.request().accept().ready();
        for (int i = 0; i < 3; i++) {
            rig.receive(app.rej(RejectReason.STALE_CONNECTION));
            rig.fireTimer();
        }
        rig.receive(app.rej(RejectReason.STALE_CONNECTION));
        assertThat(rig.quietly(app).prepared.localQpn()).isEqualTo(3);
    }
}
