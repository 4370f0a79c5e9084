package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The packaged command on Debian's aarch64 JRE, as on a Zynq UltraScale+. The emulator has the host's memory ordering. */
class ArmIT {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    @RegisterExtension
    final Lab lab = new Lab();

    private Program onArm(String line) {
        String root = lab
                .local(Lab.ROOT.resolve("interop/arm-jre").toString())
                .patience(PATIENCE)
                .awaitSuccess()
                .lines()
                .stream()
                .reduce((earlier, later) -> later)
                .orElseThrow();
        return lab.local(Lab.words(
                        "qemu-aarch64 -L %1$s %1$s/jre/bin/java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx128m -jar %2$s %3$s"
                                .formatted(root, Lab.ROOT.resolve("tools/target/rocecm.jar"), line)))
                .patience(PATIENCE);
    }

    @Test
    void theDemoRuns() {
        assertThat(onArm("demo").awaitSuccess().lines()).anyMatch(line -> line.contains("DREP"));
    }

    @Test
    void aConnectionIsProgrammedIntoAMappedFile(@TempDir Path folder) throws IOException {
        Path window = Files.write(folder.resolve("window"), new byte[0x4_0000]);
        String address = "127.63.%d.1:7471".formatted(ProcessHandle.current().pid() % 256);
        Program peer = lab.local(Lab.words(Lab.ROCECM + " listen " + address + " --json --device none --qpns 77"));
        peer.await("listening");
        Program board = onArm("connect " + address + " --json --qpns 2 --hold 10m --device " + window);
        board.await("established");

        ByteBuffer registers = ByteBuffer.wrap(Files.readAllBytes(window)).order(ByteOrder.LITTLE_ENDIAN);
        assertThat(registers.getInt(0x2_0300) & 1).as("QPCONF: enabled").isOne();
        assertThat(registers.getInt(0x2_0348)).as("DESTQPCONF").isEqualTo(77);
        assertThat((long) registers.getInt(0x2_0340))
                .as("SQPSN")
                .isEqualTo(peer.await("established").number("receivePsn"));
        peer.terminate();
        board.awaitSuccess();
    }
}
