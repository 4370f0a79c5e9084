package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** One end dies without a word and comes back with the same GUID and QPN, so the other holds a stale connection. */
class CrashIT {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void ourRestartedClientTriesAnotherQpn(@TempDir Path folder) {
        int port = Lab.freshPort();
        Program linux = lab.linuxListen(Lab.LINUX, port, "-k");
        Program before = lab.connect(Lab.LINUX, port, "--hold 10m");
        long oldQpn = before.await("established").number("localQpn");
        linux.await("QP");
        before.kill();

        Recording wire = lab.recordRoce(folder.resolve("wire.pcap"));
        Event established = lab.connect(Lab.LINUX, port, "--hold 10m").await("established");

        QueuePairIT.assertMirrored(established, linux.await("QP"));
        assertThat(established.number("localQpn")).isNotEqualTo(oldQpn);
        assertThat(linux.await("DISCONNECTED").number("status")).isZero();
        assertThat(rejectReasons(wire)).containsOnly(10);
    }

    @Test
    void ourRestartedServerAcceptsTheRepeatedRequest(@TempDir Path folder) {
        int port = Lab.freshPort();
        Program before = lab.listen(Lab.US, port, "");
        Program orphan = lab.linuxConnect(Lab.US, port, "");
        before.await("established");
        before.kill();

        Recording wire = lab.recordRoce(folder.resolve("wire.pcap"));
        Program after = lab.listen(Lab.US, port, "");
        Program linux = lab.linuxConnect(Lab.US, port, "");

        QueuePairIT.assertMirrored(after.await("established"), linux.await("QP"));
        assertThat(orphan.await("DISCONNECTED").number("status")).isZero();
        assertThat(rejectReasons(wire)).containsOnly(10);
    }

    /** Both roles in one test, since it takes two boots: only after a boot are Linux's QPNs the same again. */
    @Test
    void weDropConnectionsThatLinuxLostInAPowerCut() {
        int port = Lab.freshPort();
        Program ours = lab.java(LibraryPeer.class);
        ours.tell("listen " + Lab.address(Lab.US, port));
        ours.await("listening");
        lab.crashAndReboot();
        lab.linuxConnect(Lab.US, port, "");
        Event asServer = ours.await("established");
        lab.linuxListen(Lab.LINUX, port, "");
        ours.tell("connect " + Lab.address(Lab.LINUX, port));
        Event asClient = ours.await("established");

        lab.crashAndReboot();

        assertThat(lab.linuxConnect(Lab.US, port, "").await("REJECTED").number("status"))
                .isEqualTo(10);
        assertEndedAsStale(ours.await("ended"), asServer);

        Program server = lab.linuxListen(Lab.LINUX, port, "-k");
        ours.tell("connect " + Lab.address(Lab.LINUX, port));
        assertThat(server.await("REJECTED").number("status")).isEqualTo(10);
        assertEndedAsStale(ours.await("ended"), asClient);
        QueuePairIT.assertMirrored(ours.await("established"), server.await("QP"));

        Program client = lab.linuxConnect(Lab.US, port, "");
        QueuePairIT.assertMirrored(ours.await("established"), client.await("QP"));
    }

    private static void assertEndedAsStale(Event ended, Event established) {
        assertThat(ended.number("connection")).isEqualTo(established.number("connection"));
        assertThat(ended.text("reason")).isEqualTo("STALE");
    }

    private List<Integer> rejectReasons(Recording wire) {
        return lab.tshark(wire.stop(), "infiniband.cm.rej.reason", "infiniband.cm.rej.reason").stream()
                .map(Integer::decode)
                .toList();
    }
}
