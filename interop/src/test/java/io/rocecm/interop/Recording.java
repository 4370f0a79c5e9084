package io.rocecm.interop;

import java.nio.file.Path;

/** What tcpdump sees on one of the lab's bridges: a witness that shares no code with us. */
final class Recording {
    private static final String END_MARK = "udp dst port 9";

    private final Lab lab;
    private final String guestAddress;
    private final String filter;
    private final Path file;
    private final Path withMark;
    private final Program tcpdump;

    Recording(Lab lab, String bridge, String guestAddress, String filter, Path file) {
        this.lab = lab;
        this.guestAddress = guestAddress;
        this.filter = filter;
        this.file = file;
        withMark = Path.of(file + ".marked");
        tcpdump = lab.host(Lab.words(
                "tcpdump -Z root -n -q -l --print --immediate-mode -s 9216 -B 32768 -i " + bridge,
                "-w",
                withMark.toString(),
                "(" + filter + ") or " + END_MARK));
        tcpdump.awaitLine("listening on");
    }

    /** Ends the recording, and gives a file with every frame up to now. */
    Path stop() {
        // A signal makes tcpdump drop what it has not read yet, so first wait until it has read a last datagram.
        lab.host("bash", "-c", "echo >/dev/udp/" + guestAddress + "/9").awaitSuccess();
        tcpdump.awaitLine(guestAddress + ".9: UDP, length 1");
        tcpdump.terminate();
        lab.local(Lab.words("tcpdump -Z root -r", withMark.toString(), "-w", file.toString(), filter))
                .awaitSuccess();
        return file;
    }
}
