package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.host.DeviceChoice;
import io.rocecm.host.DmaRegion;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.options.DeviceValues;
import io.rocecm.tools.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LiveOptionsTest {
    private final String host =
            ThreadLocalRandom.current().ints(3, 1, 255).mapToObj(n -> "." + n).reduce("127", String::concat);
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    @TempDir
    private Path folder;

    /** To its own address, where nobody listens: a REQ and a REJ pass through the transport. */
    private int connect(String options) {
        String line = "connect " + host + ":1 --from " + host + " " + options;
        return Rocecm.run(new Console(OutputStream.nullOutputStream(), err), new Interrupt(), line.split(" "));
    }

    private List<String> errors() {
        return err.toString(StandardCharsets.UTF_8).lines().toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --via qp1 --device none                    | --via qp1 needs a device
            --via qp1 --device absent                  | give --dma
            --dma absent:1M:0x1000                     | the model brings its own
            --wire raw:lo                              | differs from --via udp
            --via qp1 --wire qp1                       | not qp1
            --device absent --wire udp                 | needs --device model
            --vlan 7                                   | --vlan needs raw
            --vlan-priority 3                          | --vlan-priority needs
            --via raw:lo --interface lo                | --interface cannot go with raw:lo
            --address 127.0.0.2 --address 127.0.0.3    | once for IPv4
            --slot-format grh                          | --slot-format needs --via qp1
            --device none --generation v4              | --generation needs an ERNIC
            --via qp1 --interrupts --poll-interval 1ms | --poll-interval cannot
            --via raw                                  | --via: 'raw' is not udp, raw:IFACE
            --via raw:lo                               | lo is not an Ethernet interface
            --via raw:lo --vlan 4095                   | 4094
            --via qp1 --qp1-depth 7                    | power of two
            --mac 02:00                                | --mac: '02:00' is not a MAC
            --next-hop-mac ff:ff:ff:ff:ff:ff           | not the MAC address of one interface
            --device absent                            | absent
            --device absent@80000000                   | in hex with its 0x
            --device @0x1000                           | has no path
            --device absent --dma absent:1M            | is not PATH[@OFFSET]:SIZE:BUSADDR
            --device absent --dma absent:4G:0          | below 2G
            """)
    void aMistakeGetsOneLineAndStatus2(String options, String advice) {
        assertThat(connect(options)).isEqualTo(Exit.UNUSABLE);
        assertThat(errors()).singleElement().asString().contains(advice);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1", "v3 --slot-format ethernet", "v4 --interrupts --qp1-completions false"})
    void qp1CarriesAndRecordsFramesThroughTheModel(String generation) throws IOException {
        Path pcap = folder.resolve("frames.pcap");

        assertThat(connect("--via qp1 --pcap " + pcap + " --generation " + generation))
                .isEqualTo(Exit.FAILED);

        assertThat(errors()).isEmpty();
        ByteArrayOutputStream decoded = new ByteArrayOutputStream();
        Rocecm.run(new Console(decoded, err), new Interrupt(), "decode", pcap.toString());
        assertThat(decoded.toString(StandardCharsets.UTF_8)).contains("REQ", "REJ");
    }

    @Test
    void aLiveQueuePairInAMappedFileIsRefusedUnlessReset() throws IOException {
        int qpconf = 0x1000 + 0x20300;
        byte[] registers = new byte[0x41000];
        registers[qpconf] = 1;
        Path file = Files.write(folder.resolve("registers"), registers);
        String device = "--qpns 2-3 --device " + file + "@0x1000";

        assertThat(connect(device)).isEqualTo(Exit.UNUSABLE);
        assertThat(Files.readAllBytes(file)).isEqualTo(registers);

        assertThat(connect(device + " --reset-live --drain-timeout 1ms")).isEqualTo(Exit.FAILED);
        assertThat(Files.readAllBytes(file)[qpconf] & 1).isZero();
    }

    @Test
    void withDmaTheAddressesGivenByHandReachTheRegisters() throws IOException {
        Path file = Files.write(folder.resolve("registers"), new byte[0x40000]);
        Path memory = Files.write(folder.resolve("memory"), new byte[8 << 20]);

        connect("--qpns 2-3 --mac 02:00:12:34:56:78 --device " + file + " --dma " + memory + ":8M:0x70000000");

        ByteBuffer written = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        assertThat(written.getInt(0x20010)).as("MACXADDLSB").isEqualTo(0x12345678);
        assertThat(written.getInt(0x20208)).as("QP1's RQBA").isBetween(0x7000_0000, 0x707F_FFFF);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/pci/0000:01:00.0/ip@a0/resource2@0x40000:64M:0xA350000000000000",
                " /pci/0000:01:00.0/ip@a0/resource2 @ 0X0004_0000 : 64 MiB : 0xa350_0000_0000_0000\r",
                "\u00a0/pci/0000:01:00.0/ip@a0/resource2@0x40000:0x4000000:0xA350000000000000\u200b",
                "/pci/0000:01:00.0/ip@a0/resource2@0x40000:67108864:0xA350000000000000"
            })
    void aRegionIsTheSameHoweverItIsTyped(String text) {
        DeviceChoice.Mapped place = new DeviceChoice.Mapped(Path.of("/pci/0000:01:00.0/ip@a0/resource2"), 0x40000);

        assertThat(DeviceValues.dma(text)).isEqualTo(new DmaRegion(place, 64 << 20, 0xA350_0000_0000_0000L));
    }

    @Test
    void physicalMemoryNeedsItsAddress() {
        assertThatThrownBy(() -> DeviceValues.device("/dev//mem")).hasMessageContaining("needs a physical address");
    }
}
