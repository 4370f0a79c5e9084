package io.rocecm.transport;

import static io.rocecm.transport.FakeTables.ETH;
import static io.rocecm.transport.FakeTables.OTHER;
import static io.rocecm.transport.FakeTables.OWN;
import static io.rocecm.transport.FakeTables.eth0;
import static io.rocecm.transport.FakeTables.ip;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.MacAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.transport.raw.EthernetPort;
import io.rocecm.transport.route.HostTables.Nic;
import io.rocecm.transport.route.HostTables.Tag;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The raw transport while its interface changes, on a simulated clock. */
class RawChangesTest {
    private static final InetAddress US = ip("10.0.0.1");
    private static final InetAddress PEER = ip("10.0.0.2");
    private static final MacAddress NEW = MacAddress.parse("02:00:00:00:00:0f");

    private final FakeTables host = new FakeTables();
    private final SimulatedLoop loop = new SimulatedLoop();
    private final List<Port> ports = new ArrayList<>();
    private final List<Frame> received = new ArrayList<>();
    private final List<Link> changes = new ArrayList<>();
    private final List<String> reports = new ArrayList<>();
    private boolean refusing;
    private Runnable whileOpening = () -> {};
    private Transport transport;

    private void open(String name, HostRouter.Builder given) throws IOException {
        transport = RawTransport.builder(name)
                .router(host.router(given.nextHopMac(OTHER), loop))
                .open(Port::new, () -> loop)
                .tappedBy((direction, frame) -> {});
        transport.start(new Transport.Receiver() {
            @Override
            public void received(Frame frame) {
                received.add(frame);
            }

            @Override
            public void linkChanged(Link link) {
                changes.add(link);
            }
        });
        transport.bind(ip("0.0.0.0"));
        run(100);
    }

    private void run(int millis) {
        Callbacks.divertingReports((what, fault) -> reports.add(what), () -> loop.runFor(Duration.ofMillis(millis)));
    }

    private void change(Nic nic) {
        host.put(nic);
        run(100);
    }

    private Port port() {
        List<Port> open = ports.stream().filter(port -> !port.closed).toList();
        assertThat(open).hasSize(1);
        return open.get(0);
    }

    private static FrameBuilder packet(InetAddress from, InetAddress to) {
        return Frame.builder()
                .addresses(from, to)
                .bth(Bth.builder().opcode(4).destinationQp(2).build());
    }

    private static FrameBuilder toUs(InetAddress address, MacAddress mac) {
        return packet(PEER, address).ethernet(Mac.of(OTHER.bits()), Mac.of(mac.bits()));
    }

    private boolean hears(FrameBuilder frame) {
        received.clear();
        port().onFrame.accept(frame.build().toBytes());
        return !received.isEmpty();
    }

    private Frame sent(FrameBuilder packet) {
        transport.send(packet.build());
        run(0);
        return port().sent.remove(0);
    }

    @Test
    void aNewMacIsHeardSentAndRoutedWith() throws IOException {
        open("eth0", HostRouter.builder());
        host.remove("eth0.7");
        loop.join(transport.route(US, PEER).toCompletableFuture());

        change(eth0(ETH, true, NEW, 1500, US));

        assertThat(hears(toUs(US, OWN))).isFalse();
        assertThat(hears(toUs(US, NEW))).isTrue();
        assertThat(sent(packet(US, PEER)).ethernet().orElseThrow().source().toLong())
                .isEqualTo(NEW.bits());
        assertThat(loop.join(transport.route(US, PEER).toCompletableFuture()).localMac())
                .isEqualTo(NEW);
        assertThat(changes).extracting(Link::mac).containsExactly(NEW);
        assertThat(ports).hasSize(1);
    }

    @Test
    void aMacGivenByHandNeedsPromiscuousModeOnceTheInterfaceHasAnother() throws IOException {
        open("eth0", HostRouter.builder().mac(OWN));

        change(eth0(ETH, true, NEW, 1500, US));

        assertThat(ports).extracting(port -> port.promiscuous).containsExactly(false, true);
        assertThat(hears(toUs(US, OWN))).isTrue();
    }

