package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ServiceAddress;
import java.net.InetAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacerTest {
    private final Pacer pacer = new Pacer(1);

    private static CmId to(InetAddress peer) {
        return new CmId(
                CmId.Role.CLIENT,
                ServiceAddress.of(MachineRig.US, MachineRig.PORT),
                ServiceAddress.of(peer, MachineRig.PORT),
                0);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1_000_000_000, Long.MAX_VALUE - Pacer.HOLD_NANOS})
    void thePeerWhoseWindowOpensFirstGoesFirstWhateverTheClockReads(long start) {
        CmId sooner = to(MachineRig.PEER);
        CmId later = to(MachineRig.STRANGER);
        pacer.sent(to(MachineRig.PEER), start);
        pacer.sent(to(MachineRig.STRANGER), start + 10);
        assertThat(pacer.admit(later, start + 20)).isFalse();
        assertThat(pacer.admit(sooner, start + 20)).isFalse();

        long opens = start + Pacer.HOLD_NANOS;
        assertThat(pacer.nextTurn()).hasValue(opens);
        assertThat(pacer.takeNext(opens)).isSameAs(sooner);
        assertThat(pacer.takeNext(opens)).isNull();
        assertThat(pacer.takeNext(opens + 10)).isSameAs(later);
    }
}
