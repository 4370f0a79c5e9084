package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections with Linux's Soft-iWARP. Nothing here fails while it awaits an RTR, which its kernel does not survive. */
class IwarpIT {
    private static final String VIA = "--via iwarp ";

    @RegisterExtension
    final Lab lab = new Lab();

    private final int port = Lab.freshPort();

    private record Ends(Program ours, Program linux) {}

    private Ends start(Role role, int ipVersion, String ourOptions, String linuxOptions) {
        if (role == Role.CLIENT) {
            String host = ipVersion == 4 ? Lab.LINUX_IWARP : Lab.LINUX_IWARP_V6;
            Program linux = lab.linuxListen(host, port, linuxOptions);
            return new Ends(lab.connect(host, port, VIA + ourOptions), linux);
        }
        String host = ipVersion == 4 ? Lab.US_IWARP : Lab.US_IWARP_V6;
        Program ours = lab.listen(host, port, VIA + "--count 1 " + ourOptions);
        return new Ends(ours, lab.linuxConnect(host, port, linuxOptions));
    }

    @ParameterizedTest
    @CsvSource({
        "CLIENT, 4, true", "CLIENT, 4, false", "CLIENT, 6, true", "CLIENT, 6, false",
        "SERVER, 4, true", "SERVER, 4, false", "SERVER, 6, true", "SERVER, 6, false"
    })
    void privateDataAndDepthsAgreeAndEitherEndDisconnects(Role role, int ipVersion, boolean weDisconnect) {
        String longest = "ab".repeat(251);
        Ends ends = start(
                role,
                ipVersion,
                "--max-reads-out 3 --max-reads-in 5 --data " + longest + (weDisconnect ? " --hold 1s" : " --hold 5m"),
                "-x cafe -i 3 -o 5" + (weDisconnect ? "" : " -h 200"));

        Event ours = ends.ours().await("established");
        // The event names the depths from our side. Its queue pair would show the depths rounded up to powers of two.
        Event linux = ends.linux().await("ESTABLISHED");
        assertThat(List.of(ours.number("maxReadsOut"), linux.number("initiator_depth")))
                .containsOnly(3L);
        assertThat(List.of(ours.number("maxReadsIn"), linux.number("responder_resources")))
                .containsOnly(5L);
        assertThat((role == Role.CLIENT ? ours : ends.ours().await("request")).text("privateData"))
                .isEqualTo("cafe");
        assertThat((role == Role.CLIENT ? ends.linux().await("CONNECT_REQUEST") : linux).text("data"))
                .isEqualTo(longest);
        assertThat(ends.ours().await("disconnected").text("cause"))
                .isEqualTo(weDisconnect ? "disconnected" : "peer-disconnected");
        assertThat(ends.linux().await("DISCONNECTED").number("status")).isZero();
        assertThat(ends.ours().awaitSuccess().errors()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 6})
    void linuxRejectsWithPrivateData(int ipVersion) {
        Event rejected = start(Role.CLIENT, ipVersion, "", "-r -x 0bad").ours().await("rejected");

        assertThat(List.of(rejected.text("cause"), rejected.text("privateData")))
                .containsExactly("rejected", "0bad");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 6})
    void weRejectWithPrivateData(int ipVersion) {
        assertThat(start(Role.SERVER, ipVersion, "--reject --data 0bad", "")
                        .linux()
                        .await("REJECTED")
                        .text("data"))
                .isEqualTo("0bad");
    }

    @ParameterizedTest
    @CsvSource({Lab.LINUX_IWARP + "," + Lab.US_IWARP, Lab.LINUX_IWARP_V6 + "," + Lab.US_IWARP_V6})
    void nothingListens(String linux, String us) {
        assertThat(lab.connect(linux, port, VIA).await("rejected").text("cause"))
                .isEqualTo("no-listener");
        assertThat(lab.linuxConnect(us, port, "").awaitLine("connect:")).contains("Connection refused");
    }

    /** Linux is established only once it has checked our RTR's CRC, and after a Read we check its response's. */
    @ParameterizedTest
    @CsvSource({"4, read, 0ms", "6, read, 0ms", "4, write, 1s"})
    void peerToPeerWithCrc(int ipVersion, String rtr, String delay) {
        Ends ends = start(
                Role.CLIENT,
                ipVersion,
                "--hold 5m --counters --peer-to-peer " + rtr + " --first-fpdu-delay " + delay,
                "-i 1 -o 1 -h 200");

        assertThat(ends.linux().await("ESTABLISHED").number("status")).isZero();
        assertThat(ends.ours().await("disconnected").text("cause")).isEqualTo("peer-disconnected");
        assertThat(ends.ours().await("counters").number("counters/sent.rtr")).isOne();
    }

    @Test
    void linuxTakesRevision1() {
        Ends ends = start(Role.CLIENT, 4, "--mpa-revision 1 --data 6869 --hold 5m", "-x cafe -h 200");

        assertThat(ends.linux().await("CONNECT_REQUEST").text("data")).isEqualTo("6869");
        assertThat(ends.ours().await("established").text("privateData")).isEqualTo("cafe");
    }

    @ParameterizedTest
    @ValueSource(strings = {Lab.US_IWARP, Lab.US_IWARP_V6})
    void rpingsDataSurvivesOurFramingWithCrc(String host) {
        Program ours = lab.java(IwarpPeer.class, "rping", Lab.address(host, port));
        ours.await("LISTENING");
        Program rping = lab.guest("rping -c -a " + host + " -p " + port + " -C 3 -S 4001 -V -v");

        assertThat(rping.awaitSuccess().lines())
                .filteredOn(line -> line.startsWith("ping data: rdma-ping-"))
                .hasSize(3);
        assertThat(ours.awaitSuccess().lines()).contains("PEER_DISCONNECTED the peer disconnected");
    }

    @Test
    void linuxsTerminateIsUnderstood() {
        lab.linuxListen(Lab.LINUX_IWARP, port, "-i 1 -o 1");

        assertThat(lab.java(IwarpPeer.class, "send", Lab.address(Lab.LINUX_IWARP, port))
                        .awaitLine("PEER_"))
                .startsWith("PEER_TERMINATED")
                .endsWith("DDP untagged: no receive buffer");
    }
}
