package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code analyze} on real {@code ib_write_bw} between two guests. tshark says which packets were resent. */
class PerftestIT {
    private static final String SECOND = "12";
    private static final String DATA = "udp dport 4791 ip length gt 1000 ";

    /** Five times the window of Soft-RoCE. */
    private static final int ENOUGH_DROPPED = 650;

    @RegisterExtension
    final Lab lab = new Lab();

    @BeforeAll
    static void bootTheServer() {
        Guest.run(Guest.shared().script("up", SECOND));
    }

    @AfterAll
    static void stopTheServer() {
        Guest.run(Guest.shared().script("crash", SECOND));
    }

    private static void onServer(String command) {
        Guest.run(Guest.shared().script("guest", SECOND, command));
    }

    @ParameterizedTest
    @CsvSource({
        "-R,clean,''",
        "-x 1,clean,''",
        "-R,lossy,heavy-loss",
        "-x 1,lossy,heavy-loss",
        "-R,black-holed,stalled-transfer",
        "-x 1,black-holed,stalled-transfer"
    })
    void verdictAndResentPackets(String setUp, String link, String problem, @TempDir Path folder) {
        int port = Lab.freshPort();
        String perftest = "ib_write_bw -d rxe0 -F -s 16384 -n 20 -u 15 -p " + port + " " + setUp;
        onServer(perftest + " >/dev/null 2>&1 & until (netstat -ltn; rdma resource show cm_id) | grep -q :" + port
                + "; do sleep 0.1; done");
        Recording recording = lab.recordRoce(folder.resolve("perftest.pcap"));
        Loss loss = lab.lose(
                Loss.From.GUESTS,
                DATA + "numgen inc mod "
                        + switch (link) {
                            case "clean" -> "1000000 999999";
                            case "lossy" -> "97 50";
                            default -> "1000000 gt 100";
                        });
        Program client = lab.guest(perftest + " 192.0.2." + SECOND);
        if (link.equals("black-holed")) {
            Instant deadline = Instant.now().plusSeconds(60);
            while (loss.dropped() < ENOUGH_DROPPED) {
                assertThat(Instant.now()).isBefore(deadline);
            }
        } else {
            client.awaitSuccess();
        }
        Path capture = recording.stop();

        List<String> requests = lab.tshark(
                capture, "infiniband.bth.opcode < 13", "ip.src", "infiniband.bth.destqp", "infiniband.bth.psn");
        List<String> report = lab.local(Lab.ROCECM, "analyze", "--json", "--summary", capture.toString())
                .awaitSuccess()
                .lines();
        assertThat(requests).hasSizeGreaterThan(300);
        assertThat(report.get(report.size() - 1))
                .contains("\"resentPackets\":"
                        + (requests.size() - Set.copyOf(requests).size()) + ",");
        assertThat(report.stream()
                        .filter(line ->
                                line.contains("\"type\":\"finding\"") && !line.contains("\"severity\":\"note\""))
                        .map(line -> line.replaceAll(".*\"code\":\"([a-z-]+)\".*", "$1"))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(problem);
    }
}
