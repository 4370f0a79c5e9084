package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * rocecm as a board would run it: in the guest, writing through the kernel to a PCI BAR, which is a file on this side.
 * Soft-RoCE has the guest's port 4791, so the handshake is raw Ethernet, on the other network and with another rocecm.
 */
class InsideTheGuestIT {
    private static final String PCI_DEVICE = "/sys/bus/pci/devices/0000:00:10.0";
    /** Emulation makes a JVM some twenty times slower. */
    private static final Duration PATIENCE = Duration.ofMinutes(6);

    private static final String JAVA =
            "LD_LIBRARY_PATH=/share/board/native exec /share/board/java/bin/java -XX:+UseSerialGC"
                    + " -XX:TieredStopAtLevel=1 -Xverify:none -Xmx128m --enable-native-access=ALL-UNNAMED";

    @RegisterExtension
    final Lab lab = new Lab();

    /** A Java runtime, rocecm, libpcap, and the libraries that they need. */
    @BeforeEach
    void install() {
        Path home = lab.share().resolve("board");
        if (Files.exists(home.resolve("complete"))) {
            return;
        }
        String script = """
                set -e; rm -rf "$1"; mkdir -p "$1/native"; cd "$1"
                "$JAVA_HOME/bin/jlink" --add-modules java.base,java.logging,java.sql,jdk.unsupported --output java
                java/bin/java -XX:+UseSerialGC -Xshare:dump
                cp -r "$2/rocecm.jar" "$2/lib" .
                pcap=/usr/lib/x86_64-linux-gnu/libpcap.so.0.8
                cp "$pcap" native/libpcap.so
                ldd "$pcap" java/bin/java | grep -oP '=> \\K/(usr/)?lib/x86\\S+' | sort -u | xargs cp -t native
                touch complete
                """;
        lab.local(
                        "sh",
                        "-c",
                        script,
                        "sh",
                        home.toString(),
                        Lab.ROOT.resolve("tools/target").toString())
                .patience(PATIENCE)
                .awaitSuccess();
    }

    @Test
    void throughDevMemAtAnAddressInsideAPage() throws IOException {
        long bar = Long.decode(lab.guest("sed -n 3p " + PCI_DEVICE + "/resource")
                .awaitSuccess()
                .lines()
                .get(0)
                .split(" ")[0]);
        int port = Lab.freshPort();
        Program peer = lab.listen(Lab.US_IWARP, port, "--qpns 77");

        Program board = board("connect %s --via raw:eth1 --generation v4 --device /dev/mem@0x%x"
                .formatted(Lab.address(Lab.US_IWARP, port), bar + 0x100800));

        assertProgrammedUntilTheEnd(board, peer, 0x100800 + 0x180100, 0xC633_6401, 0x0000_0201);
    }

    /** Also the one place with a real VLAN interface, which our side's kernel may lack. */
    @Test
    void throughResource2AsOnARecoNicCard(@TempDir Path folder) throws IOException {
        lab.afterwards(() -> lab.guest("/bin/ip link del eth1.9").awaitExit());
        lab.guest("/bin/ip link add link eth1 name eth1.9 up type vlan id 9 egress-qos-map 2:5"
                        + " && /bin/ip addr add 198.18.9.11/24 dev eth1.9"
                        + " && /bin/ip neigh add 198.18.9.1 lladdr 02:00:00:00:02:01 dev eth1.9")
                .awaitSuccess();
        int port = Lab.freshPort();
        Path pcap = folder.resolve("peer.pcap");
        Program peer = lab.listen(
                "198.18.9.1", port, "--qpns 77 --via raw:iwarp0 --address 198.18.9.1 --vlan 9 --pcap " + pcap);

        Program board = board("connect 198.18.9.1:%d --via raw:eth1.9 --traffic-class 104 --device %s/resource2@0x40000"
                .formatted(port, PCI_DEVICE));

        assertProgrammedUntilTheEnd(board, peer, 0x60300, 0xC612_0901, 0x0000_0201);
        assertThat(lab.tshark(pcap, "ip.src == 198.18.9.11", "vlan.id", "vlan.priority"))
                .containsOnly("9\t5");
        assertThat(lab.tshark(pcap, "infiniband.cm.req", "infiniband.cm.req.prim_sl"))
                .map(Integer::decode)
                .containsOnly(5);
    }

