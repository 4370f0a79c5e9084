package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.decode.DecodedFrame;
import io.rocecm.capture.decode.DecodedLayer;
import io.rocecm.capture.decode.Decoder;
import io.rocecm.capture.file.CaptureReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Wireshark's dissector is a reading of the same formats by other people. */
class TsharkFieldsIT {
    /**
     * Our layer, the prefix of tshark's names, then pairs of our field and tshark's. The REQ's flow label and packet rate
     * are left out, since tshark 4.0 misreads them, and it has no fields for MRA or SIDR.
     */
    private static final String NAMES = """
            Ethernet|eth.|source src|destination dst|etherType type
            VLAN|vlan.|id id|priority priority
            IPv4|ip.|source src|destination dst|identification id|totalLength len|hopLimit ttl
            IPv4|ip.|trafficClass dsfield|checksum checksum
            IPv6|ipv6.|source src|destination dst|flowLabel flow|payloadLength plen|hopLimit hlim|trafficClass tclass
            UDP|udp.|sourcePort srcport|destinationPort dstport|length length
            BTH|infiniband.bth.|opcode opcode|solicited se|migrationRequest m|padCount padcnt|version tver|partitionKey p_key
            BTH|infiniband.bth.|destinationQp destqp|ackRequest a|psn psn
            DETH|infiniband.deth.|queueKey q_key|sourceQp srcqp
            RETH|infiniband.reth.|virtualAddress va|remoteKey r_key|length dmalen
            AETH|infiniband.aeth.|syndrome syndrome|msn msn
            MAD|infiniband.mad.|baseVersion baseversion|managementClass mgmtclass|classVersion classversion|method method
            MAD|infiniband.mad.|status status|transactionId transactionid|attributeId attributeid|attributeModifier attributemodifier
            REQ|infiniband.cm.|localCommId req
            REQ|infiniband.cm.req.|serviceId serviceid|localCaGuid localcaguid|localQueueKey localqkey|localQpn localqpn
            REQ|infiniband.cm.req.|responderResources responderres|localEecn localeecn|initiatorDepth initdepth|remoteEecn remoteeecn
            REQ|infiniband.cm.req.|remoteResponseTimeout remoteresptout|transportType transpsvctype|flowControl e2eflowctrl
            REQ|infiniband.cm.req.|startingPsn startpsn|localResponseTimeout localresptout|retryCount retrcount|partitionKey pkey
            REQ|infiniband.cm.req.|pathMtu pppmtu|rdcExists rdcexist|rnrRetryCount rnrretrcount|maxCmRetries maxcmretr|srq srq
            REQ|infiniband.cm.req.prim_|primaryPath.localLid locallid|primaryPath.remoteLid remotelid|primaryPath.serviceLevel sl
            REQ|infiniband.cm.req.prim_|primaryPath.localGid localgid localgid_ipv4|primaryPath.remoteGid remotegid remotegid_ipv4
            REQ|infiniband.cm.req.prim_|primaryPath.trafficClass tfcclass|primaryPath.hopLimit hoplim
            REQ|infiniband.cm.req.prim_|primaryPath.subnetLocal subnetlocal|primaryPath.ackTimeout localacktout
            IP CM|infiniband.cm.req.ip_cm.|majorVersion majv|minorVersion minv|ipVersion ipv|sourcePort sport
            IP CM|infiniband.cm.req.ip_cm.|source sip4 sip6|destination dip4 dip6|privateData private
            REP|infiniband.cm.|localCommId rep
            REP|infiniband.cm.rep.|remoteCommId remotecommid|localQueueKey localqkey|localQpn localqpn|startingPsn startpsn
            REP|infiniband.cm.rep.|responderResources respres|initiatorDepth initdepth|targetAckDelay tgtackdelay|failover failoveracc
            REP|infiniband.cm.rep.|flowControl e2eflowctrl|rnrRetryCount rnrretrcount|srq srq|localCaGuid localcaguid|privateData private
            RTU|infiniband.cm.rtu.|localCommId localcommid|remoteCommId remotecommid|privateData private
            REJ|infiniband.cm.rej.|localCommId localcommid|remoteCommId remotecommid|subject msgrej|reason reason
            REJ|infiniband.cm.rej.|additionalInfoLength rejinfolen|additionalInfo ari|privateData private
            DREQ|infiniband.cm.|localCommId dreq.localcommid|remoteCommId dreq.remotecommid|remoteQpn req.remoteqpneecn
            DREP|infiniband.cm.drsp.|localCommId localcommid|remoteCommId remotecommid|privateData private
            """;

