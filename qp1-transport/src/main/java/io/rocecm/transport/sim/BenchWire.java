package io.rocecm.transport.sim;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.internal.LinkHeaders;
import io.rocecm.transport.internal.NextHops;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An Ethernet cable to the design in a bench. */
public final class BenchWire implements Transport {
    /** Without the FCS. A MAC pads to this, and designs count on it. */
    private static final int SHORTEST_FRAME = 60;

    private final Bench bench;
    private final BenchLoop loop;
    private final Station station;
    private final Consumer<String> warnings;
    private final Resolver resolver;
    private final NextHops nextHops;
    private final Set<InetAddress> bound = new HashSet<>();
    private Receiver receiver = frame -> {};
    private Consumer<byte[]> recorder = frame -> {};
    private boolean warned;

    public BenchWire(Bench bench, BenchLoop loop, Station station, Consumer<String> warnings) {
        this.bench = bench;
        this.loop = loop;
        this.station = station;
        this.warnings = warnings;
        resolver = new Resolver(station, frame -> feed(tagged(frame)), bench::isAbsent, warnings);
        nextHops = new NextHops(resolver, loop, this::routed, () -> receiver.sendFailed());
    }

    /** Shows it every frame, also those that are not RoCE, not for us, or too broken to decode. */
    public void recordWith(Consumer<byte[]> frames) {
        recorder = frames;
    }

    @Override
    public Loop loop() {
        return loop;
    }

    /** Not the range's first port, which tcpdump takes for another protocol's. */
    @Override
    public int sourcePort() {
        return Udp.FIRST_SOURCE_PORT + 1;
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return station.priority().orElse(0);
    }

    @Override
    public void start(Receiver frames) {
        receiver = frames;
        loop.deliverTo(this::arrived);
    }

    @Override
    public List<Link> bind(InetAddress local) throws IOException {
        List<Link> links = resolver.links(local);
        links.forEach(link -> bound.add(link.address()));
        return links;
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return nextHops.route(from, peer);
    }

    @Override
    public void send(Frame frame) {
        if (frame.ethernet().isPresent()) {
            transmit(frame);
        } else {
            nextHops.send(frame);
        }
    }

    /** The dialogue goes on, since its last line is the command's exit status. */
    @Override
    public void close() {
        loop.deliverTo(recorder);
    }

    private void routed(Frame packet, Route route) {
        transmit(LinkHeaders.addressed(packet, station.mac(), route.nextHopMac()));
    }

    private void transmit(Frame untagged) {
        Frame frame = untagged.vlans().isEmpty()
                ? Frame.decodeEthernet(tagged(untagged.toBytes())).orElseThrow()
                : untagged;
        feed(frame.toBytes());
        receiver.sent(frame);
    }

    private byte[] tagged(byte[] frame) {
        return station.vlan().isEmpty() && station.priority().isEmpty()
                ? frame
                : LinkHeaders.tagged(
                        frame, station.vlan().orElse(0), station.priority().orElse(0));
    }

    private void feed(byte[] frame) {
        if (!bench.isAbsent()) {
            byte[] padded = Arrays.copyOf(frame, Math.max(frame.length, SHORTEST_FRAME));
            recorder.accept(padded);
            bench.feed(padded);
        }
    }

    private void arrived(byte[] bytes) {
        recorder.accept(bytes);
        Decoded<Frame> decoded = Frame.decodeEthernet(bytes);
        if (!(decoded instanceof Decoded.Failure<Frame> failure)) {
            arrived(decoded.orElseThrow());
        } else if (failure.error().reason() == DecodeError.Reason.NOT_ROCE) {
            neighbourMessage(bytes).ifPresent(resolver::heard);
        } else {
            receiver.undecodable(failure.error());
        }
    }

    private void arrived(Frame frame) {
        Ethernet header = frame.ethernet().orElseThrow();
        InetAddress destination = frame.ip().destination();
        if (header.destination().toLong() != station.mac().bits()) {
            ignore("the MAC " + header.destination() + ", but ours is " + station.mac());
        } else if (!LinkHeaders.isOnVlan(frame.vlans(), station.vlan())) {
            ignore("another VLAN than ours");
        } else if (!station.addresses().contains(destination)) {
            ignore(formatHost(destination) + ", which is not our address");
        } else if (bound.contains(destination)) {
            // Even with a wrong ICRC: there is only one design on this wire.
            resolver.learn(frame.ip().source(), new MacAddress(header.source().toLong()));
            receiver.received(frame);
        }
    }

    /** The design has nobody else to talk to, so this is its mistake or the user's. */
    private void ignore(String addressee) {
        if (!warned) {
            warned = true;
            warnings.accept("ignoring a RoCE frame that the design has sent to " + addressee);
        }
    }

    private Optional<NeighbourMessage> neighbourMessage(byte[] bytes) {
        return Ethernet.decode(bytes, 0).toOptional().flatMap(header -> {
            List<Vlan> tags = Vlan.isTag(header.etherType())
                    ? Vlan.decode(bytes, Ethernet.SIZE).toOptional().stream().toList()
                    : List.of();
            MacAddress destination = new MacAddress(header.destination().toLong());
            if (!LinkHeaders.isOnVlan(tags, station.vlan())
                    || (NextHops.isUnicast(destination) && !destination.equals(station.mac()))) {
                return Optional.empty();
            }
            int start = Ethernet.SIZE + tags.size() * Vlan.SIZE;
            return NeighbourMessage.decode(
                    tags.isEmpty() ? header.etherType() : tags.get(0).etherType(),
                    ByteBuffer.wrap(bytes).slice(start, bytes.length - start),
                    new MacAddress(header.source().toLong()));
        });
    }
}
