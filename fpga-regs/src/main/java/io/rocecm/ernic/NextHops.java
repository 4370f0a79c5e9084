package io.rocecm.ernic;

import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.transport.Router;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives outgoing frames their Ethernet header, keeping them in order while a peer's MAC is being found. */
final class NextHops {
    private static final long FRESH_NANOS = Duration.ofSeconds(5).toNanos();
    private static final int HOP_LIMIT = 64;
    private static final int MOST_PEERS = 4096;
    private static final int MOST_WAITING = 4096;

    private record Known(Route route, long since) {}

    private final Router router;
    private final Scheduler loop;
    private final Consumer<Frame> onReady;
    private final Runnable onLost;
    private final Map<InetAddress, Known> known = new HashMap<>();
    private final Map<InetAddress, List<Frame>> waiting = new HashMap<>();
    private int waitingFrames;

    NextHops(Router router, Scheduler loop, Consumer<Frame> onReady, Runnable onLost) {
        this.router = router;
        this.loop = loop;
        this.onReady = onReady;
        this.onLost = onLost;
    }

    /** Only slots with an Ethernet header tell where a frame came from. */
    void heard(Frame frame) {
        frame.ethernet()
                .filter(link -> !link.source().equals(Mac.ZERO))
                .ifPresent(link -> remember(new Route(
                        frame.ip().destination(),
                        frame.ip().source(),
                        new MacAddress(link.destination().toLong()),
                        new MacAddress(link.source().toLong()),
                        frame.vlans().stream().mapToInt(Vlan::id).findFirst(),
                        HOP_LIMIT)));
    }

    /** As the router says or, if it knows nothing of a peer that we have heard from, the way back. */
    CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        Known hop = known.get(peer);
        CompletionStage<Route> asked = router.route(from, peer, loop);
        return hop != null && isFresh(hop) && hop.route.local().equals(from)
                ? asked.exceptionally(failure -> hop.route)
                : asked;
    }

    void send(Frame frame) {
        InetAddress peer = frame.ip().destination();
        Known hop = known.get(peer);
        if (hop != null && isFresh(hop)) {
            onReady.accept(withHeader(frame, hop.route));
            return;
        }
        if (waitingFrames == MOST_WAITING) {
            onLost.run();
            return;
        }
        List<Frame> queue = waiting.computeIfAbsent(peer, address -> new ArrayList<>());
        queue.add(frame);
        waitingFrames++;
        if (queue.size() == 1) {
            Stages.await(
                    () -> router.route(frame.ip().source(), peer, loop),
                    loop,
                    route -> {
                        remember(route);
                        release(peer, queue, next -> onReady.accept(withHeader(next, route)));
                    },
                    failure -> release(peer, queue, next -> onLost.run()));
        }
    }

    private boolean isFresh(Known hop) {
        return loop.nanoTime() - hop.since < FRESH_NANOS;
    }

    private void remember(Route route) {
        if (known.size() == MOST_PEERS) {
            known.clear();
        }
        known.put(route.peer(), new Known(route, loop.nanoTime()));
    }

    private void release(InetAddress peer, List<Frame> queue, Consumer<Frame> each) {
        waiting.remove(peer);
        waitingFrames -= queue.size();
        queue.forEach(each);
    }

    private static Frame withHeader(Frame frame, Route route) {
        FrameBuilder whole = frame.toBuilder()
                .ethernet(
                        Mac.of(route.localMac().bits()),
                        Mac.of(route.nextHopMac().bits()));
        // The priority is the top three bits of the traffic class.
        route.vlan().ifPresent(id -> whole.vlan(id, frame.ip().trafficClass() >>> 5));
        return whole.build();
    }
}