    private record Pair(String layer, String field, List<String> theirs) {}

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    private Path scratch;

    static List<Path> captures() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("rocecm.root"), "testdata", "linux"))) {
            return files.filter(file -> file.toString().endsWith(".pcap"))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void everyFieldOfEveryLinuxPacketAgrees() throws IOException {
        // One run of tshark, on a pcapng that Wireshark's own tools wrote, checks that reader as well.
        Path joined = scratch.resolve("all.pcapng");
        List<String> merge = new ArrayList<>(List.of("mergecap", "-a", "-w", joined.toString()));
        captures().forEach(file -> merge.add(file.toString()));
        run(merge);
        List<Pair> pairs = pairs();
        List<Map<String, String>> rows = tshark(joined, pairs);
        Set<Pair> compared = new HashSet<>();
        Decoder decoder = new Decoder();
        try (CaptureReader reader = CaptureReader.open(joined)) {
            for (Map<String, String> row : rows) {
                assertThat(reader.next()).isTrue();
                assertThat(BigDecimal.valueOf(reader.frame().timeNanos(), 9))
                        .isEqualByComparingTo(row.get("frame.time_epoch"));
                Optional<DecodedFrame> frame = decoder.decode(reader.frame())
                        .filter(decoded -> decoded.packet().isRdma());
                assertThat(frame.isPresent())
                        .as("%s is RoCE", reader.frame())
                        .isEqualTo(!row.get("infiniband.bth.opcode").isEmpty());
                frame.ifPresent(decoded -> compare(decoded, row, pairs, compared));
            }
            assertThat(reader.next()).isFalse();
        }
        assertThat(compared).containsAll(pairs);
    }

    private static void compare(DecodedFrame frame, Map<String, String> row, List<Pair> pairs, Set<Pair> compared) {
        assertThat(Integer.reverseBytes(frame.packet().icrc()))
                .isEqualTo(Long.decode(row.get("infiniband.invariant.crc")).intValue());
        for (DecodedLayer layer : frame.layers()) {
            for (Pair pair : pairs) {
                boolean unknownToTshark =
                        frame.name().equals("SIDR_REQ") && layer.name().equals("IP CM");
                if (pair.layer().equals(layer.name()) && !unknownToTshark) {
                    Object ours = layer.field(pair.field()).orElseThrow().value();
                    String theirs = pair.theirs().stream().map(row::get).collect(Collectors.joining());
                    assertThat(like(ours, theirs)).as("%s in %s", pair, frame).isEqualTo(ours);
                    compared.add(pair);
                }
            }
        }
    }

    private static Object like(Object ours, String theirs) {
        if (ours instanceof Boolean) {
            return theirs.matches("(0x0*)?1|True") ? true : theirs.matches("(0x0*)?0|False") ? false : theirs;
        }
        return ours instanceof Long && !theirs.isEmpty() ? Long.decode(theirs) : theirs.replaceFirst("^0x", "");
    }

    private static List<Pair> pairs() {
        List<Pair> pairs = new ArrayList<>();
        for (String line : NAMES.lines().toList()) {
            String[] cells = line.split("\\|");
            for (String cell : Arrays.copyOfRange(cells, 2, cells.length)) {
                String[] names = cell.split(" ");
                pairs.add(new Pair(
                        cells[0],
                        names[0],
                        Arrays.stream(names)
                                .skip(1)
                                .map(name -> cells[1] + name)
                                .toList()));
            }
        }
        return pairs;
    }

    private List<Map<String, String>> tshark(Path capture, List<Pair> pairs) {
        List<String> names = new ArrayList<>(List.of("frame.time_epoch", "infiniband.invariant.crc"));
        pairs.forEach(pair -> names.addAll(pair.theirs()));
        List<String> command = new ArrayList<>(
                List.of("tshark", "-n", "-r", capture.toString(), "-T", "fields", "-E", "occurrence=f"));
        // Its NVMe dissector gives up on RDMA WRITEs of several packets, before their ICRC is shown.
        command.addAll(List.of("--disable-protocol", "nvme-rdma"));
        names.forEach(name -> command.addAll(List.of("-e", name)));
        return run(command).stream()
                .map(line -> line.split("\t", -1))
                .map(cells ->
                        IntStream.range(0, names.size()).boxed().collect(Collectors.toMap(names::get, i -> cells[i])))
                .toList();
    }

    private List<String> run(List<String> command) {
        return lab.local(command.toArray(String[]::new)).awaitSuccess().lines();
    }
}
