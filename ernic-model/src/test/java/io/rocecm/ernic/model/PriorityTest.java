package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.ernic.Generation;
import io.rocecm.transport.Link;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.SimulatedLoop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.internal.ForwardingTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** What the model and the driver pass on between a wire and an endpoint. */
class PriorityTest {
    private final SimulatedLoop loop = new SimulatedLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private final TaggedWire wire = new TaggedWire(network.attach(Board.host("10.0.0.1:1")));
    private final ErnicModel model = Board.model(Generation.V3).build();

    /** A link in VLAN 7, on which everything has priority 3. */
    private static final class TaggedWire extends ForwardingTransport {
        final List<Frame> sent = new ArrayList<>();
        Receiver receiver;

        TaggedWire(Transport wire) {
            super(wire);
        }

        @Override
        public void start(Receiver frames) {
            receiver = frames;
        }

        @Override
        public int vlanPriority(InetAddress local, int trafficClass) {
            return 3;
        }

        @Override
        public CompletionStage<Route> route(InetAddress from, InetAddress peer) {
            MacAddress mac = MemoryNetwork.macOf(peer);
            InetAddress local = Board.host("10.0.0.1:1");
            return CompletableFuture.completedStage(
                    new Route(local, peer, MemoryNetwork.macOf(local), mac, OptionalInt.of(7), 64));
        }

        @Override
        public void send(Frame frame) {
            sent.add(frame);
        }
    }

    @Test
    void qp1TagsItsFramesWithTheRoutersPriority() throws IOException {
        Board board = new Board(model, Generation.V3, wire, same -> same);
        CompletableFuture<Connection> unanswered = board.connect("10.0.0.2:1");
        loop.runFor(Duration.ofMillis(10));
        assertThat(unanswered).isNotDone();
        assertThat(wire.sent.get(0).vlans()).extracting(Vlan::priority).containsExactly(3);
    }

    @Test
    void theHostHearsOfAChangedLink() throws IOException {
        List<Link> heard = new ArrayList<>();
        Transport host = model.share(wire);
        host.start(new Transport.Receiver() {
            @Override
            public void received(Frame frame) {}

            @Override
            public void linkChanged(Link link) {
                heard.add(link);
            }
        });
        Link link = host.bind(Board.host("10.0.0.1:1")).get(0);
        wire.receiver.linkChanged(link);
        assertThat(heard).containsExactly(link);
    }
}