    @Test
    void aListenerFollowsAVlanThatIsMadeAgain() {
        String make =
                "/bin/ip link add link eth1 name board0 up type vlan id %d && /bin/ip addr add 198.18.9.11/24 dev board0";
        lab.afterwards(() -> lab.guest("/bin/ip link del board0").awaitExit());
        lab.guest(make.formatted(9)).awaitSuccess();
        int port = Lab.freshPort();
        Program board = board("listen 198.18.9.11:" + port + " --via raw:board0 --device none");
        board.await("listening");

        lab.guest("/bin/ip link del board0 && " + make.formatted(10)).awaitSuccess();
        Program peer = lab.connect(
                "198.18.9.11",
                port,
                "--via raw:iwarp0 --address 198.18.9.1 --vlan 10 --next-hop-mac 02:00:00:00:02:11");

        assertThat(board.await("established").number("receivePsn"))
                .isEqualTo(peer.await("established").number("sendPsn"));
    }

    @Test
    void aRealUioDeviceIsMappedAndInterrupts() throws Exception {
        String file = EduDriver.class.getName().replace('.', '/') + ".class";
        Path copy = lab.share().resolve("edu").resolve(file);
        Files.createDirectories(copy.getParent());
        Files.copy(Path.of(EduDriver.class.getResource("/" + file).toURI()), copy);
        lab.guest("echo 1234 11e8 >/sys/bus/pci/drivers/uio_pci_generic/new_id").awaitSuccess();

        assertThat(lab.guest(JAVA + " -cp /share/board/rocecm.jar:/share/edu " + EduDriver.class.getName()
                                + " /dev/uio0")
                        .patience(PATIENCE)
                        .awaitSuccess()
                        .lines())
                .containsSubsequence(
                        "size 100000 identity 10000ed inverted edcba987", "interrupt 1", "interrupt 2", "interrupt 3");
    }

    private Program board(String command) {
        return lab.guest(JAVA + " -jar /share/board/rocecm.jar " + command + " --qpns 2 --hold 10m --json")
                .patience(PATIENCE);
    }

    /** The offsets are from the start of a queue pair's registers, and the same in every generation. */
    private void assertProgrammedUntilTheEnd(
            Program board, Program peer, int block, int peerAddress, int peerMacLowWord) throws IOException {
        board.await("established");
        Event theirs = peer.await("established");

        ByteBuffer registers = registers(block);
        assertThat(registers.getInt(0x00) & 0x781)
                .as("QPCONF: MTU 1024, IPv4, enabled")
                .isEqualTo(0x201);
        assertThat((long) registers.getInt(0x40)).as("SQPSN").isEqualTo(theirs.number("receivePsn"));
        assertThat((long) (registers.getInt(0x44) + 1 & 0xFF_FFFF))
                .as("LSTRQREQ")
                .isEqualTo(theirs.number("sendPsn"));
        assertThat(registers.getInt(0x48)).as("DESTQPCONF").isEqualTo(77);
        assertThat(registers.getInt(0x50)).as("MACDESADDLSB").isEqualTo(peerMacLowWord);
        assertThat(registers.getInt(0x54)).as("MACDESADDMSB").isEqualTo(0x0200);
        assertThat(registers.getInt(0x60)).as("IPDESADDR1").isEqualTo(peerAddress);

        peer.terminate();
        board.awaitSuccess();
        assertThat(registers(block).getInt(0x00) & 1).as("QPCONF: enabled").isZero();
    }

    private ByteBuffer registers(int block) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(lab.bar()))
                .slice(block, 0x100)
                .order(ByteOrder.LITTLE_ENDIAN);
    }
}