    @Test
    void thePortIsClosedWhileTheInterfaceIsDownOrGone() throws IOException {
        open("eth0", HostRouter.builder().address(US));

        change(eth0(ETH, false, OWN, 1500, US));
        assertThat(ports).allMatch(port -> port.closed);
        change(eth0(ETH, true, OWN, 1500, US));
        assertThat(hears(toUs(US, OWN))).isTrue();
        host.remove("eth0");
        run(100);
        assertThat(ports).allMatch(port -> port.closed);
        assertThat(loop.isIdle()).isTrue();
        change(eth0(9, true, NEW, 1500, US));

        assertThat(hears(toUs(US, NEW))).isTrue();
        assertThat(port().claims).containsExactly(US);
        assertThat(reports).isEmpty();
    }

    @Test
    void aNewIndexOrMtuGetsANewPort() throws IOException {
        open("eth0", HostRouter.builder());

        change(eth0(9, true, OWN, 1500, US));
        change(eth0(9, true, OWN, 9000, US));

        assertThat(ports).hasSize(3);
        assertThat(hears(toUs(US, OWN))).isTrue();
        assertThat(port().claims).containsExactly(US);
    }

    @Test
    void aVlanThatIsMadeAgainHasItsNewIdAndPriorities() throws IOException {
        InetAddress own = ip("10.0.7.1");
        open("eth0.7", HostRouter.builder());

        change(new Nic(9, "eth0.7", true, true, OWN, 1500, Optional.of(new Tag(8, ETH, Map.of(0, 3))), List.of(own)));

        assertThat(hears(toUs(own, OWN).vlan(7, 0))).isFalse();
        assertThat(hears(toUs(own, OWN).vlan(8, 0))).isTrue();
        assertThat(sent(packet(own, PEER)).vlans())
                .isEqualTo(toUs(own, OWN).vlan(8, 3).build().vlans());
        assertThat(transport.vlanPriority(own, 0)).isEqualTo(3);
    }

    @Test
    void aPortThatBreaksUnannouncedIsOpenedAgainUntilThatWorks() throws IOException {
        open("eth0", HostRouter.builder());
        refusing = true;

        port().onBroken.accept(new IOException("the interface disappeared"));
        run(10_000);
        refusing = false;
        run(1000);

        assertThat(ports).hasSize(2);
        assertThat(hears(toUs(US, OWN))).isTrue();
        assertThat(reports).containsExactly("cannot receive on eth0 for now");
    }

    @Test
    void aPortThatOpensAsTheTransportClosesIsClosedToo() throws IOException {
        open("eth0", HostRouter.builder());
        whileOpening = transport::close;

        change(eth0(9, true, OWN, 1500, US));

        assertThat(ports).hasSize(2).allMatch(port -> port.closed);
        assertThat(host.watchers).isEmpty();
    }

    private final class Port implements EthernetPort {
        final boolean promiscuous;
        final Set<InetAddress> claims = new HashSet<>();
        final List<Frame> sent = new ArrayList<>();
        Consumer<byte[]> onFrame;
        Consumer<Exception> onBroken;
        boolean closed;

        Port(String name, boolean promiscuous) throws IOException {
            if (refusing) {
                throw new IOException("cannot open " + name);
            }
            this.promiscuous = promiscuous;
            ports.add(this);
            whileOpening.run();
        }

        @Override
        public void start(
                Executor executor, Consumer<byte[]> frames, Runnable onSendFailed, Consumer<Exception> broken) {
            onFrame = frames;
            onBroken = broken;
        }

        @Override
        public boolean send(byte[] frame) {
            return sent.add(Frame.decodeEthernet(frame).orElseThrow());
        }

        @Override
        public void claim(InetAddress address) {
            claims.add(address);
        }

        @Override
        public void unclaim(InetAddress address) {
            claims.remove(address);
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
