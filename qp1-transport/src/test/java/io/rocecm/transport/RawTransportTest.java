package io.rocecm.transport;

import static io.rocecm.transport.FakeTables.ETH;
import static io.rocecm.transport.FakeTables.OTHER;
import static io.rocecm.transport.FakeTables.OWN;
import static io.rocecm.transport.FakeTables.ip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.api.MacAddress;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.transport.raw.EthernetPort;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** On a port in memory. The interop module runs the same code through libpcap. */
class RawTransportTest {
    private static final Mac US = Mac.of(OWN.bits());
    private static final Mac THEM = Mac.of(OTHER.bits());

    private final FakeTables host = new FakeTables();
    private final Loop loop = Loop.start();
    private final BlockingQueue<byte[]> wire = new LinkedBlockingQueue<>();
    private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
    private Consumer<byte[]> inject;
    private String opened;
    private RawTransport transport;

    @AfterEach
    void stop() {
        loop.close();
    }

    private void open(RawTransport.Builder builder, HostRouter.Builder given) throws IOException {
        transport = builder.router(host.router(given)).open(this::port, () -> loop);
        CompletableFuture<Object> bound = new CompletableFuture<>();
        loop.execute(() -> {
            transport.start(new Heard());
            try {
                bound.complete(transport.bind(ip("0.0.0.0")));
            } catch (IOException e) {
                bound.completeExceptionally(e);
            }
        });
        bound.join();
    }

    private void open(String name) throws IOException {
        open(RawTransport.builder(name), HostRouter.builder());
    }

    private static FrameBuilder packet(String from, String to) {
        return Frame.builder()
                .addresses(ip(from), ip(to))
                .bth(Bth.builder().opcode(4).destinationQp(2).build());
    }

    private void send(FrameBuilder frame) {
        Frame built = frame.build();
        loop.execute(() -> transport.send(built));
    }

    private String nextHeader(int length) throws InterruptedException {
        return HexFormat.of().formatHex(wire.take(), 0, length);
    }

    @Test
    void anUnknownPeerIsResolvedFirst() throws Exception {
        host.answer(host.route("10.0.0.2", "10.0.0.2", ETH, "10.0.0.1"), OTHER);
        open("eth0");

        send(packet("10.0.0.1", "10.0.0.2"));

        assertThat(nextHeader(14)).isEqualTo("020000000002" + "020000000001" + "0800");
    }

    @Test
    void aPeerThatAnswersNoArpIsReachedAtTheMacOfItsFrame() throws Exception {
        host.route("10.0.0.2", "10.0.0.2", ETH, "10.0.0.1");
        open("eth0");
        inject.accept(packet("10.0.0.2", "10.0.0.1").ethernet(THEM, US).build().toBytes());

        send(packet("10.0.0.1", "10.0.0.2"));

        assertThat(nextHeader(6)).isEqualTo("020000000002");
        assertThat(CompletableFuture.supplyAsync(() -> transport.route(ip("10.0.0.1"), ip("10.0.0.2")), loop)
                        .thenCompose(route -> route)
                        .join()
                        .nextHopMac())
                .isEqualTo(OTHER);
    }

    @Test
    void aNextHopGivenByHandBeatsTheMacOfAFrame() throws Exception {
        open(RawTransport.builder("eth0"), HostRouter.builder().nextHopMac(OTHER));
        CompletableFuture.supplyAsync(() -> transport.route(ip("10.0.0.1"), ip("10.0.0.2")), loop)
                .thenCompose(route -> route)
                .join();
        inject.accept(
                packet("10.0.0.2", "10.0.0.1").ethernet(Mac.of(6), US).build().toBytes());

        send(packet("10.0.0.1", "10.0.0.2"));

        assertThat(nextHeader(6)).isEqualTo("020000000002");
    }

    @Test
    void aFrameWithABadIcrcTeachesNoMac() throws Exception {
        open("eth0");
        Frame bad = packet("10.0.0.2", "10.0.0.1").ethernet(THEM, US).icrc(1).build();
        inject.accept(bad.toBytes());

        send(packet("10.0.0.1", "10.0.0.2"));

        assertThat(heard.take()).isEqualTo(bad);
        assertThat(heard.take()).isEqualTo("send failed");
        assertThat(wire).isEmpty();
    }

