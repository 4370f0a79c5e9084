package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Our probes, against a Linux that lives and one whose power is cut. */
class KeepAliveIT {
    private static final String SECOND_ADDRESS = "192.0.2.2";

    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @EnumSource
    void linuxAnswersAndItsApplicationHearsNothing(Role role, @TempDir Path folder) {
        Recording wire = lab.recordRoce(folder.resolve("keep-alive-" + role + ".pcap"));
        Program answers = watchForAnswers(Lab.US, 4);
        Role.Ends ends = role.start(lab, "--keep-alive 200ms --guid " + Lab.freshGuid(), "");
        answers.awaitSuccess();

        assertThat(ends.ours().events("disconnected")).isEmpty();
        ends.ours().terminate();
        assertThat(ends.linux().awaitSuccess().events())
                .map(Event::name)
                .filteredOn(name -> !List.of("LISTENING", "CONNECT_REQUEST").contains(name))
                .containsExactly("ESTABLISHED", "QP", "DISCONNECTED");
        Path capture = wire.stop();
        assertThat(lab.messages(capture)).doesNotContain(MessageType.REJ);
        if (role == Role.CLIENT) {
            assertThat(lab.tshark(capture, "infiniband.mad.method == 0x81", "infiniband.mad.status"))
                    .containsOnly("0x000c");
        }
    }

    /** Ends when Linux has sent so many RTUs to that address. */
    private Program watchForAnswers(String ours, int count) {
        return lab.watchRoce("dst " + ours + " and udp[44:2] == " + MessageType.RTU.attributeId(), count);
    }

    /** Three endpoints in one test, since a boot is slow. */
    @Test
    void aPowerCutFreesTheQueuePairs() {
        int port = Lab.freshPort();
        lab.host(Lab.words("ip address add " + SECOND_ADDRESS + "/24 dev roce0"))
                .awaitSuccess();
        lab.afterwards(() -> lab.host(Lab.words("ip address del " + SECOND_ADDRESS + "/24 dev roce0"))
                .awaitSuccess());
        Program answered = watchForAnswers(SECOND_ADDRESS, 1);
        Program server = lab.linuxListen(Lab.LINUX, port, "");
        Program client = lab.connect(
                Lab.LINUX, port, "--hold 10m --keep-alive 1s --from " + SECOND_ADDRESS + " --guid " + Lab.freshGuid());
        server.await("QP");
        Program eager = fullServer(Lab.US, port, "1s");
        // Last, so that the rebooted Linux offers none of these QPNs, which would give a connection away as stale.
        Program patient = fullServer(Lab.US_V6, port, "1h");
        answered.awaitSuccess();
        assertThat(lab.linuxConnect(Lab.US_V6, port, "").await("REJECTED").number("status"))
                .isOne();
        assertThat(List.of(client, eager, patient))
                .allMatch(ours -> ours.events("disconnected").isEmpty());

        lab.crashAndReboot();

        assertUnreachable(client, 1);
        assertUnreachable(eager, 7);
        assertThat(patient.events("disconnected")).isEmpty();
        Event linux = lab.linuxConnect(Lab.US_V6, port, "").await("QP");
        QueuePairIT.assertMirrored(patient.await("established"), linux);
        assertUnreachable(patient, 7);
        linux = lab.linuxConnect(Lab.US, port, "").await("QP");
        QueuePairIT.assertMirrored(eager.await("established"), linux);
    }

    private Program fullServer(String host, int port, String idle) {
        Program ours = lab.listen(host, port, "--qpns 2-8 --keep-alive " + idle + " --guid " + Lab.freshGuid());
        lab.linuxConnect(host, port, "-n 7");
        ours.await("established", 7);
        return ours;
    }

    private static void assertUnreachable(Program ours, int count) {
        assertThat(ours.await("disconnected", count))
                .map(event -> event.text("cause"))
                .containsOnly("unreachable");
    }
}
