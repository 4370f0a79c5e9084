package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Req;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class RequestDataTest {
    @Test
    void shortDataForARawServiceIdIsFollowedByZerosAlone() {
        MachineRig rig = new MachineRig();
        byte[] data = {5};

        rig.connect(
                MachineRig.US,
                new ServiceAddress(MachineRig.PEER, -2),
                ConnectionOptions.builder().privateData(data).build());

        assertThat(rig.only(Req.class).privateData()).isEqualTo(Arrays.copyOf(data, 92));
    }
}
