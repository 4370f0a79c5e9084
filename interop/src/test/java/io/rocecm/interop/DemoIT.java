package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The first thing that a new user runs, and opens in Wireshark. */
class DemoIT {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void tsharkReadsTheCaptureAsOneWholeConnection(@TempDir Path folder) {
        Path capture = folder.resolve("demo.pcap");
        lab.local(Lab.ROCECM, "demo", "--pcap", capture.toString()).awaitSuccess();

        assertThat(lab.tshark(capture, "infiniband.mad", "_ws.col.Info"))
                .containsExactly(
                        "CM: ConnectRequest",
                        "CM: ConnectReply",
                        "CM: ReadyToUse",
                        "CM: DisconnectRequest",
                        "CM: DisconnectReply");
        assertThat(lab.tshark(capture, "_ws.malformed or _ws.expert.severity >= warning", "frame.number"))
                .isEmpty();
    }
}
