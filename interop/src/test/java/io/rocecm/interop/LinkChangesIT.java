package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One listener, in a namespace of its own on the lab's bridge, while its interface changes under it. */
class LinkChangesIT {
    private static final String OWN = "192.0.2.77";
    private static final String OWN_V6 = "2001:db8:1::77";
    private static final String LINK_LOCAL = "fe80::77";
    private static final String FIRST_MAC = "02:00:00:00:77:01";
    private static final String SECOND_MAC = "02:00:00:00:77:02";
    private static final String ADD_OWN = "addr add " + OWN + "/24 dev board0";

    @RegisterExtension
    final Lab lab = new Lab();

    private final int port = Lab.freshPort();
    private String namespace;
    private String ownMac;
    private Program ours;

    @BeforeEach
    void makeNamespace() {
        namespace = lab.host("unshare", "-n", "sh", "-c", "echo HOLDER pid=$$; exec sleep 600")
                .await("HOLDER")
                .text("pid");
        lab.afterwards(() -> lab.host("ip", "link", "del", "cable0").awaitExit());
        lab.afterwards(() -> lab.guest(
                        "for a in %s %s %s; do /bin/ip neigh del $a dev eth0; done".formatted(OWN, OWN_V6, LINK_LOCAL))
                .awaitExit());
        ip("link set lo up");
        plugIn(FIRST_MAC, "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"udp", "raw:board0"})
    void aListenerOutlivesItsMacAndItsInterface(String via) {
        ip(ADD_OWN);
        listen(OWN, via);
        assertServes(OWN);

        ownMac = SECOND_MAC;
        ip("link set board0 address " + ownMac);
        assertServes(OWN);
        assertThat(ours.events("register"))
                .filteredOn(write -> write.text("register").equals("MACXADDLSB"))
                .map(write -> write.number("value"))
                .endsWith(0x7701L, 0x7702L);

        ip("link set board0 down");
        awaitPortFree();
        ip("link set board0 up");
        assertServes(OWN);

        ip("link del board0");
        plugIn(FIRST_MAC, "");
        ip(ADD_OWN);
        assertServes(OWN);
        assertThat(ours.terminate()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"udp", "raw:board0"})
    void aLargerMtuIsAcceptedOnceTheInterfaceHasIt(String via) {
        ip("link set board0 mtu 1000");
        ip(ADD_OWN);
        listen(OWN, via);

        ip("link set board0 mtu 1500");

        assertServes(OWN);
        assertThat(ours.events("established")).map(event -> event.number("mtu")).containsExactly(1024L);
    }

    /** The tables are then just as they were, but the packet socket is dead. */
    @Test
    void aRawListenerOutlivesAnInterfaceThatReturnsAtOnceWithItsIndex() {
        ip("link del board0");
        plugIn(FIRST_MAC, "index 77");
        ip(ADD_OWN);
        listen(OWN, "raw:board0");

        inside("sh", "-c", "kill -STOP " + ours.pid());
        ip("link del board0");
        plugIn(FIRST_MAC, "index 77");
        ip(ADD_OWN);
        inside("sh", "-c", "kill -CONT " + ours.pid());

        assertServes(OWN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"udp", "raw:board0"})
    void aWildcardServesAddressesThatComeLaterOrComeBack(String via) {
        listen("::", via);

        ip(ADD_OWN);
        assertServes(OWN);

        ip("addr del " + OWN + "/24 dev board0");
        awaitPortFree();
        ip(ADD_OWN);
        assertServes(OWN);

        // Tentative for a second or two.
        ip("addr add " + OWN_V6 + "/64 dev board0");
        assertServes(OWN_V6);
        assertThat(ours.terminate()).isZero();
        assertThat(ours.errors()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"udp", "raw:board0"})
    void aLinkLocalListenerFollowsItsInterfaceToANewScope(String via) {
        String add = "addr add " + LINK_LOCAL + "/64 dev board0 nodad";
        ip(add);
        listen(LINK_LOCAL + "%board0", via);

        ip("link del board0");
        plugIn(SECOND_MAC, "");
        ip(add);

        assertServes(LINK_LOCAL + "%eth0");
    }

    /** The interface comes up with no address of either family. */
    private void plugIn(String mac, String options) {
        ownMac = mac;
        inside(Lab.words("ip link add board0 " + options + " address " + mac + " type veth peer name cable0"));
        ip("link set board0 addrgenmode none");
        ip("link set board0 up");
        lab.host(
                        "sh",
                        "-c",
                        "nsenter -t " + namespace
                                + " -n ip link set cable0 netns $$ && ip link set cable0 master roce0 up")
                .awaitSuccess();
    }

    private void listen(String host, String via) {
        ours = lab.host(Lab.words(
                "nsenter -t " + namespace + " -n",
                Lab.ROCECM,
                "listen",
                Lab.address(host, port),
                "--json",
                "--device=model",
                "--trace-regs",
                "--via",
                via,
                "--guid",
                Lab.freshGuid()));
        ours.await("listening");
    }

    /** Linux would repeat a REQ that came too early only after 17 s, so this waits until we hold the port. */
    private void assertServes(String host) {
        String address = host.split("%")[0];
        inside("sh", "-c", "until ss -Huan | grep -F " + address + "; do sleep 0.05; done");
        // Linux would go on using the old MAC, and after a flush its address resolution can stall for 30 s.
        lab.guest("/bin/ip neigh replace " + address + " lladdr " + ownMac + " dev eth0")
                .awaitSuccess();
        Program linux = lab.linuxConnect(host, port, "-h 0").awaitSuccess();

        QueuePairIT.assertMirrored(ours.await("established"), linux.await("QP"));
        ours.await("disconnected");
    }

    private void awaitPortFree() {
        inside("sh", "-c", "while ss -Huan | grep -qF " + OWN + ":4791; do sleep 0.05; done");
    }

    private void ip(String command) {
        inside(Lab.words("ip " + command));
    }

    private void inside(String... command) {
        lab.host(Lab.words("nsenter -t " + namespace + " -n", command)).awaitSuccess();
    }
}
