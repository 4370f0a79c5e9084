package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.interop.Role.Ends;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Either end of a connection with Linux ends it. */
class DisconnectIT {
    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @EnumSource
    void weDisconnect(Role role) {
        Ends ends = role.start(lab, "--hold 0ms --counters" + (role == Role.SERVER ? " --count 1" : ""), "");

        assertThat(ends.linux().await("DISCONNECTED").number("status")).isZero();
        assertThat(ends.ours().await("disconnected").text("cause")).isEqualTo("disconnected");
        assertThat(ends.ours().awaitSuccess().await("counters").number("counters/received.drep"))
                .isPositive();
    }

    @ParameterizedTest
    @EnumSource
    void linuxDisconnects(Role role) {
        Ends ends = role.start(lab, role == Role.SERVER ? "--count 1" : "", "-h 0");

        assertThat(ends.ours().await("disconnected").text("cause")).isEqualTo("peer-disconnected");
        // Without our DREP the status would be -110.
        assertThat(ends.linux().await("DISCONNECTED").number("status")).isZero();
        ends.ours().awaitSuccess();
    }

    @ParameterizedTest
    @EnumSource
    void sigtermDisconnects(Role role) {
        Ends ends = role.start(lab, "", "");
        ends.ours().await("established");
        ends.linux().await("ESTABLISHED");

        ends.ours().terminate();

        assertThat(ends.linux().await("DISCONNECTED").number("status")).isZero();
        assertThat(ends.ours().await("disconnected").text("cause")).isEqualTo("endpoint-closed");
        assertThat(ends.ours().errors()).isEmpty();
    }
}
