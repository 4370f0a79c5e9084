package io.rocecm.ernic;

import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Gives outgoing frames their Ethernet header, keeping them in order while a peer's MAC is being found. */
final class NextHops {
    private static final long FRESH_NANOS = Duration.ofSeconds(5).toNanos();
    private static final int MOST_PEERS = 4096;
    private static final int MOST_WAITING = 4096;

    private record Known(Route route, long since) {}

    private final BiFunction<InetAddress, InetAddress, CompletionStage<Route>> router;
    private final Scheduler loop;
    private final Consumer<Frame> onReady;
    private final Runnable onLost;
    private final Map<InetAddress, Known> known = new HashMap<>();
    private final Map<InetAddress, List<Frame>> waiting = new HashMap<>();
    private int waitingFrames;

    NextHops(
            BiFunction<InetAddress, InetAddress, CompletionStage<Route>> router,
            Scheduler loop,
            Consumer<Frame> onReady,
            Runnable onLost) {
        this.router = router;
        this.loop = loop;
        this.onReady = onReady;
        this.onLost = onLost;
    }

    void send(Frame frame) {
        InetAddress peer = frame.ip().destination();
        Known hop = known.get(peer);
        if (hop != null && loop.nanoTime() - hop.since < FRESH_NANOS) {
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
                    () -> router.apply(frame.ip().source(), peer),
                    loop,
                    route -> {
                        if (known.size() == MOST_PEERS) {
                            known.clear();
                        }
                        known.put(peer, new Known(route, loop.nanoTime()));
                        release(peer, queue, next -> onReady.accept(withHeader(next, route)));
                    },
                    failure -> release(peer, queue, next -> onLost.run()));
        }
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
