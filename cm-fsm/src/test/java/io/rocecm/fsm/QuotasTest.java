package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotasTest {
    private final CmId id = MachineRig.looseId();

    @ParameterizedTest
    @CsvSource({"5, 16384", "10000, 20000"})
    void allAddressesTogetherGetTheTotalOrTwoShares(int perAddress, int total) {
        Quotas quotas = new Quotas(MachineRig.limits(1, perAddress, 1));
        for (int i = 1; i < total; i++) {
            quotas.chargeHalfOpen(id);
        }
        assertThat(quotas.hasRoomFor(MachineRig.STRANGER)).isTrue();

        quotas.chargeHalfOpen(id);
        assertThat(quotas.hasRoomFor(MachineRig.STRANGER)).isFalse();

        quotas.discharge(id);
        assertThat(quotas.hasRoomFor(MachineRig.STRANGER)).isTrue();
    }

    @Test
    void aForgottenRefusalMakesRoomForOneMore() {
        Quotas quotas = new Quotas(MachineRig.limits(1, 1, 1));
        quotas.chargeHalfOpen(id);
        assertThat(quotas.chargeRefusal(id)).isTrue();
        assertThat(quotas.hasRoomFor(MachineRig.PEER)).isTrue();
        assertThat(refusalsTaken(quotas)).isEqualTo(Quotas.TOTAL - 1);

        quotas.discharge(id);
        assertThat(refusalsTaken(quotas)).isOne();
    }

    @Test
    void aRefusalBeyondTheTotalLeavesNothingBehind() {
        Actions act = new Actions(MachineRig.SETTINGS, new MachineRig(), new Random(1));
        assertThat(refusalsTaken(act.quotas)).isEqualTo(Quotas.TOTAL);
        act.tables.add(id);
        act.tables.addPeerCommId(id, MachineRig.PEER_GUID, MachineRig.PEER_ID);
        act.tables.addPeerQpn(id, MachineRig.PEER_QPN);

        act.timewait(id);

        assertThat(id.state()).isEqualTo(State.CLOSED);
        assertThat(act.tables.size()).isZero();
        assertThat(act.tables.byPeerQpn(MachineRig.PEER, MachineRig.PEER_GUID, MachineRig.PEER_QPN))
                .isNull();
    }

    @Test
    void withoutALimitAPeersConnectionsAreNotTallied() {
        new Quotas(MachineRig.SETTINGS).count(id);

        assertThat(id.counted).isFalse();
    }

    private long refusalsTaken(Quotas quotas) {
        return Stream.generate(() -> new CmId(id.role, id.local, id.peer, 0))
                .limit(Quotas.TOTAL + 1)
                .takeWhile(quotas::chargeRefusal)
                .count();
    }
}
