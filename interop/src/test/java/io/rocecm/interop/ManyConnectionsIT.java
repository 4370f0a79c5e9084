package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A hundred requests leave together, and all the connections are open at the same time. */
class ManyConnectionsIT {
    private static final int COUNT = 100;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void fromLinux() {
        int port = Lab.freshPort();
        Program ours = lab.listen(Lab.US, port, "");
        Program linux = lab.linuxConnect(Lab.US, port, "-n " + COUNT);
        assertAllMirrored(ours, linux);
        assertThat(ours.events("disconnected")).isEmpty();

        ours.terminate();

        assertThat(linux.awaitSuccess().events("DISCONNECTED")).hasSize(COUNT);
    }

    @Test
    void toLinux() {
        int port = Lab.freshPort();
        Program ours = lab.java(LibraryPeer.class);
        Program linux = lab.linuxListen(Lab.LINUX, port, "-n " + COUNT);
        for (int i = 0; i < COUNT; i++) {
            ours.tell("connect " + Lab.address(Lab.LINUX, port));
        }
        assertAllMirrored(ours, linux);
        assertThat(ours.events("ended")).isEmpty();

        ours.tell("disconnect");

        assertThat(linux.awaitSuccess().events("DISCONNECTED")).hasSize(COUNT);
        assertThat(ours.await("ended", COUNT))
                .map(ended -> ended.text("reason"))
                .containsOnly("DISCONNECTED");
    }

    private static void assertAllMirrored(Program ours, Program linux) {
        List<Event> established = ours.await("established", COUNT);
        Map<Long, Event> byOurQpn =
                linux.await("QP", COUNT).stream().collect(Collectors.toMap(qp -> qp.number("dest_qpn"), qp -> qp));
        assertThat(established)
                .map(event -> event.number("localQpn"))
                .containsExactlyInAnyOrderElementsOf(byOurQpn.keySet());
        established.forEach(event -> QueuePairIT.assertMirrored(event, byOurQpn.get(event.number("localQpn"))));
    }
}
