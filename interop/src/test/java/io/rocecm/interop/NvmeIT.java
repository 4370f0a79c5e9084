package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The acceptor of the docs, as it stands there today and stood in each release, against Linux. */
class NvmeIT {
    static final String ACCEPTOR = "NvmeAcceptor";
    private static final int PORT = 4420;

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    static Stream<Release> releases() {
        return Stream.concat(Stream.of(Release.TODAY), Release.earlier().stream());
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theKernelsHostConnectsItsAdminQueueAndSendsFabricsConnect(Release release) throws IOException {
        Program acceptor = startAcceptor(release);
        Recording recording = lab.recordRoce(folder.resolve("nvme.pcap"));
        Program host = lab.guest("echo transport=rdma,traddr=" + Lab.US + ",trsvcid=" + PORT
                + ",nqn=lab >/dev/nvme-fabrics; dmesg -c | grep nvme");

        acceptor.awaitLine("queue 0: opcode 0x7f, type 0x01");
        acceptor.awaitLine("queue 0: the peer disconnected");
        assertThat(host.awaitLine("Connect command failed")).endsWith(": 1");
        lab.local(Lab.ROCECM, "analyze", "--check", recording.stop().toString()).awaitSuccess();
    }

    @Test
    void aBadRequestIsRejectedWithItsNvmeStatus() throws IOException {
        startAcceptor(Release.TODAY);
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

    /** As that release's docs and libraries made it, on today's libraries. */
    private Program startAcceptor(Release release) throws IOException {
        String source = release.javaBlocks(".*").stream()
                .filter(block -> Release.programIn(block).anyMatch(ACCEPTOR::equals))
                .findFirst()
                .orElseThrow();
        Program acceptor = lab.host(Release.TODAY.java(folder, release.compile(source, folder), Lab.US));
        acceptor.awaitLine("listening");
        return acceptor;
    }
}
