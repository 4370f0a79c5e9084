package io.rocecm.transport;

import io.netty.util.NetUtil;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Scheduler;
import io.rocecm.transport.route.HostTables;
import io.rocecm.transport.route.RouterThread;
import io.rocecm.transport.route.TableRouter;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A host with eth0, its VLAN eth0.7, and a tunnel. Nothing reaches a real network. */
final class FakeTables implements HostTables {
    static final MacAddress OWN = MacAddress.parse("02:00:00:00:00:01");
    static final MacAddress OTHER = MacAddress.parse("02:00:00:00:00:02");
    static final int ETH = 2;
    static final int VLAN = 3;
    static final int TUNNEL = 4;

    final Map<InetAddress, Path> paths = new ConcurrentHashMap<>();
    final Map<Hop, Neighbour> table = new ConcurrentHashMap<>();
    /** What soliciting a neighbour makes of its entry. */
    final Map<Hop, Neighbour> answers = new ConcurrentHashMap<>();

    final List<Hop> solicited = new CopyOnWriteArrayList<>();
    final AtomicInteger reads = new AtomicInteger();

    final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    volatile boolean unreadable;
    private final List<Nic> nics = new CopyOnWriteArrayList<>(usual());

    static InetAddress ip(String text) {
        return NetUtil.createInetAddressFromIpAddressString(text);
    }

    static InetAddress scoped(String text, int index) {
        try {
            return Inet6Address.getByAddress(null, ip(text).getAddress(), index);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(text, e);
        }
    }

    HostRouter router(HostRouter.Builder given) {
        return router(given, new RouterThread());
    }

    HostRouter router(HostRouter.Builder given, Scheduler thread) {
        return new HostRouter(new TableRouter(this, given.overrides(), () -> thread));
    }

    Hop route(String peer, String via, int index, String source) {
        Hop hop = new Hop(index, ip(via));
        paths.put(ip(peer), new Path(hop, ip(source), peer.equals(source), 64));
        return hop;
    }

    void answer(Hop hop, MacAddress mac) {
        answers.put(hop, new Neighbour(Neighbour.State.FRESH, mac));
    }

    /** Adds an interface, or replaces the one of that name. */
    void put(Nic nic) {
        nics.removeIf(old -> old.name().equals(nic.name()));
        nics.add(nic);
        nics.sort(Comparator.comparingInt(Nic::index));
        watchers.forEach(Runnable::run);
    }

    void remove(String name) {
        nics.removeIf(old -> old.name().equals(name));
        watchers.forEach(Runnable::run);
    }

    static Nic eth0(int index, boolean up, MacAddress mac, int mtu, InetAddress... addresses) {
        return new Nic(index, "eth0", up, true, mac, mtu, Optional.empty(), List.of(addresses));
    }

    @Override
    public Watch watch(Runnable onChange) {
        watchers.add(onChange);
        onChange.run();
        return () -> watchers.remove(onChange);
    }

    @Override
    public List<Nic> interfaces() throws IOException {
        reads.incrementAndGet();
        if (unreadable) {
            throw new IOException("too many open files");
        }
        return List.copyOf(nics);
    }

    private static List<Nic> usual() {
        Optional<Tag> tag = Optional.of(new Tag(7, ETH, Map.of(2, 5)));
        return List.of(
                new Nic(
                        ETH,
                        "eth0",
                        true,
                        true,
                        OWN,
                        1500,
                        Optional.empty(),
                        List.of(ip("10.0.0.1"), scoped("fe80::1", ETH))),
                new Nic(VLAN, "eth0.7", true, true, OWN, 9000, tag, List.of(ip("10.0.7.1"))),
                new Nic(TUNNEL, "tun0", true, false, MacAddress.ZERO, 1400, Optional.empty(), List.of(ip("10.0.9.1"))),
                new Nic(5, "eth1", false, true, OTHER, 1500, Optional.empty(), List.of(ip("10.0.5.1"))));
    }

    @Override
    public Optional<Path> path(@Nullable InetAddress from, InetAddress peer, int index) {
        reads.incrementAndGet();
        return Optional.ofNullable(paths.get(peer))
                .filter(path -> index == ANY_INTERFACE || index == path.hop().interfaceIndex());
    }

    @Override
    public Map<Hop, Neighbour> neighbours() {
        return Map.copyOf(table);
    }

    @Override
    public void solicit(Hop hop) {
        solicited.add(hop);
        Optional.ofNullable(answers.get(hop)).ifPresent(entry -> table.put(hop, entry));
    }
}
