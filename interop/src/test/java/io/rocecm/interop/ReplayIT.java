package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Captured clients, played against the Linux guest. */
class ReplayIT {
    @RegisterExtension
    final Lab lab = new Lab();

    private Program replay(String name, String host, int port, String options) {
        String capture =
                Lab.ROOT.resolve("testdata/linux/roce-" + name + ".pcap").toString();
        return lab.rocecm("replay --json --to " + Lab.address(host, port) + " " + options, capture);
    }

    @ParameterizedTest
    @CsvSource({"accept-ipv4, " + Lab.LINUX_V6 + ", ''", "accept-vlan, " + Lab.LINUX + ", --at-once"})
    void linuxAcceptsACapturedRequestOfTheOtherIpFamily(String name, String host, String options) {
        int port = Lab.freshPort();
        Program linux = lab.linuxListen(host, port, "");

        Program ours = replay(name, host, port, options).awaitSuccess();

        assertThat(linux.await("CONNECT_REQUEST").text("data")).isEqualTo("68656c6c6f");
        linux.await("ESTABLISHED");
        linux.await("DISCONNECTED");
        assertThat(ours.await("connection").text("outcome")).startsWith("established with " + Lab.address(host, port));
        assertThat(ours.await("summary").number("differences")).isZero();
    }

    @Test
    void aRefusalThatTheCaptureLacksIsADifference() {
        Program ours = replay("rping", Lab.LINUX, Lab.freshPort(), "");

        assertThat(ours.await("difference").text("message")).contains("nothing listens");
        assertThat(ours.awaitExit()).isOne();
    }

    @Test
    void aSignalDisconnectsFromLinux() {
        int port = Lab.freshPort();
        Program linux = lab.linuxListen(Lab.LINUX, port, "");
        // This client stays connected for 7 s.
        Program ours = replay("lost-rtu", Lab.LINUX, port, "");
        linux.await("ESTABLISHED");

        ours.terminate();

        linux.await("DISCONNECTED");
        assertThat(ours.await("connection").text("outcome")).contains("the endpoint was closed");
    }
}
