package io.rocecm.transport.internal;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.transport.Router;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Next hops for a transport that writes Ethernet headers itself: as the router says or, failing that, back to where the
 * peer's frames came from. Confined to the loop.
 */
public final class NextHops {
    /** How long frames use a route without asking again. */
    private static final Duration REUSE = Duration.ofSeconds(5);
    /** How long a sender's MAC is good enough for a queue pair's registers: longer than any handshake. */
    private static final Duration TRUST = Duration.ofSeconds(90);
    /** An FPGA peer may never answer ARP, and its REQ should not wait until the kernel gives up. */
    private static final Duration ROUTERS_HEAD_START = Duration.ofMillis(200);

    private static final int HOP_LIMIT = 64;
    private static final int MOST_PEERS = 16384;
    private static final int MOST_WAITING = 16384;

    private record Pair(InetAddress local, InetAddress peer) {}

    private record Entry(Route route, long time) {}

    private final Router router;
    private final Scheduler loop;
    private final BiConsumer<Frame, Route> onReady;
    private final Runnable onLost;
    private final Map<Pair, Entry> found = new LinkedHashMap<>();
    private final Map<Pair, Entry> heard = new LinkedHashMap<>();
    private final Map<Pair, List<Frame>> waiting = new HashMap<>();
    private int waitingFrames;

    public NextHops(Router router, Scheduler loop, BiConsumer<Frame, Route> onReady, Runnable onLost) {
        this.router = router;
        this.loop = loop;
        this.onReady = onReady;
        this.onLost = onLost;
    }

    public static boolean isUnicast(MacAddress mac) {
        return !mac.equals(MacAddress.ZERO) && (mac.bits() >>> 40 & 1) == 0;
    }

    /** Notes the way back, if the frame has an Ethernet header. */
    public void heard(Frame frame) {
        frame.ethernet()
                .map(header -> new Route(
                        frame.ip().destination(),
                        frame.ip().source(),
                        new MacAddress(header.destination().toLong()),
                        new MacAddress(header.source().toLong()),
                        frame.vlans().stream()
                                .mapToInt(Vlan::id)
                                .filter(id -> id != 0)
                                .findFirst(),
                        HOP_LIMIT))
                .filter(back -> isUnicast(back.nextHopMac()))
                .ifPresent(back -> remember(heard, back));
    }

    /** Drops the routes from an address whose link has changed. */
    public void forget(InetAddress local) {
        found.keySet().removeIf(pair -> pair.local().equals(local));
        heard.keySet().removeIf(pair -> pair.local().equals(local));
    }

    /** As {@link Router#route}. */
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        Entry back = from == null ? null : heard.get(new Pair(from, peer));
        return ask(from, peer, back != null && isWithin(TRUST, back) ? back : null);
    }

    /** Hands the frame back with its route, now or later. One peer's frames stay in order. */
    public void send(Frame frame) {
        Pair pair = new Pair(frame.ip().source(), frame.ip().destination());
        Entry known = found.get(pair);
        if (known != null && isWithin(REUSE, known) && !waiting.containsKey(pair)) {
            onReady.accept(frame, known.route());
        } else if (waitingFrames == MOST_WAITING) {
            onLost.run();
        } else {
            hold(pair, frame);
        }
    }

    private void hold(Pair pair, Frame frame) {
        List<Frame> queue = waiting.computeIfAbsent(pair, none -> new ArrayList<>());
        queue.add(frame);
        waitingFrames++;
        if (queue.size() == 1) {
            Stages.await(
                    () -> ask(pair.local(), pair.peer(), heard.get(pair)),
                    loop,
                    route -> release(pair, queue, next -> onReady.accept(next, route)),
                    failure -> release(pair, queue, next -> onLost.run()));
        }
    }

    private void release(Pair pair, List<Frame> queue, Consumer<Frame> each) {
        waiting.remove(pair);
        waitingFrames -= queue.size();
        queue.forEach(each);
    }

    private CompletionStage<Route> ask(@Nullable InetAddress from, InetAddress peer, @Nullable Entry back) {
        CompletableFuture<Route> result = new CompletableFuture<>();
        Consumer<Route> settle = route -> {
            remember(found, route);
            result.complete(route);
        };
        Scheduler.Timer impatience =
                back == null ? () -> {} : loop.schedule(ROUTERS_HEAD_START, () -> settle.accept(back.route()));
        Stages.await(
                () -> router.route(from, peer, loop),
                loop,
                route -> {
                    impatience.cancel();
                    settle.accept(route);
                },
                failure -> {
                    impatience.cancel();
                    if (back == null) {
                        result.completeExceptionally(failure);
                    } else {
                        settle.accept(back.route());
                    }
                });
        return result;
    }

    private boolean isWithin(Duration limit, Entry entry) {
        return loop.nanoTime() - entry.time() < limit.toNanos();
    }

    /** A full table forgets its oldest entry. */
    private void remember(Map<Pair, Entry> table, Route route) {
        Pair pair = new Pair(route.local(), route.peer());
        table.remove(pair);
        table.put(pair, new Entry(route, loop.nanoTime()));
        if (table.size() > MOST_PEERS) {
            table.remove(table.keySet().iterator().next());
        }
    }
}
