package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.testkit.conform.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Today's command gives Linux the verdicts that each release gave it, on the files that the release exports. */
class ReleasedScenariosIT {
    /** What 0.1.0 skips against these peers, since it needs another application or address family. Linux passes the rest. */
    private static final List<String> SKIPPED =
            List.of("consumer-reject", "mra-fields", "handshake-ipv6", "client-req-ipv6");

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("io.rocecm.interop.Release#earlier")
    void aLinuxListenerIsJudgedAsBefore(Release release) throws IOException {
        List<String> names = export(release, Scenario.Peer.LISTENER);
        if (!names.isEmpty()) {
            int port = Lab.freshPort();
            String data = "5a".repeat(196);
            lab.linuxListen(Lab.LINUX, port, "-k -x " + data);

            assertVerdicts(conform(Lab.address(Lab.LINUX, port) + " --peer-data " + data), names);
        }
    }

    @ParameterizedTest
    @MethodSource("io.rocecm.interop.Release#earlier")
    void aLinuxClientIsJudgedAsBefore(Release release) throws IOException {
        List<String> names = export(release, Scenario.Peer.CLIENT);
        if (!names.isEmpty()) {
            int port = Lab.freshPort();
            String data = "a5".repeat(56);
            Program tester = conform(Lab.address(Lab.US, port) + " --listen --peer-data " + data);
            ConformIT.startLinuxClients(lab, tester, port, data);

            assertVerdicts(tester, names);
        }
    }

    /** Leaves out the slow ones, and any that is still built in word for word, which {@link ConformIT} runs. */
    private List<String> export(Release release, Scenario.Peer peer) throws IOException {
        lab.local(release.rocecm(), "conform", "--export", folder.toString()).awaitSuccess();
        List<String> builtIn = Scenario.builtIn().stream().map(Scenario::text).toList();
        List<String> names = new ArrayList<>();
        try (Stream<Path> exported = Files.list(folder)) {
            List<Path> files = exported.toList();
            assertThat(files).hasSizeGreaterThan(70);
            for (Path file : files) {
                Scenario scenario = Scenario.read(file);
                if (scenario.peer() == peer && !scenario.isSlow() && !builtIn.contains(scenario.text())) {
                    names.add(scenario.name());
                } else {
                    Files.delete(file);
                }
            }
        }
        return names;
    }

    private Program conform(String options) {
        return lab.rocecm("conform --json " + options, folder.toString());
    }

    private static void assertVerdicts(Program run, List<String> names) {
        assertThat(ConformIT.passed(run))
                .as("%s", run)
                .containsExactlyInAnyOrderElementsOf(
                        names.stream().filter(name -> !SKIPPED.contains(name)).toList());
    }
}
