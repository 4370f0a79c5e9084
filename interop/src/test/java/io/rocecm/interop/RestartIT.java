package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.ernic.Generation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Our process goes while Linux holds its connections, and another takes its place. */
class RestartIT {
    private static final int COUNT = 200;

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    private final int port = Lab.freshPort();

    @Test
    void aServerWithNothingStoredLetsLinuxInAtOnce() {
        String guid = "--guid " + Lab.freshGuid();
        Program before = lab.listen(Lab.US, port, guid);
        Program orphans = lab.linuxConnect(Lab.US, port, "-n " + COUNT);
        before.await("established", COUNT);
        before.kill();

        Program after = lab.listen(Lab.US, port, guid);
        Recording wire = lab.recordRoce(folder.resolve("stale-server.pcap"));
        Program linux = lab.linuxConnect(Lab.US, port, "");

        QueuePairIT.assertMirrored(after.await("established"), linux.await("QP"));
        assertThat(orphans.await("DISCONNECTED").number("status")).isZero();
        assertThat(after.events()).map(Event::name).containsExactly("listening", "request", "established");
        assertBriefRecovery(wire.stop());
    }

    @Test
    void aClientWithNothingStoredGetsInAtOnce() {
        Program linux = lab.linuxListen(Lab.LINUX, port, "-k");
        Program before = lab.java(LibraryPeer.class);
        for (int i = 0; i < COUNT; i++) {
            before.tell("connect " + Lab.address(Lab.LINUX, port));
        }
        linux.await("QP", COUNT);
        before.kill();

        Recording wire = lab.recordRoce(folder.resolve("stale-client.pcap"));
        Program after = lab.connect(Lab.LINUX, port, "--hold 10m");

        QueuePairIT.assertMirrored(after.await("established"), linux.await("QP"));
        assertThat(linux.await("DISCONNECTED").number("status")).isZero();
        assertBriefRecovery(wire.stop());
    }

    /** Seven messages, and a few more for each offer that a slow guest refuses, but not some for each old connection. */
    private void assertBriefRecovery(Path capture) {
        assertThat(lab.messages(capture))
                .hasSizeBetween(7, COUNT / 4)
                .containsSubsequence(
                        MessageType.REQ, MessageType.DREQ, MessageType.DREP, MessageType.REP, MessageType.RTU)
                .filteredOn(MessageType.DREQ::equals)
                .as("one for each of the three queue pairs that an attempt may try")
                .hasSizeBetween(1, 3);
        assertThat(lab.tshark(capture, "infiniband.cm.rej.reason", "infiniband.cm.rej.reason"))
                .map(Integer::decode)
                .containsOnly(10);
    }

    @Test
    void connectionsOnAMappedDeviceAreAdoptedAndEndFromEitherSide() throws IOException {
        Path registers = Files.write(folder.resolve("registers"), new byte[Generation.V3.windowSize()]);
        Path memory = Files.write(folder.resolve("memory"), new byte[64 << 20]);
        Path journal = folder.resolve("journal");
        String options = "--device %s --dma %s:64M:0x80000000 --state %s --guid %s"
                .formatted(registers, memory, journal, Lab.freshGuid());
        Program before = lab.listen(Lab.US, port, options);
        Program leaving = lab.linuxConnect(Lab.US, port, "-n " + COUNT / 2);
        Program staying = lab.linuxConnect(Lab.US, port, "-n " + COUNT / 2);
        List<Event> established = before.await("established", COUNT);

        Program second = lab.rocecm("listen " + Lab.address(Lab.US_V6, port) + " --device model --state " + journal);
        assertThat(second.awaitExit()).isEqualTo(2);
        assertThat(second.errors()).singleElement().asString().contains(journal + " is in use");
        before.kill();
        byte[] programmed = Files.readAllBytes(registers);

        Program after = lab.listen(Lab.US, port, options + " --trace-regs");
        assertThat(after.events("adopted"))
                .map(RestartIT::agreement)
                .containsExactlyInAnyOrderElementsOf(
                        established.stream().map(RestartIT::agreement).toList());
        assertThat(after.events("register")).isEmpty();
        assertThat(registers).hasBinaryContent(programmed);

        leaving.kill();
        assertThat(after.await("disconnected", COUNT / 2))
                .map(event -> event.text("cause"))
                .containsOnly("peer-disconnected");
        assertThat(staying.events("DISCONNECTED")).isEmpty();
        assertThat(after.terminate()).isZero();
        assertThat(staying.awaitSuccess().events("DISCONNECTED")).hasSize(COUNT / 2);
        assertThat(after.events("disconnected")).hasSize(COUNT);

        // With any queue pair still enabled, a start without the journal would be refused.
        lab.listen(Lab.US, port, "--device " + registers);
    }

    private static List<String> agreement(Event event) {
        return List.of("peer", "local", "localQpn", "remoteQpn", "sendPsn", "receivePsn", "mtu").stream()
                .map(event::text)
                .toList();
    }

    @Test
    void stockRpingCarriesOnThoughWeRestartAtEveryStep() {
        int pings = 3;
        Program ours = lab.java(
                RestartingRpingServer.class,
                Lab.address(Lab.US, port),
                folder.resolve("journal").toString(),
                "" + pings);
        ours.awaitLine("listening");

        Program linux = RpingIT.stockClient(lab, "-v -V -S 64 -a %s -p %s -C %s".formatted(Lab.US, port, pings));

        assertThat(linux.awaitSuccess().lines())
                .filteredOn(line -> line.contains("ping data: "))
                .hasSize(pings);
        assertThat(ours.awaitSuccess().lines()).containsExactly("listening", "18 restarts, PEER_DISCONNECTED, []");
    }

    @Test
    void thirtyClientsInTurnGetIntoSevenQueuePairs() {
        Program ours = lab.listen(Lab.US, port, "--qpns 2-8 --count 30 --guid " + Lab.freshGuid());

        lab.guest("for i in $(seq 30); do cm-probe -h 0 connect %s %s || exit 1; done".formatted(Lab.US, port))
                .awaitSuccess();

        assertThat(ours.awaitSuccess().events("established")).hasSize(30);
        assertThat(ours.events("rejected")).isEmpty();
    }
}
