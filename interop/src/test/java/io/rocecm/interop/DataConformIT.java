package io.rocecm.interop;

import static io.rocecm.interop.ConformIT.passed;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Linux must meet the scenarios of the data path, built in and generated. */
class DataConformIT {
    @RegisterExtension
    final Lab lab = new Lab();

    private final int port = Lab.freshPort();

    private List<String> conform(String options) {
        return passed(lab.rocecm("conform " + Lab.address(Lab.LINUX, port) + " --json " + options));
    }

    /** Starts the peer, and returns the options that describe it. */
    private String echoingPeer() {
        Program linux = lab.linuxListen(Lab.LINUX, port, "-k -m -i 4");
        String region = linux.lines().stream()
                .filter(line -> line.startsWith("REGION "))
                .findFirst()
                .orElseThrow();
        return "--echo --region " + region.substring("REGION ".length());
    }

    @Test
    void linuxMeetsEveryScenario() {
        String peer = echoingPeer();

        assertThat(conform(peer + " --suite data")).hasSizeGreaterThanOrEqualTo(75);
        assertThat(conform(peer + " --via raw:roce0 data-ip-fields data-read-long data-bad-icrc"))
                .hasSize(3);
    }

    @Test
    void linuxMeetsGeneratedTests() {
        assertThat(conform(echoingPeer() + " --suite all --generate 200 --seed 1"))
                .hasSize(200);
    }

    @Test
    void theStockRpingReadsAndWrites() {
        lab.guest("rping -s -P -S 4096 -a " + Lab.LINUX + " -p " + port);
        lab.guest("until rdma res show cm_id | grep ':" + port + " ' | grep -q LISTEN; do usleep 50000; done")
                .awaitSuccess();

        assertThat(conform("--rping data-rping-*")).hasSize(3);
    }
}
