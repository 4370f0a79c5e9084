package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.interop.Role.Ends;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What we write to the registers, against what Linux says of its own queue pair. */
class QueuePairIT {
    private static final long PSN_MASK = 0xFF_FFFF;
    private static final long LINUX_MAC = 0x0200_0000_0111L;

    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @CsvSource({
        "CLIENT, 192.0.2.1, 192.0.2.11",
        "SERVER, 192.0.2.1, 192.0.2.11",
        "CLIENT, 2001:db8:1::1, 2001:db8:1::11",
        "SERVER, 2001:db8:1::1, 2001:db8:1::11"
    })
    void ourRegistersMirrorLinux(Role role, String ourHost, String linuxHost) throws UnknownHostException {
        Ends ends = role.start(lab, ourHost, linuxHost, "--trace-regs --max-reads-out 8", "-i 4 -o 2");
        Event ours = ends.ours().await("established");
        Event linux = ends.linux().await("QP");

        assertMirrored(ours, linux);
        assertThat(ours.number("maxReadsOut")).isEqualTo(4);
        assertThat(ours.number("maxReadsIn")).isEqualTo(2);
        Map<String, Event> registers = registers(ends.ours(), linux.number("dest_qpn"));
        assertThat(registers.get("DESTQPCONF").number("value")).isEqualTo(linux.number("qpn"));
        assertThat(registers.get("SQPSN").number("value")).isEqualTo(linux.number("rq_psn"));
        assertThat(registers.get("LSTRQREQ").number("value") & PSN_MASK)
                .isEqualTo((linux.number("sq_psn") - 1) & PSN_MASK);
        assertThat(256L << registers.get("QPCONF").number("fields/mtu"))
                .isEqualTo(linux.number("mtu"))
                .isEqualTo(1024);
        assertThat(registers.get("QPCONF").number("fields/enable")).isOne();
        assertThat(registers.get("MACDESADDMSB").number("value") << 32
                        | registers.get("MACDESADDLSB").number("value"))
                .isEqualTo(LINUX_MAC);
        assertThat(destination(registers)).isEqualTo(InetAddress.getByName(linuxHost));
    }

    @ParameterizedTest
    @CsvSource({"CLIENT, RTU", "SERVER, REP"})
    void enableIsWrittenLastAndBeforeLinuxMaySend(Role role, String permission) {
        int port = Lab.freshPort();
        Program ours = lab.java(LibraryPeer.class);
        Program linux;
        if (role == Role.CLIENT) {
            linux = lab.linuxListen(Lab.LINUX, port, "");
            ours.tell("connect " + Lab.address(Lab.LINUX, port));
        } else {
            ours.tell("listen " + Lab.address(Lab.US, port));
            ours.await("listening");
            linux = lab.linuxConnect(Lab.US, port, "");
        }
        Event agreed = ours.await("established");
        Event queuePair = linux.await("QP");

        List<Event> before = ours.events().stream()
                .takeWhile(event ->
                        !(event.name().equals("sent") && event.text("message").equals(permission)))
                .toList();
        List<Event> writes = writesTo(before, agreed.number("localQpn"));
        assertThat(before).doesNotContain(agreed);
        assertThat(writes).isEqualTo(writesTo(ours.events(), agreed.number("localQpn")));
        assertThat(writes)
                .filteredOn(write -> write.json().at("/fields/enable").asInt() == 1)
                .containsExactly(writes.get(writes.size() - 1));

        assertMirrored(agreed, queuePair);
        // The client's retry count serves both ends, while each end sets the other's RNR retry count.
        assertThat(agreed.number("retryCount")).isEqualTo(queuePair.number("retry"));
        assertThat(agreed.number("rnrRetryCount")).isEqualTo(7);
        assertThat(queuePair.number("rnr_retry")).isEqualTo(3);
    }

    @Test
    void linuxAsClientKeepsToOurDepths() {
        Ends ends = Role.SERVER.start(lab, "--max-reads-out 2 --max-reads-in 8", "-i 32 -o 32");
        Event linux = ends.linux().await("QP");

        assertMirrored(ends.ours().await("established"), linux);
        assertThat(linux.number("max_rd_atomic")).isEqualTo(8);
        assertThat(linux.number("max_dest_rd_atomic")).isEqualTo(2);
    }

