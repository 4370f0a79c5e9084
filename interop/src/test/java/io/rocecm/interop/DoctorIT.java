package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The checks that need a real network. */
class DoctorIT {
    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @ValueSource(strings = {Lab.LINUX, Lab.LINUX_V6 + " --via qp1 --wire raw:roce0"})
    void linuxsCmAnswers(String line) {
        assertThat(lab.rocecm("doctor " + line).awaitSuccess().lines())
                .anyMatch(shown -> shown.matches("passed +peer .* answers"));
    }

    @ParameterizedTest
    @CsvSource({
        "198.18.77.1, route, ip route",
        "192.0.2.99, neighbour, --next-hop-mac",
        "192.0.2.11 --mtu 4096, mtu, --mtu 1024",
        "--address 192.0.2.77, address, --mac"
    })
    void eachFaultIsNamed(String line, String check, String advice) {
        Program doctor = lab.rocecm("doctor --device none " + line);
        assertThat(doctor.awaitExit()).isOne();
        assertThat(doctor.lines())
                .anyMatch(shown -> shown.matches("FAILED +" + check + " .*") && shown.contains(advice));
    }
}
