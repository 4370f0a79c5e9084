package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.HistoryEntry;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Subject;
import io.rocecm.fsm.MachineRig.App;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A message that changes nothing still shows, in a counter or in its connection's history. */
class StrayMessagesTest {
    private final MachineRig rig = new MachineRig();

    private void assertOnlyCounted(String counter) {
        assertThat(rig.count(counter)).isOne();
        assertThat(rig.trace).isEmpty();
    }

    private App pausedClient() {
        return rig.quietly(rig.connect().receive(app -> app.rej(RejectReason.STALE_CONNECTION)));
    }

    private App inTimewait() {
        return rig.quietly(rig.establishedServer().end().receive(App::drep));
    }

    @Test
    void aSecondRtuIsADuplicate() {
        rig.establishedServer().receive(App::rtu);
        assertOnlyCounted("duplicate.rtu");
    }

    @Test
    void anRtuThatCrossesOurDreqIsADuplicate() {
        rig.quietly(rig.establishedServer().end()).receive(App::rtu);
        assertOnlyCounted("duplicate.rtu");
    }

    @Test
    void anRtuForAClientThatPausesIsDropped() {
        pausedClient().receive(App::rtu);
        assertOnlyCounted("dropped.wrong-state");
    }

    @Test
    void aSecondStaleRejectionInOnePauseIsADuplicate() {
        pausedClient().receive(app -> app.rej(RejectReason.STALE_CONNECTION));
        assertOnlyCounted("duplicate.rej");
    }

    @Test
    void anMraInTimewaitIsDropped() {
        inTimewait().receive(app -> app.mra(Subject.REP));
        assertOnlyCounted("dropped.wrong-state");
    }

    @Test
    void aDreqForAnotherQpnInTimewaitIsDropped() {
        inTimewait().receive(app -> app.dreq().toBuilder().remoteQpn(999).build());
        assertOnlyCounted("dropped.wrong-qpn");
    }

    @Test
    void aRepeatedReqAndOurRepeatedAnswerAreInTheHistory() {
        App app = rig.request();
        rig.receive(MachineRig.req().build());
        rig.receive(MachineRig.req().build());

        assertThat(app.id.history())
                .map(HistoryEntry::event)
                .containsExactly("received REQ", "received REQ", "sent MRA", "received REQ", "resent MRA");
    }

    @Test
    void aPeersCommIdPassesFromTimewaitToItsNewConnectionAndToNoThird() {
        rig.establishedClient().receive(App::dreq);
        App second = rig.establishedClient();
        App third = rig.quietly(rig.connect());

        rig.receive(third.rep().toBuilder().localQpn(MachineRig.PEER_QPN + 1).build());

        assertThat(List.of(second.state(), third.state())).containsExactly(State.ESTABLISHED, State.REQ_SENT);
        assertOnlyCounted("duplicate.rep");
    }
}
