package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ErnicModelTest {
    private final ErnicModel model = Board.model(Generation.V3).build();
    private final RegisterWindow registers = model.registers();

    @Test
    void readOnlyRegistersYieldOnlyToTheOverride() {
        registers.write(0x2_0330, 5);
        registers.write(0x2_0104, 5);
        assertThat(List.of(registers.read(0x2_0330), registers.read(0x2_0104))).containsOnly(0);
        registers.write(0x2_0004, 1);
        registers.write(0x2_0330, 5);
        assertThat(registers.read(0x2_0330)).isEqualTo(5);
        assertThat(model.mistakes())
                .containsExactly("CQHEAD of QP 2 was written without software override", "INAMPKTCNT is read-only");
    }

    @Test
    void causesAreClearedByWritingOne() {
        model.failQueuePair(2, 1);
        registers.write(0x2_0184, 0x7F);
        assertThat(registers.read(0x2_0184)).isEqualTo(0x80);
        registers.write(0x2_0184, 0x80);
        assertThat(registers.read(0x2_0184)).isZero();
        registers.write(0x2_0388, 0x0300_0000);
        assertThat(registers.read(0x2_0388)).isEqualTo(0x0300_0601);
    }

    @Test
    void noticesTheClassicMistakes() {
        registers.write(0x2_0308, 0x1000_0010);
        registers.write(0x2_033C, 0x0008_0008);
        registers.write(0x2_0300, 0x0002_0001);
        registers.write(0x2_0340, 1);
        registers.write(0x2_0338, 0);
        registers.write(0x2_0A00, 1);
        assertThat(model.mistakes())
                .contains(
                        "QP 2 was enabled without the peer's QPN",
                        "QP 2 was enabled with LSTRQREQ in the middle of a message",
                        "RQBA of QP 2 is not a multiple of 256",
                        "SQBA of QP 2 at 0x0 is outside the DMA memory",
                        "SQPSN of QP 2 was written while the queue pair was enabled",
                        "SQPI of QP 2 was set to 0, but doorbells run from 1 to 8",
                        "a write to 0x20a00, where there is no register");
    }

    @Test
    void dropsWhatHardwareDrops() throws IOException {
        SimulatedLoop loop = new SimulatedLoop();
        MemoryNetwork network = new MemoryNetwork(loop);
        var here = Board.host("10.0.0.2:1");
        var there = Board.host("10.0.0.1:1");
        var spare = Board.host("10.0.0.3:1");
        var wire = network.attach(here, spare);
        new Board(model, Generation.V3, wire, settings -> settings).listen("10.0.0.2:7471");
        wire.bind(spare);
        var connection =
                loop.join(RoceEndpoint.open(network.attach(there)).connect(ServiceAddress.parse("10.0.0.2:7471")));

        Mac ours = Mac.parse("02:00:0a:00:00:02");
        Mac theirs = Mac.parse("02:00:0a:00:00:01");
        Bth toTwo = Bth.builder()
                .opcode(Opcode.RC_SEND_ONLY)
                .destinationQp(2)
                .psn(connection.queuePair().sendPsn())
                .build();
        Frame good = Frame.builder()
                .ethernet(theirs, ours)
                .addresses(there, here)
                .bth(toTwo)
                .payload(new byte[16])
                .build();
        byte[] badChecksum = good.toBytes();
        badChecksum[24] ^= 1;
        List<FrameBuilder> bad = List.of(
                good.toBuilder().icrc(good.icrc() ^ 1),
                good.toBuilder().ethernet(theirs, theirs),
                good.toBuilder().ethernet(ours, ours),
                good.toBuilder().addresses(there, spare),
                good.toBuilder().addresses(spare, here),
                good.toBuilder()
                        .ip(((Ipv4) good.ip()).toBuilder().dontFragment(false).build()),
                good.toBuilder().bth(toTwo.toBuilder().destinationQp(3).build()),
                good.toBuilder().bth(toTwo.toBuilder().destinationQp(1).build()));
        bad.forEach(frame -> network.deliver(frame.build()));
        network.deliver(Frame.decodeEthernet(badChecksum).orElseThrow());
        network.deliver(good);
        network.deliver(good.toBuilder().withoutEthernet().build());
        loop.runFor(Duration.ofMillis(10));

        assertThat(model.drops())
                .isEqualTo(Map.of(
                        "bad-icrc",
                        1L,
                        "wrong-mac",
                        1L,
                        "wrong-peer-mac",
                        1L,
                        "wrong-address",
                        1L,
                        "wrong-peer-address",
                        1L,
                        "ip-flags",
                        1L,
                        "queue-pair-disabled",
                        1L,
                        "wrong-transport",
                        1L,
                        "bad-ip-checksum",
                        1L));
        assertThat(registers.read(0x2_0130)).isEqualTo(9 << 16 | 13);
    }
}
