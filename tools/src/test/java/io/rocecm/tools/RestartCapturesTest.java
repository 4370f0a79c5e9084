package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our own probes and recoveries, as recorded against Linux, are no lost messages. */
class RestartCapturesTest {
    private static String capture(String name) {
        return Path.of(System.getProperty("rocecm.root"), "testdata", "restarts", name + ".pcap")
                .toString();
    }

    @ParameterizedTest
    @ValueSource(strings = {"keep-alive-client", "keep-alive-server"})
    void probesAreNoFault(String name) {
        assertThat(Invocation.run("analyze", capture(name)).out())
                .last()
                .asString()
                .contains("0 errors, 0 warnings");
        for (String role : new String[] {"client", "server"}) {
            assertThat(Invocation.run("replay", capture(name), "--as", role).out())
                    .anyMatch(line -> line.contains("taken for keep-alive"))
                    .endsWith("1 connection, 0 differences");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"stale-client", "stale-server"})
    void aRecoveryIsReplayedToItsEnd(String name) {
        assertThat(Invocation.run("replay", capture(name)).out())
                .anyMatch(line -> line.contains(": established;"))
                .last()
                .asString()
                .endsWith(" 0 differences");
    }
}
