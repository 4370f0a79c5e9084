package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Linux dies without a word and comes back with the same GUID and QPN, so we hold a stale connection. */
class CrashIT {
    @RegisterExtension
    final Lab lab = new Lab();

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
}