    @Test
    void aVlanInterfaceIsServedOnItsParentWithLinuxsPriorities() throws Exception {
        open(RawTransport.builder("eth0.7"), HostRouter.builder().nextHopMac(OTHER));

        send(packet("10.0.7.1", "10.0.7.2").trafficClass(0x68));
        assertThat(nextHeader(18)).endsWith("8100" + "a007" + "0800");
        send(packet("10.0.7.1", "10.0.7.2"));
        assertThat(nextHeader(18)).endsWith("8100" + "0007" + "0800");
        assertThat(opened).isEqualTo("eth0");
        assertThat(transport.vlanPriority(ip("10.0.7.1"), 0x68)).isEqualTo(5);
    }

    @Test
    void aWholeFrameKeepsItsBytesAndGainsOnlyAMissingTag() throws Exception {
        open(
                RawTransport.builder("eth0").priority(3),
                HostRouter.builder().address(ip("10.3.0.1")).vlan(9));
        FrameBuilder whole =
                packet("10.3.0.1", "10.3.0.2").ethernet(Mac.of(4), Mac.of(6)).icrc(1);

        assertThat(transport.vlanPriority(ip("10.3.0.1"), 0)).isEqualTo(3);
        send(whole);
        assertThat(wire.take()).isEqualTo(whole.vlan(9, 3).build().toBytes());
        send(whole.vlan(11, 1));
        assertThat(wire.take()).isEqualTo(whole.build().toBytes());
    }

    @Test
    void onlyFramesForOurMacAddressAndVlanArrive() throws Exception {
        open("eth0");
        Frame tagged =
                packet("10.0.7.2", "10.0.7.1").ethernet(THEM, US).vlan(7, 0).build();
        Frame priorityOnly =
                packet("10.0.0.2", "10.0.0.1").ethernet(THEM, US).vlan(0, 3).build();

        inject.accept(packet("10.0.7.2", "10.0.7.1").ethernet(THEM, US).build().toBytes());
        inject.accept(tagged.toBuilder().vlan(8, 0).build().toBytes());
        inject.accept(tagged.toBuilder().ethernet(THEM, Mac.of(6)).build().toBytes());
        inject.accept(packet("10.0.0.2", "10.0.0.3").ethernet(THEM, US).build().toBytes());
        inject.accept(tagged.toBytes());
        inject.accept(priorityOnly.toBytes());
        inject.accept(Arrays.copyOf(tagged.toBytes(), 50));

        assertThat(heard.take()).isEqualTo(tagged);
        assertThat(heard.take()).isEqualTo(priorityOnly);
        assertThat(heard.take()).isEqualTo(DecodeError.Reason.TRUNCATED);
    }

    @Test
    void aFrameToOurselvesStaysOffTheWire() throws Exception {
        open("eth0");

        send(packet("10.0.0.1", "10.0.0.1"));

        assertThat(heard.take())
                .isEqualTo(packet("10.0.0.1", "10.0.0.1").ethernet(US, US).build());
        assertThat(wire).isEmpty();
    }

    @Test
    void onlyAMacOfOurOwnMakesTheInterfacePromiscuous() throws Exception {
        open(RawTransport.builder("eth0"), HostRouter.builder().mac(MacAddress.parse("02:00:00:00:00:0f")));

        assertThat(opened).isEqualTo("eth0, promiscuous");
    }

    @Test
    void anUnsuitableInterfaceIsNamed() {
        assertThatThrownBy(() -> open("eth9"))
                .hasMessage("there is no network interface 'eth9'; this host has eth0, eth0.7, tun0, eth1");
        assertThatThrownBy(() -> open("eth1")).hasMessageContaining("ip link set eth1 up");
        assertThatThrownBy(() -> open("tun0")).hasMessageContaining("not an Ethernet interface");
    }

    @Test
    void closingClosesThePort() throws Exception {
        open("eth0");

        transport.close();

        assertThat(opened).isEqualTo("closed");
    }

    private EthernetPort port(String name, boolean promiscuous) {
        opened = name + (promiscuous ? ", promiscuous" : "");
        return new EthernetPort() {
            @Override
            public void start(
                    Executor executor, Consumer<byte[]> onFrame, Runnable onSendFailed, Consumer<Exception> onBroken) {
                inject = bytes -> executor.execute(() -> onFrame.accept(bytes));
            }

            @Override
            public boolean send(byte[] frame) {
                return wire.add(frame);
            }

            @Override
            public void claim(InetAddress address) {}

            @Override
            public void unclaim(InetAddress address) {}

            @Override
            public void close() {
                opened = "closed";
            }
        };
    }

    private final class Heard implements Transport.Receiver {
        @Override
        public void received(Frame frame) {
            heard.add(frame);
        }

        @Override
        public void undecodable(DecodeError error) {
            heard.add(error.reason());
        }

        @Override
        public void sendFailed() {
            heard.add("send failed");
        }
    }
}
