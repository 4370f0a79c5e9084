package io.rocecm.transport.sim;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.EndReason;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.transport.Link;
import io.rocecm.transport.Router;
import io.rocecm.transport.internal.NextHops;
import io.rocecm.transport.route.Addresses;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks and answers ARP and neighbour discovery, as the kernel does on a real wire. What it learns never ages. */
final class Resolver implements Router {
    /** A design may miss the first question while it leaves its reset, and a second of its time can take hours. */
    private static final List<Duration> PAUSES =
            List.of(Duration.ofMillis(2), Duration.ofMillis(18), Duration.ofMillis(180), Duration.ofMillis(2800));

    /** The wait from here on would look like a hang. */
    private static final int ASKED_BEFORE_WARNING = 2;

    private static final int MOST_NEIGHBOURS = 16384;

    private final Station station;
    private final Consumer<byte[]> wire;
    private final BooleanSupplier unplugged;
    private final Consumer<String> warnings;
    private final Map<InetAddress, MacAddress> known = new LinkedHashMap<>();
    private final Map<InetAddress, Search> searches = new HashMap<>();

    Resolver(Station station, Consumer<byte[]> wire, BooleanSupplier unplugged, Consumer<String> warnings) {
        this.warnings = warnings;
        this.unplugged = unplugged;
        this.station = station;
        this.wire = wire;
    }

    @Override
    public List<Link> links(InetAddress local) throws IOException {
        return Addresses.matching(local, station.links());
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer, Scheduler loop) {
        boolean anySource = from == null || from.isAnyLocalAddress();
        Optional<InetAddress> source = Addresses.sourceFor(
                peer,
                station.addresses().stream()
                        .filter(own -> anySource || own.equals(from))
                        .toList());
        if (source.isEmpty()) {
            return unavailable("we have no address from which to reach " + formatHost(peer));
        }
        if (peer.isAnyLocalAddress()
                || peer.isMulticastAddress()
                || station.addresses().contains(peer)) {
            return unavailable(formatHost(peer) + " cannot be the address of the bench's design");
        }
        return macOf(peer, source.get(), loop)
                .thenApply(
                        mac -> new Route(source.get(), peer, station.mac(), mac, station.vlan(), Addresses.HOP_LIMIT));
    }

    void heard(NeighbourMessage message) {
        boolean forUs = station.addresses().contains(message.target());
        if (forUs && message.asks() && NextHops.isUnicast(message.senderMac())) {
            wire.accept(message.answer(station.mac()).toFrame(message.senderMac()));
        }
        if (forUs || searches.containsKey(message.sender())) {
            learn(message.sender(), message.senderMac());
        }
    }

    void learn(InetAddress peer, MacAddress mac) {
        if (!NextHops.isUnicast(mac)) {
            return;
        }
        known.put(peer, mac);
        if (known.size() > MOST_NEIGHBOURS) {
            known.remove(known.keySet().iterator().next());
        }
        Search search = searches.remove(peer);
        if (search != null) {
            search.timer.cancel();
            search.found.complete(mac);
        }
    }

    private CompletionStage<MacAddress> macOf(InetAddress peer, InetAddress source, Scheduler loop) {
        MacAddress mac = station.nextHopMac().orElse(known.get(peer));
        if (mac != null) {
            return CompletableFuture.completedStage(mac);
        }
        Search search = searches.get(peer);
        if (search == null) {
            search = new Search(new NeighbourMessage(true, source, station.mac(), peer), loop);
            searches.put(peer, search);
            search.ask(0);
        }
        return search.found;
    }

    private static CompletionStage<Route> unavailable(String why) {
        return CompletableFuture.failedStage(new ConnectionException(EndReason.ADDRESS_UNAVAILABLE, why));
    }

    private final class Search {
        private final NeighbourMessage question;
        private final Scheduler loop;
        private final CompletableFuture<MacAddress> found = new CompletableFuture<>();
        private Scheduler.Timer timer = () -> {};

        Search(NeighbourMessage question, Scheduler loop) {
            this.question = question;
            this.loop = loop;
        }

        void ask(int asked) {
            if (asked == ASKED_BEFORE_WARNING && !unplugged.getAsBoolean()) {
                warnings.accept(silence() + " (still asking)");
            }
            if (asked < PAUSES.size()) {
                wire.accept(question.toFrame(NeighbourMessage.BROADCAST));
                timer = loop.schedule(PAUSES.get(asked), () -> ask(asked + 1));
                return;
            }
            searches.remove(question.target());
            found.completeExceptionally(new ConnectionException(
                    EndReason.NO_NEIGHBOUR, unplugged.getAsBoolean() ? Bench.ABSENT : silence()));
        }

        private String silence() {
            return formatHost(question.target()) + " does not answer "
                    + (question.target() instanceof Inet4Address ? "ARP" : "neighbour discovery")
                    + " on the bench; check its address, or give the next hop's MAC by hand";
        }
    }
}
