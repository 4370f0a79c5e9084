package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.tools.cli.Exit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command, with a file for a board and with networks that are broken. */
class DoctorCommandTest {
    private final String us = Invocation.freshLoopback();
    private final String peer = Invocation.freshLoopback();

    @TempDir
    private Path scratch;

    private static List<String> doctor(int status, String line) {
        Invocation.Result result = Invocation.run(("doctor " + line).split(" "));
        assertThat(result.status()).as(result.toString()).isEqualTo(status);
        return result.out();
    }

    private static void assertFails(String line, String check, String advice) {
        assertThat(doctor(Exit.FAILED, line))
                .filteredOn(shown -> shown.startsWith("FAILED"))
                .singleElement()
                .asString()
                .contains(" " + check + " ", advice);
    }

    private Invocation listener(String options) throws InterruptedException {
        return Invocation.start(("listen " + peer + ":7471 --device none" + options).split(" "))
                .awaitOutput("listening");
    }

    /** As RecoNIC's examples leave it: 8 queue pairs, and retries that are not fatal. */
    private Path recoNic() throws IOException {
        ByteBuffer bar = ByteBuffer.allocate(0x8_0000).order(ByteOrder.LITTLE_ENDIAN);
        bar.putInt(0x6_0000, 0x0821).putInt(0x6_0004, 0x000A_0004);
        bar.putInt(
                0x6_0070,
                ByteBuffer.wrap(ServiceAddress.parseHost(us).getAddress()).getInt());
        IntStream.rangeClosed(2, 8).forEach(qpn -> bar.putInt(0x6_013C + qpn * 0x100, 0x0040_0040));
        return Files.write(scratch.resolve("resource2"), bar.array());
    }

    @ParameterizedTest
    @ValueSource(strings = {"udp", "qp1"})
    void aPeersCmAnswersWithoutItsListenerHearingOfIt(String via) throws InterruptedException {
        Invocation listener = listener("");
        List<String> lines = doctor(Exit.DONE, peer + " --json --via " + via + " --address " + us);

        assertThat(listener.interrupt().out()).noneMatch(line -> line.contains("request from"));
        assertThat(Docs.find("\"name\":\"(.*?)\"", String.join("\n", lines)))
                .containsExactly(
                        "window",
                        "generation",
                        "read-back",
                        "bring-up",
                        "dma",
                        "qp1",
                        "address",
                        "port",
                        "route",
                        "neighbour",
                        "mtu",
                        "peer");
        assertThat(lines.get(0)).contains("\"verdict\":\"warned\"", "this is the model");
        assertThat(lines.get(11))
                .startsWith("{\"type\":\"check\",\"name\":\"peer\",\"verdict\":\"passed\",\"message\":");
        assertThat(lines.get(12))
                .matches("\\{\"type\":\"summary\",\"passed\":1[01],\"failed\":0,\"warned\":1,\"skipped\":[01]}");
    }

    @Test
    void aPortIsConnectedToAndAPeersSmallerMtuFound() throws InterruptedException {
        Invocation listener = listener(" --mtu 512");
        assertFails(peer + ":7471 --device none", "mtu", "its MTU is 512");
        assertThat(doctor(Exit.DONE, peer + ":7471 --device none --mtu 512"))
                .anyMatch(line -> line.endsWith("accepted a connection"));
        assertThat(doctor(Exit.DONE, peer + ":7472 --device none --mtu 512"))
                .anyMatch(line -> line.matches("warned +peer .*"));
        assertFails("--device none --address " + peer, "port", "4791");
        listener.interrupt();
    }

    @Test
    void aSilentPeerAndALinkThatIsTooSmall() {
        assertFails(peer + " --device none", "peer", "UDP port 4791 gets through");
        assertFails(peer + " --device none --mtu 4096 --link-mtu 1500", "mtu", "--mtu 1024");
    }

    @Test
    void theDocumentedQpnsSuitRecoNicWhichIsLeftAsItWas() throws IOException {
        Path bar = recoNic();
        byte[] before = Files.readAllBytes(bar);
        String qpns = Docs.find("--device \\$BAR\\S+ (--qpns \\S+)", Docs.read(Docs.ROOT.resolve("docs/ernic.md")))
                .get(0);

        assertThat(doctor(Exit.DONE, "--device " + bar + "@0x40000 " + qpns))
                .anyMatch(line -> line.matches("warned +bring-up +XRNICADCONF bit 2.*"));
        assertFails("--device " + bar, "generation", "0x40000 further on");
        assertFails("--device " + bar + "@0x40000 --address " + peer, "address", "holds the address " + us);
        assertFails(
                "--device " + bar + "@0x40000 --address " + us + " --mac 02:00:00:00:00:07",
                "address",
                "holds the MAC");
        assertThat(bar).hasBinaryContent(before);
    }

    @Test
    void aPlainFileIsNotTakenForALaterGeneration() throws IOException {
        Path file = Files.write(scratch.resolve("zeros"), new byte[0x4_0000]);
        assertFails("--generation v1 --qpns 2-8 --device " + file, "bring-up", "switched off");
    }

    @Test
    void aWindowThatIsMissingOrInUse() throws IOException {
        assertFails("--device " + scratch.resolve("uio7"), "window", "does not exist");
        Path bar = recoNic();
        try (RegisterWindow other = RegisterWindow.map(bar, 0x4_0000, 0x4_0000)) {
            assertThat(doctor(Exit.DONE, "--device " + other))
                    .anyMatch(line -> line.matches("warned +window +another driver.*"))
                    .anyMatch(line -> line.matches("skipped +read-back .*"));
        }
    }

    @ParameterizedTest
    @CsvSource({"--qpns 2-8, true", "--via qp1, true", "--qpns 2-8 --device model, false", "--trace-regs, false"})
    void aForgottenDeviceIsPointedOut(String options, boolean warned) throws InterruptedException {
        String errors = Invocation.start(("listen " + us + ":7471 " + options).split(" "))
                .awaitOutput("listening")
                .interrupt()
                .err();
        assertThat(errors.contains("no --device was given")).as(errors).isEqualTo(warned);
    }
}
