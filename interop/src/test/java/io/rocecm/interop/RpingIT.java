package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The guest's stock {@code rping} against ours on the model. Every capture must also pass {@code analyze}. */
class RpingIT {
    /** One frame in 50, first the twelfth. In turn and not by chance, so that even a short run loses some. */
    private static final String TWO_PERCENT = " numgen inc mod 50 11";

    private static final String ALL = "udp dport 4791";
    /** The stock client sends its DREQ once and exits, and any server that misses it waits for ever. */
    private static final String ALL_BUT_QP1 = ALL + " @th,104,24 != 1";

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    static Stream<Arguments> runs() {
        return Stream.of(Role.values())
                .flatMap(role -> Stream.of(4, 6)
                        .flatMap(family -> Stream.of(64, 3072, 20_480).map(size -> Arguments.of(role, family, size))));
    }

    @ParameterizedTest(name = "{0}, IPv{1}, {2} bytes")
    @MethodSource("runs")
    void passes(Role role, int family, int size) {
        ping(role, family, size, 5, "");
    }

    @ParameterizedTest(name = "{0}, IPv{1}, {2} bytes")
    @MethodSource("runs")
    void passesWithTwoPercentDropped(Role role, int family, int size) {
        List<Loss> losses = List.of(
                lab.lose(Loss.From.US, ALL + TWO_PERCENT), lab.lose(Loss.From.LINUX, ALL_BUT_QP1 + TWO_PERCENT));
        ping(role, family, size, size == 64 ? 10 : 5, "");
        assertThat(losses).allMatch(loss -> loss.dropped() > 0);
    }

    @ParameterizedTest
    @EnumSource
    void passesOverRawEthernetAndQp1WithAnOddSize(Role role) {
        ping(role, 4, 2051, 2, "--any-length --via qp1 --wire raw:roce0 --interrupts");
    }

    @ParameterizedTest
    @EnumSource
    void passesWhileWeProbe(Role role) {
        ping(role, 4, 64, 20, "--keep-alive 5ms");
        assertThat(lab.messages(folder.resolve("rping.pcap")))
                .filteredOn(MessageType.RTU::equals)
                .hasSizeGreaterThan(1);
    }

    @Test
    void dataStandsInForALostRtu() {
        Loss loss = lab.loseOneIn(1, Loss.From.LINUX, MessageType.RTU);
        ping(Role.SERVER, 4, 64, 2, "");
        assertThat(loss.dropped()).isOne();
    }

    private void ping(Role role, int family, int size, int count, String ourOptions) {
        Recording recording = lab.recordRoce(folder.resolve("rping.pcap"));
        String server =
                role == Role.SERVER ? (family == 4 ? Lab.US : Lab.US_V6) : (family == 4 ? Lab.LINUX : Lab.LINUX_V6);
        int port = Lab.freshPort();
        String both = " -v -V -a %s -p %s -S %s -C %s ".formatted(server, port, size, count);
        String ourLine = both + "--device model --guid " + Lab.freshGuid() + " " + ourOptions;
        Program ours;
        Program linux;
        if (role == Role.SERVER) {
            ours = lab.rocecm("rping -s" + ourLine);
            ours.awaitLine("listening");
            linux = stockClient(lab, both);
        } else {
            linux = stockServer(lab, port, both);
            ours = lab.rocecm("rping -c" + ourLine);
        }

        assertThat(pings(ours.awaitSuccess())).hasSize(count).allMatch(text -> text.length() == size - 1);
        assertThat(pings(linux.awaitSuccess())).isEqualTo(pings(ours));
        assertThat(ours.errors()).noneMatch(line -> line.contains("the model"));
        lab.local(Lab.ROCECM, "analyze", "--check", recording.stop().toString()).awaitSuccess();
    }

    /** As it exits it closes a channel that its other thread may yet read, which is no failure of its pings. */
    static Program stockClient(Lab lab, String options) {
        return lab.guest("rping -c " + options + " >/tmp/rping 2>/tmp/errors; status=$?; cat /tmp/rping /tmp/errors;"
                + " grep -q 'rdma_get_cm_event: Bad file descriptor' /tmp/errors || exit $status");
    }

    /** Its output goes through a file, or its messages would land in the middle of a long line. */
    static Program stockServer(Lab lab, int port, String options) {
        Program linux =
                lab.guest("rping -s " + options + " >/tmp/rping & until rdma resource show cm_id | grep -q 'LISTEN.*:"
                        + port + "'; do usleep 20000; done; echo LISTENING; wait $! && cat /tmp/rping");
        linux.awaitLine("LISTENING");
        return linux;
    }

    private static List<String> pings(Program program) {
        return program.lines().stream()
                .filter(line -> line.contains("ping data: "))
                .map(line -> line.substring(line.indexOf("rdma-ping-")))
                .toList();
    }
}
