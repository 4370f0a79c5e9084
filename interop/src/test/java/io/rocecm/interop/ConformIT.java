package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Linux is the reference of {@code rocecm conform}, so it must meet every scenario, the advised ones too. */
class ConformIT {
    @RegisterExtension
    final Lab lab = new Lab();

    private Program conform(String host, int port, String options) {
        return lab.rocecm("conform " + Lab.address(host, port) + " --json " + options);
    }

    static List<String> passed(Program run) {
        Event summary = run.awaitSuccess().await("summary");
        assertThat(summary.number("failed") + summary.number("warned"))
                .as("%s", run)
                .isZero();
        return run.events("result").stream()
                .filter(result -> result.text("verdict").equals("passed"))
                .map(result -> result.text("name"))
                .toList();
    }

    /** One after another, from the moment that the tester listens. */
    static void startLinuxClients(Lab lab, Program tester, int port, String data) {
        tester.awaitLine("waiting for a client");
        lab.guest("while :; do cm-probe -h 1000 -x " + data + " connect " + Lab.US + " " + port + " >/dev/null; done");
    }

    private void assertOnlyTheListenerIsLeft(int port) {
        // The application may still be destroying an id whose connection has ended.
        String ids = "rdma res show cm_id | grep ':" + port + " ' | grep -v LISTEN";
        Program left =
                lab.guest("for i in $(seq 300); do " + ids + " >/dev/null || break; usleep 100000; done; " + ids);
        left.awaitExit();
        assertThat(left.lines()).isEmpty();
    }

    @Test
    void aLinuxListenerMeetsEveryScenarioOverBothFamilies() {
        int port = Lab.freshPort();
        int portV6 = Lab.freshPort();
        String data = "5a".repeat(196);
        lab.linuxListen(Lab.LINUX, port, "-k -x " + data);
        lab.linuxListen(Lab.LINUX_V6, portV6, "-k");

        Program v4 = conform(Lab.LINUX, port, "--peer-data " + data);
        Program v6 = conform(Lab.LINUX_V6, portV6, "");

        assertThat(passed(v4)).hasSizeGreaterThan(50).contains("rep-private-data");
        assertThat(passed(v6)).hasSizeGreaterThan(50).contains("handshake-ipv6");
        assertOnlyTheListenerIsLeft(port);
        assertOnlyTheListenerIsLeft(portV6);
    }

    @Test
    void otherApplicationsMeetTheScenariosThatNeedThem() {
        int rejecting = Lab.freshPort();
        int slow = Lab.freshPort();
        lab.linuxListen(Lab.LINUX, rejecting, "-k -r");
        lab.linuxListen(Lab.LINUX, slow, "-k -d 700");

        assertThat(passed(conform(Lab.LINUX, rejecting, "consumer-reject handshake")))
                .containsExactly("consumer-reject");
        assertThat(passed(conform(Lab.LINUX, slow, "mra-fields bad-icrc --via raw:roce0")))
                .hasSize(2);
    }

    /** One of each kind of wait. All of them would take eight minutes. */
    @Test
    void aLinuxListenerWhoseAnswersAreLateIsJudgedAlike() {
        int port = Lab.freshPort();
        List<String> names = List.of("lost-rep", "stale-connection", "dreq-wrong-qpn", "bad-icrc");
        lab.linuxListen(Lab.LINUX, port, "-k");

        Program tester =
                lab.java(DelayedTester.class, "listener", Lab.address(Lab.LINUX, port), String.join("|", names));
        tester.patience(Duration.ofMinutes(5));

        assertThat(tester.awaitSuccess().lines())
                .containsExactlyElementsOf(
                        names.stream().map(name -> "PASSED " + name).toList());
    }

    @Test
    void aLinuxClientMeetsEveryScenario() {
        int port = Lab.freshPort();
        String data = "a5".repeat(56);
        Program tester = conform(Lab.US, port, "--listen --peer-data " + data);
        startLinuxClients(lab, tester, port, data);

        assertThat(passed(tester)).hasSizeGreaterThanOrEqualTo(15).contains("client-private-data");
    }

    @Test
    void aSignalLeavesLinuxWithNoConnection(@TempDir Path folder) throws IOException {
        int port = Lab.freshPort();
        Path holds = Files.writeString(folder.resolve("holds.scenario"), """
                rocecm-scenario 1
                peer listener
                level required
                checks Nothing: it holds a connection.
                send REQ
                expect REP
                send RTU
                wait 200s
                """);
        Program linux = lab.linuxListen(Lab.LINUX, port, "-k");
        Program tester = conform(Lab.LINUX, port, holds.toString());
        linux.await("ESTABLISHED", 2);

        assertThat(tester.terminate()).isOne();
        linux.await("DISCONNECTED", 2);
        assertOnlyTheListenerIsLeft(port);
    }
}
