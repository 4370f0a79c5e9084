package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.codec.cm.MessageType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The lab itself: the other tests prove nothing if it hides a failure. */
class LabIT {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void aGuestCommandGivesItsOutputAndStatus() throws IOException {
        Files.writeString(lab.share().resolve("greeting"), "no newline");
        Program command = lab.guest("cat /share/greeting; exit 3");

        assertThat(command.awaitExit()).isEqualTo(3);
        assertThat(command.lines()).containsExactly("no newline");
        assertThatThrownBy(command::awaitSuccess).hasMessageContaining("no newline");
        assertThatThrownBy(() -> command.await("ESTABLISHED")).hasMessageContaining("no newline");
    }

    @Test
    void aGuestCommandCanBeStopped() {
        assertThat(lab.guest("sleep 1000").terminate()).isEqualTo(143);
    }

    @Test
    void aLostMessageNeverReachesTheWire(@TempDir Path folder) {
        int port = Lab.freshPort();
        Recording wire = lab.recordRoce(folder.resolve("wire.pcap"));
        Loss loss = lab.loseFirst(Loss.From.LINUX, MessageType.REQ);
        Program ours = lab.listen(Lab.US, port, "--count 1 --counters");

        lab.linuxConnect(Lab.US, port, "-h 0").awaitSuccess();

        assertThat(loss.dropped()).isOne();
        long received = ours.await("counters").number("counters/received.req");
        assertThat(lab.tshark(wire.stop(), "infiniband.cm.req", "ip.src")).hasSize((int) received);
    }
}
