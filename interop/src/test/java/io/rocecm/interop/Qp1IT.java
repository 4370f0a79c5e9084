package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.ernic.Generation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** CM messages through the model's QP1, with so few queue pairs and slots that all are reused several times. */
class Qp1IT {
    static final int FIRST_QPN = 2;
    static final int LAST_QPN = 9;
    static final int DEPTH = 8;
    static final int ROUNDS = 8;
    static final int AT_ONCE = 4;

    private static final int COUNT = ROUNDS * AT_ONCE;
    private static final long PSN_MASK = 0xFF_FFFF;

    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @EnumSource
    void asClient(Generation generation) {
        int port = Lab.freshPort();
        Program linux = lab.linuxListen(Lab.LINUX, port, "-h 0 -n " + COUNT);
        Program ours = lab.java(Qp1Client.class, generation.name(), Lab.address(Lab.LINUX, port));

        assertEveryConnectionMirrored(ours, linux);
    }

    @ParameterizedTest
    @CsvSource({
        "v1, 192.0.2.1, --wire raw:roce0",
        "v3, 2001:db8:1::1, --wire raw:roce0 --interrupts",
        "v4, 192.0.2.1, --wire udp"
    })
    void asServer(String generation, String host, String wire) {
        int port = Lab.freshPort();
        Program ours = lab.listen(
                host,
                port,
                "--via qp1 --trace-regs --generation %s %s --qpns %d-%d --count %d --qp1-depth %6$d --send-depth %6$d --receive-depth %6$d"
                        .formatted(generation, wire, FIRST_QPN, LAST_QPN, COUNT, DEPTH));
        // A round needs the queue pairs of the last but one, which Linux's ACK timeout holds in TIMEWAIT for 2.1 s.
        Program linux = lab.guest(
                "for round in $(seq %d); do [ $round = 1 ] || sleep 1.6; cm-probe -h 0 -n %d connect %s %d || exit; done"
                        .formatted(ROUNDS, AT_ONCE, host, port));

        assertEveryConnectionMirrored(ours, linux);
    }

    private static void assertEveryConnectionMirrored(Program ours, Program linux) {
        assertThat(ours.awaitSuccess().errors())
                .as("what the model saw the driver do wrong")
                .filteredOn(line -> !line.startsWith("SLF4J"))
                .isEmpty();
        List<Event> theirs = linux.awaitSuccess().events("QP");
        List<Event> established = ours.events("established");
        assertThat(theirs).hasSize(COUNT);
        assertThat(established).hasSize(COUNT);

        Map<Long, Event> byPeer =
                established.stream().collect(Collectors.toMap(event -> event.number("remoteQpn"), event -> event));
        theirs.forEach(qp -> QueuePairIT.assertMirrored(byPeer.get(qp.number("qpn")), qp));
        assertThat(enabled(ours))
                .containsExactlyInAnyOrderElementsOf(theirs.stream()
                        .map(qp -> List.of(
                                qp.number("dest_qpn"),
                                qp.number("qpn"),
                                qp.number("rq_psn"),
                                (qp.number("sq_psn") - 1) & PSN_MASK,
                                (long) DEPTH << 16 | DEPTH))
                        .toList());
        assertThat(theirs).map(qp -> qp.number("dest_qpn")).containsOnly(2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
        assertThat(ours.events("register"))
                .filteredOn(write -> write.json().path("qpn").asInt() == 1
                        && write.text("register").equals("SQPI"))
                .map(write -> write.number("value"))
                .as("QP1's send doorbell")
                .hasSizeGreaterThan(4 * DEPTH)
                .allMatch(index -> index <= DEPTH);
    }

    /** What a data queue pair's registers held each time that it was enabled. */
    private static List<List<Long>> enabled(Program ours) {
        Map<Long, Map<String, Long>> held = new HashMap<>();
        List<List<Long>> all = new ArrayList<>();
        for (Event write : ours.events("register")) {
            long qpn = write.json().path("qpn").asLong();
            Map<String, Long> registers = held.computeIfAbsent(qpn, none -> new HashMap<>());
            boolean wasOn = (registers.getOrDefault("QPCONF", 0L) & 1) == 1;
            registers.put(write.text("register"), write.number("value"));
            if (qpn >= FIRST_QPN && !wasOn && (registers.getOrDefault("QPCONF", 0L) & 1) == 1) {
                all.add(List.of(
                        qpn,
                        registers.get("DESTQPCONF"),
                        registers.get("SQPSN"),
                        registers.get("LSTRQREQ") & PSN_MASK,
                        registers.get("QDEPTH")));
            }
        }
        return all;
    }
}
