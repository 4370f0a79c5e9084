package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.interop.Role.Ends;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code --via raw:IFACE}, through libpcap. */
class RawEthernetIT {
    private static final String LINUX_MAC = "02:00:00:00:01:11";
    private static final String DEVICE_MAC = "02:00:00:00:07:01";

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource({
        "CLIENT, 192.0.2.1, 192.0.2.11",
        "SERVER, 192.0.2.1, 192.0.2.11",
        "CLIENT, 2001:db8:1::1, 2001:db8:1::11",
        "SERVER, 2001:db8:1::1, 2001:db8:1::11"
    })
    void untagged(Role role, String ourHost, String linuxHost) {
        String options = "--via raw:roce0 --counters" + (role == Role.SERVER ? " --count 1" : "");
        Ends ends = role.start(lab, ourHost, linuxHost, options, "-h 0");

        assertMirroredAndClosed(ends);
        assertThat(ends.ours().await("counters").json().get("counters").fieldNames())
                .toIterable()
                .as("our own frames, read back, would be dropped")
                .noneMatch(name -> name.startsWith("dropped") || name.startsWith("model.dropped"));
    }

    /** Our side's kernel knows neither the VLAN, the address nor the MAC. A server takes Linux's MAC from its REQ. */
    @ParameterizedTest
    @EnumSource
    void onAVlanWithAnAddressThatOnlyTheDeviceHolds(Role role) {
        lab.afterwards(() -> lab.guest("/bin/ip link del eth0.7").awaitExit());
        lab.guest(
                        "/bin/ip link add link eth0 name eth0.7 up type vlan id 7"
                                + " && /bin/ip addr add 198.18.7.11/24 dev eth0.7"
                                + " && /bin/ip neigh add 198.18.7.1 lladdr " + DEVICE_MAC + " dev eth0.7"
                                + " && until grep -qs c612:070b /sys/class/infiniband/rxe0/ports/1/gids/?; do usleep 50000; done")
                .awaitSuccess();
        Path pcap = folder.resolve("ours.pcap");
        String options =
                "--via raw:roce0 --address 198.18.7.1 --mac " + DEVICE_MAC + " --vlan 7 --vlan-priority 3 --pcap "
                        + pcap + (role == Role.CLIENT ? " --next-hop-mac " + LINUX_MAC : " --count 1");

        assertMirroredAndClosed(role.start(lab, "198.18.7.1", "198.18.7.11", options, "-h 0"));

        assertThat(lab.tshark(pcap, "infiniband", "eth.src", "eth.dst", "vlan.id", "vlan.priority"))
                .containsOnly(DEVICE_MAC + "\t" + LINUX_MAC + "\t7\t3", LINUX_MAC + "\t" + DEVICE_MAC + "\t7\t0");
        assertThat(lab.tshark(pcap, "infiniband.cm.req", "infiniband.cm.req.prim_sl"))
                .as("each end's service level follows its own priority")
                .map(Integer::decode)
                .containsOnly(role == Role.CLIENT ? 3 : 0);
    }

    @Test
    void theHostsKernelSendsNoPortUnreachable() {
        int port = Lab.freshPort();
        Program ours = lab.listen(Lab.US, port, "--via raw:roce0");
        String before = datagramsForNoPort();

        lab.linuxConnect(Lab.US, port, "-h 0").awaitSuccess();

        assertThat(datagramsForNoPort()).isEqualTo(before);
        assertThat(ours.terminate()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "setpriv --bounding-set -net_raw --inh-caps -net_raw, roce0, CAP_NET_RAW",
        "env JAVA_OPTS=-Dorg.pcap4j.core.pcapLibName=absent, roce0, apt install libpcap0.8",
        "env, roce9, there is no network interface 'roce9'"
    })
    void whatIsMissingIsSaidInOneLine(String wrapper, String name, String advice) {
        Program ours = lab.host(
                Lab.words(wrapper, Lab.ROCECM, "connect", Lab.LINUX + ":1", "--device=model", "--via=raw:" + name));

        assertThat(ours.awaitExit()).isEqualTo(2);
        assertThat(ours.errors()).singleElement().asString().contains(advice);
    }

    private String datagramsForNoPort() {
        List<String> lines = lab.host("awk", "/^Udp: [0-9]/ { print $3 }", "/proc/net/snmp")
                .awaitSuccess()
                .lines();
        assertThat(lines).hasSize(1);
        return lines.get(0);
    }

    private static void assertMirroredAndClosed(Ends ends) {
        QueuePairIT.assertMirrored(
                ends.ours().await("established"), ends.linux().await("QP"));
        assertThat(ends.linux().awaitSuccess().await("DISCONNECTED").number("status"))
                .isZero();
        assertThat(ends.ours().awaitSuccess().errors()).allMatch(line -> line.contains("no known register for a tag"));
    }
}
