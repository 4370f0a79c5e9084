package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import java.nio.file.Path;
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

    /** What passes before the black hole opens, and then five times the window of Soft-RoCE, which never stops resending. */
    private static final int ENOUGH_SENT = 101 + 650;

    private static final int MOST_STARTS = 20;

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
        lab.lose(
                Loss.From.GUESTS,
                DATA + "numgen inc mod "
                        + switch (link) {
                            case "clean" -> "1000000 999999";
                            case "lossy" -> "97 50";
                            default -> "1000000 gt 100";
                        });
        Program enough = lab.watchRoce("greater 1000", ENOUGH_SENT);

        Transfer transfer = start(setUp, folder);
        (link.equals("black-holed") ? enough : transfer.client).awaitSuccess();
        Path capture = transfer.recording.stop();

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

    private record Transfer(Program client, Recording recording) {}

    /**
     * With {@code -R} perftest connects twice, and its client does not wait until its server listens for the second time. A
     * slow server rejects it, and both are started again.
     */
    private Transfer start(String setUp, Path folder) {
        for (int i = 0; i < MOST_STARTS; i++) {
            int port = Lab.freshPort();
            String perftest = "ib_write_bw -d rxe0 -F -s 16384 -n 20 -u 17 -p " + port + " " + setUp;
            Guest.run(Guest.shared()
                    .script(
                            "guest",
                            SECOND,
                            "kill -9 $(cat /tmp/perftest); " + perftest
                                    + " >/dev/null 2>&1 & echo $! >/tmp/perftest;"
                                    + " until (netstat -ltn; rdma resource show cm_id) | grep LISTEN | grep -q :"
                                    + port + "; do sleep 0.1; done"));
            Recording recording = lab.recordRoce(folder.resolve(port + ".pcap"));
            Program first = lab.watchRoce(
                    "greater 1000 or (udp[8] == 0x64 and udp[44:2] == " + MessageType.REJ.attributeId() + ")", 1);
            Program client = lab.guest(perftest + " 192.0.2." + SECOND);
            if (!first.awaitLine("UDP, length").endsWith("length 280")) {
                return new Transfer(client, recording);
            }
            client.kill();
            recording.stop();
        }
        throw new AssertionError("perftest's server rejected its client " + MOST_STARTS + " times");
    }
}
