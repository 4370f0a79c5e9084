package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One wrong value in our registers must stop a transfer with Linux, and {@code analyze} must say which it was. */
class CorruptionIT {
    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "nothing,     0x00, 0,      it was read,       '\"errors\":0'",
        "DESTQPCONF,  0x48, 0x100,  TransferException, wrong-qpn",
        "SQPSN,       0x40, 1,      TransferException, unexpected-psn",
        "LSTRQREQ,    0x44, -1,     it hung,           unexpected-psn",
        "QPCONF,      0x00, -0x100, it hung,           mtu-mismatch"
    })
    void anErrorIn(String register, String offset, String error, String outcome, String finding, @TempDir Path folder) {
        Recording recording = lab.recordRoce(folder.resolve("corrupted.pcap"));
        int port = Lab.freshPort();
        RpingIT.stockServer(lab, port, "-S 3072 -a " + Lab.LINUX + " -p " + port);
        Program ours = lab.java(CorruptedClient.class, Lab.address(Lab.LINUX, port), offset, error);

        assertThat(ours.awaitSuccess().awaitLine("outcome")).as(register).contains(outcome);
        lab.local(Lab.ROCECM, "analyze", "--json", recording.stop().toString()).awaitLine(finding);
    }
}
