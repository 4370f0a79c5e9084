package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The acceptor of {@code docs/data.md}, as it stands there, against Linux. */
class NvmeIT {
    private static final int PORT = 4420;

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    @Test
    void theKernelsHostConnectsItsAdminQueueAndSendsFabricsConnect() throws IOException {
        Program acceptor = startAcceptor();
        Recording recording = lab.recordRoce(folder.resolve("nvme.pcap"));
        Program host = lab.guest("echo transport=rdma,traddr=" + Lab.US + ",trsvcid=" + PORT
                + ",nqn=lab >/dev/nvme-fabrics; dmesg | grep nvme");

        acceptor.awaitLine("queue 0: opcode 0x7f, type 0x01");
        acceptor.awaitLine("queue 0: the peer disconnected");
        assertThat(host.awaitLine("Connect command failed")).endsWith(": 1");
        lab.local(Lab.ROCECM, "analyze", "--check", recording.stop().toString()).awaitSuccess();
    }

    @Test
    void aBadRequestIsRejectedWithItsNvmeStatus() throws IOException {
        startAcceptor();
        // The format, the queue id, and the host's receive and send queue sizes, each little-endian.
        Map<String, Integer> statuses = Map.of(
                "-i 1 -x 0100000020001f00", 2,
                "-i 1 -x 0000090020001f00", 3,
                "-i 1 -x 0000000040003f00", 4,
                "-i 1 -x 0000010001001f00", 5,
                "-i 0 -x 0000000020001f00", 7);
        statuses.forEach((options, status) -> {
            Event rejected = lab.linuxConnect(Lab.US, PORT, options).await("REJECTED");
            assertThat(rejected.number("status")).isEqualTo(28);
            assertThat(rejected.text("data")).as(options).startsWith("00000" + status);
        });
    }

    private Program startAcceptor() throws IOException {
        String source = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Lab.ROOT.resolve("docs/data.md")))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains("public class NvmeAcceptor "))
                .findFirst()
                .orElseThrow();
        Program acceptor = lab.java(Files.writeString(folder.resolve("NvmeAcceptor.java"), source), Lab.US);
        acceptor.awaitLine("listening");
        return acceptor;
    }
}
