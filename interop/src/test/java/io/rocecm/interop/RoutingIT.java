package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.interop.Role.Ends;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Routes and neighbours from a real kernel's tables. */
class RoutingIT {
    private static final long GATEWAY_MAC_LOW_WORD = 0x0000_09FE;
    private static final long LINUX_MAC_LOW_WORD = 0x0000_0111;
    private static final String NO_PRIVILEGES = "setpriv --bounding-set -all --inh-caps -all";

    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @CsvSource({
        "CLIENT, 198.18.9.1, 192.0.2.11, udp",
        "SERVER, 2001:db8:9::1, 2001:db8:1::11, udp",
        "CLIENT, 2001:db8:9::1, 2001:db8:1::11, raw:far0"
    })
    void aPeerBehindAGatewayIsReachedAtTheGatewaysMac(Role role, String ourHost, String linuxHost, String via) {
        String rocecm = behindAGateway() + (via.equals("udp") ? " " + NO_PRIVILEGES : "");
        int port = Lab.freshPort();
        Program ours;
        Program linux;
        if (role == Role.CLIENT) {
            linux = lab.linuxListen(linuxHost, port, "-h 0");
            ours = run(rocecm, "connect " + Lab.address(linuxHost, port) + " --hold 10m --via " + via);
        } else {
            ours = run(rocecm, "listen " + Lab.address(ourHost, port) + " --count 1 --via " + via);
            ours.await("listening");
            linux = lab.linuxConnect(ourHost, port, "-h 0");
        }

        QueuePairIT.assertMirrored(
                ours.await("established"), linux.awaitSuccess().await("QP"));
        assertThat(peerMacs(ours.awaitSuccess())).containsExactly(GATEWAY_MAC_LOW_WORD);
    }

    @ParameterizedTest
    @EnumSource
    void linkLocalAddressesKeepTheirInterface(Role role) {
        int port = Lab.freshPort();
        Ends ends;
        if (role == Role.CLIENT) {
            Program linux = lab.linuxListen("fe80::ff:fe00:111%eth0", port, "-h 0");
            ends = new Ends(lab.connect("fe80::ff:fe00:111%roce0", port, "--trace-regs --hold 10m"), linux);
        } else {
            Program ours = lab.listen("fe80::ff:fe00:101%roce0", port, "--trace-regs --count 1");
            ends = new Ends(ours, lab.linuxConnect("fe80::ff:fe00:101%eth0", port, "-h 0"));
        }

        QueuePairIT.assertMirrored(
                ends.ours().await("established"), ends.linux().awaitSuccess().await("QP"));
        assertThat(peerMacs(ends.ours().awaitSuccess())).containsExactly(LINUX_MAC_LOW_WORD);
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.200, no-neighbour, 192.0.2.200 does not answer ARP on roce0",
        "2001:db8:1::200, no-neighbour, 2001:db8:1::200 does not answer neighbour discovery on roce0",
        "198.18.200.1, no-route, no route to 198.18.200.1"
    })
    void anUnreachablePeerGetsItsOwnReasonAndNoMac(String host, String cause, String text) {
        Program ours = run(NO_PRIVILEGES, "connect " + Lab.address(host, 7471));

        assertThat(ours.awaitExit()).isOne();
        Event failure = ours.await("unreachable");
        assertThat(failure.text("cause")).isEqualTo(cause);
        assertThat(failure.text("text")).startsWith(text);
        assertThat(peerMacs(ours)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1, --from 198.51.100.1", "192.0.2.1, ''", "2001:db8:1::1, ''"})
    void aPeerMayBeThisHost(String host, String from) {
        int port = Lab.freshPort();
        Program server = lab.listen(host, port, "--count 1");

        Program client = lab.connect(host, port, from).awaitSuccess();

        assertThat(client.await("established").number("sendPsn"))
                .isEqualTo(server.await("established").number("receivePsn"));
    }

    private Program run(String wrapper, String command) {
        return lab.host(Stream.of(Lab.words(wrapper, Lab.ROCECM), Lab.words(command + " --json --trace-regs"))
                .flatMap(Stream::of)
                .toArray(String[]::new));
    }

    private static List<Long> peerMacs(Program ours) {
        return ours.events("register").stream()
                .filter(write -> write.text("register").equals("MACDESADDLSB") && write.number("value") != 0)
                .map(write -> write.number("value"))
                .toList();
    }

    /** Makes a namespace whose gateway is the lab's, and gives the command that runs a program in it. */
    private String behindAGateway() {
        String pid = lab.host("unshare", "-n", "sh", "-c", "echo HOLDER pid=$$; exec sleep 600")
                .await("HOLDER")
                .text("pid");
        lab.afterwards(() -> {
            shell("ip link del gateway0; " + forwarding(0));
            lab.guest("/bin/ip route del 198.18.9.0/24; /bin/ip route del 2001:db8:9::/64")
                    .awaitExit();
        });
        shell("""
                set -e
                ip link add gateway0 address 02:00:00:00:09:fe type veth peer name far0 netns %1$s
                echo 0 >/proc/sys/net/ipv6/conf/gateway0/accept_dad
                ip addr add 198.18.9.254/24 dev gateway0
                ip addr add 2001:db8:9::fe/64 dev gateway0 nodad
                ip link set gateway0 up
                nsenter -t %1$s -n ip -batch - <<END
                link set far0 up
                addr add 198.18.9.1/24 dev far0
                addr add 2001:db8:9::1/64 dev far0 nodad
                route add default via 198.18.9.254
                route add ::/0 via 2001:db8:9::fe
                END
                """.formatted(pid) + forwarding(1));
        lab.guest("/bin/ip route add 198.18.9.0/24 via " + Lab.US + " && /bin/ip route add 2001:db8:9::/64 via "
                        + Lab.US_V6)
                .awaitSuccess();
        return "nsenter -t " + pid + " -n";
    }

    private static String forwarding(int on) {
        return "echo " + on + " | tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv6/conf/all/forwarding";
    }

    private void shell(String script) {
        lab.host("sh", "-c", script).awaitSuccess();
    }
}
