package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.PathAttributes;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Req;
import io.rocecm.fsm.MachineRig.App;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathAttributesTest {
    private final MachineRig rig = new MachineRig();

    @Test
    void ourRequestsServiceLevelFollowsThePriority() {
        rig.priority = 3;
        App app = rig.connect();
        PathInfo path = rig.only(Req.class).primaryPath();
        PathAttributes told = app.receive(App::rep).id.pathAttributes();

        assertThat(List.of(path.serviceLevel(), told.serviceLevel(), told.vlanPriority()))
                .containsOnly(3);
        assertThat(told.flowLabel()).isEqualTo(path.flowLabel());
    }

    @ParameterizedTest
    @CsvSource({"0, 5, 5", "0, 13, 5", "3, 5, 3", "3, 0, 3"})
    void aServerTakesTheRequestsPathUnlessItHasAPriorityOfItsOwn(int own, int serviceLevel, int priority) {
        rig.priority = own;
        App app = rig.request(MachineRig.req()
                .primaryPath(MachineRig.path(MachineRig.PEER, MachineRig.US)
                        .serviceLevel(serviceLevel)
                        .build()));

        assertThat(app.accept().id.pathAttributes())
                .isEqualTo(PathAttributes.builder()
                        .flowLabel(0x12345)
                        .udpSourcePort(0xE341)
                        .serviceLevel(serviceLevel)
                        .vlanPriority(priority)
                        .build());
    }

    @Test
    void withoutAFlowLabelTheSourcePortFollowsFromTheQueuePairs() {
        rig.freeQpns.addFirst(0xABCDEF);
        App app = rig.request(MachineRig.req()
                .localQpn(0xFEDCBA)
                .primaryPath(MachineRig.path(MachineRig.PEER, MachineRig.US)
                        .flowLabel(0)
                        .build()));

        assertThat(app.accept().id.pathAttributes().udpSourcePort()).isEqualTo(0xE47D);
    }
}