    @Test
    void linuxAsServerTakesOurSmallerMtu() {
        Ends ends = Role.CLIENT.start(lab, "--mtu 512", "");
        Event linux = ends.linux().await("QP");

        assertMirrored(ends.ours().await("established"), linux);
        assertThat(linux.number("mtu")).isEqualTo(512);
    }

    @ParameterizedTest
    @CsvSource({
        "CLIENT, 192.0.2.1, 192.0.2.11, ip, ip.dsfield",
        "SERVER, 192.0.2.1, 192.0.2.11, ip, ip.dsfield",
        "CLIENT, 2001:db8:1::1, 2001:db8:1::11, ipv6, ipv6.tclass",
        "SERVER, 2001:db8:1::1, 2001:db8:1::11, ipv6, ipv6.tclass"
    })
    void theClientsTrafficClassServesBothEnds(
            Role role, String ourHost, String linuxHost, String layer, String field, @TempDir Path folder) {
        Recording wire = lab.recordRoce(folder.resolve("wire.pcap"));
        Ends ends = role == Role.CLIENT
                ? role.start(lab, ourHost, linuxHost, "--traffic-class 104", "-h 0")
                : role.start(lab, ourHost, linuxHost, "", "-t 104 -h 0");

        assertThat(ends.linux().awaitSuccess().await("QP").number("traffic_class"))
                .isEqualTo(104);
        assertThat(lab.tshark(wire.stop(), layer + ".src == " + ourHost, field))
                .hasSizeGreaterThanOrEqualTo(2)
                .map(Integer::decode)
                .containsOnly(104);
    }

    @ParameterizedTest
    @EnumSource
    void aDisconnectDisablesTheQueuePair(Role role) {
        Ends ends = role.start(lab, "--trace-regs", "-h 0");
        long qpn = ends.ours().await("established").number("localQpn");

        Stream<Long> enableBits = Stream.generate(() -> ends.ours().await("register"))
                .filter(write -> write.json().path("qpn").asLong() == qpn)
                .filter(write -> write.text("register").equals("QPCONF"))
                .map(write -> write.number("fields/enable"));
        assertThat(enableBits.dropWhile(bit -> bit == 0).limit(2)).containsExactly(1L, 0L);
    }

    /** Our {@code established} event against cm-probe's {@code QP} line. */
    static void assertMirrored(Event ours, Event linux) {
        Map.of(
                        "localQpn", "dest_qpn",
                        "remoteQpn", "qpn",
                        "sendPsn", "rq_psn",
                        "receivePsn", "sq_psn",
                        "mtu", "mtu",
                        "maxReadsOut", "max_dest_rd_atomic",
                        "maxReadsIn", "max_rd_atomic")
                .forEach((our, its) -> assertThat(ours.number(our))
                        .as("our %s and Linux's %s", our, its)
                        .isEqualTo(linux.number(its)));
    }

    private static List<Event> writesTo(List<Event> events, long qpn) {
        return events.stream()
                .filter(event -> event.name().equals("register")
                        && event.json().path("qpn").asLong() == qpn)
                .toList();
    }

    /** The last write to each register of a queue pair. */
    private static Map<String, Event> registers(Program ours, long qpn) {
        Map<String, Event> last = new HashMap<>();
        writesTo(ours.events(), qpn).forEach(write -> last.put(write.text("register"), write));
        return last;
    }

    private static InetAddress destination(Map<String, Event> registers) throws UnknownHostException {
        int words = registers.get("QPCONF").number("fields/ipv6") == 1 ? 4 : 1;
        ByteBuffer address = ByteBuffer.allocate(words * Integer.BYTES);
        for (int word = words; word >= 1; word--) {
            address.putInt((int) registers.get("IPDESADDR" + word).number("value"));
        }
        return InetAddress.getByAddress(address.array());
    }
}
