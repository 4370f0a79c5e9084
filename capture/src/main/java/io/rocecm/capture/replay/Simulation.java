package io.rocecm.capture.replay;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One endpoint living through a script, or through several that are linked. It is that endpoint's whole network too. */
final class Simulation implements Transport, LentPort.Watcher {
    /** Longer than all of an endpoint's timers together, so more silence than this changes nothing. */
    private static final long LONGEST_SILENCE = Duration.ofMinutes(5).toNanos();

    /** Long enough to see whether we would send our last message again. */
    private static final long AFTERMATH = Duration.ofSeconds(10).toNanos();

    private static final int JUMBO_MTU = 9000;

    /** The message is null for the first data. */
    private record Cue(
            long nanos,
            long order,
            StandIn standIn,
            @Nullable Message message) {}

    private final Role role;
    private final Route route;
    private final SimulatedLoop loop;
    private final Endpoint endpoint;
    private final List<StandIn> standIns = new ArrayList<>();
    private Receiver receiver = frame -> {};
    private @Nullable Listener listener;
    private StandIn current;
    private @Nullable Message cause;
    private long clockOffset;
    private boolean over;

    Simulation(Role role, List<Script> scripts, Route route, SimulatedLoop loop, QueuePairPort device) {
        this.role = role;
        this.route = route;
        this.loop = loop;
        scripts.forEach(script -> standIns.add(new StandIn(role, script, scripts.size() > 1, this)));
        current = standIns.get(0);
        RoceEndpoint.Builder builder = RoceEndpoint.builder(this)
                .device(new LentPort(device, this))
                .random(new SplittableRandom(current.script.number))
                .decisionTimeout(Duration.ofDays(1));
        if (role == Role.SERVER) {
            Choices.mtuLimit(current.script)
                    .ifPresent(
                            limit -> builder.mtu(Math.min(limit, device.limits().maxMtu())));
        }
        endpoint = builder.open();
    }

    List<ReplayedConnection> run(long captureEndNanos) {
        clockOffset = current.script.opening().nanos() - loop.nanoTime();
        for (Cue cue : cues()) {
            advanceTo(cue.nanos());
            current = cue.standIn();
            cause = cue.message();
            if (cause == null) {
                current.onFirstData();
            } else {
                current.on(cause);
            }
            settle();
            cause = null;
        }
        advanceTo(Math.min(captureEndNanos, now() + AFTERMATH));
        List<ReplayedConnection> results = standIns.stream()
                .map(standIn -> standIn.result(captureEndNanos))
                .toList();
        over = true;
        standIns.forEach(StandIn::releaseQueuePair);
        endpoint.close();
        return results;
    }

    private List<Cue> cues() {
        List<Cue> cues = new ArrayList<>();
        for (StandIn standIn : standIns) {
            standIn.script.messages.forEach(
                    message -> cues.add(new Cue(message.nanos(), message.frame(), standIn, message)));
            standIn.script.earlyDataNanos.ifPresent(nanos -> cues.add(new Cue(nanos, Long.MAX_VALUE, standIn, null)));
        }
        cues.sort(Comparator.comparingLong(Cue::nanos).thenComparingLong(Cue::order));
        return cues;
    }

    private void advanceTo(long nanos) {
        loop.runFor(Duration.ofNanos(Math.min(nanos - now(), LONGEST_SILENCE)));
        clockOffset = nanos - loop.nanoTime();
    }

    /** On the capture's clock. */
    long now() {
        return loop.nanoTime() + clockOffset;
    }

    /** Lets the endpoint do all that it can without time passing. */
    void settle() {
        loop.runFor(Duration.ZERO);
    }

    /** Returns the frame that carried it. */
    Frame deliver(Mad mad) {
        Frame frame =
                Frame.builder().addresses(route.peer(), route.local()).mad(mad).build();
        receiver.received(frame);
        return frame;
    }

    CompletableFuture<Connection> connect(Req captured) {
        return endpoint.connect(
                new ServiceAddress(route.peer(), captured.serviceId()),
                Choices.toConnect(captured).build());
    }

    /** Listens for this service alone, or for none. */
    void listen(long serviceId, boolean listening) {
        ServiceAddress address = new ServiceAddress(route.local(), serviceId);
        if (listener != null && !(listening && listener.address().equals(address))) {
            listener.close();
            listener = null;
        }
        try {
            if (listening && listener == null) {
                listener = endpoint.listen(address, new RequestHandler() {
                    @Override
                    public void onRequest(ConnectionRequest request) {
                        current.onRequest(request);
                    }

                    @Override
                    public void onRefused(ServiceAddress peer, Ending why) {
                        current.onEnded(why);
                    }
                });
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean hasQueuePairs() {
        return cause == null || role == Role.CLIENT || !cause.rejects(RejectReason.NO_QP);
    }

    @Override
    public CompletionStage<?> reserved(ConnectionOptions options, int qpn) {
        return current.onReserved(qpn);
    }

    @Override
    public void send(Frame frame) {
        if (!over) {
            CmMessage message = frame.mad().orElseThrow().message();
            StandIn sender = standIns.stream()
                    .filter(standIn -> standIn.recognises(message))
                    .findFirst()
                    .orElse(current);
            sender.onSent(frame, message, cause, sender == current && cause != null && cause.sender() != role);
        }
    }

    @Override
    public Loop loop() {
        return loop;
    }

    @Override
    public void start(Receiver frames) {
        receiver = frames;
    }

    @Override
    public List<Link> bind(InetAddress local) {
        return List.of(new Link(route.local(), route.localMac(), route.vlan(), JUMBO_MTU));
    }

    @Override
    public CompletionStage<Route> route(@Nullable InetAddress from, InetAddress peer) {
        return CompletableFuture.completedStage(route);
    }

    @Override
    public void close() {}
}
