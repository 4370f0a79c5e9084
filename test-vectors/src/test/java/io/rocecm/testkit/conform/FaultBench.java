package io.rocecm.testkit.conform;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.frame.Frame;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The tester and our own stack on a simulated network, with a {@link PlantedFault} between the two. */
final class FaultBench {
    static final int PORT = 7471;
    /** A peer that answers at once, and one that is far slower than any fixed silence would allow. */
    static final List<Duration> DELAYS = List.of(Duration.ZERO, Duration.ofMillis(1300));

    static final PrivateData ACCEPT_DATA = counting(196);
    static final PrivateData CONNECT_DATA = counting(56);

    /** What the peer's application does. */
    enum Application {
        ACCEPTS,
        REJECTS,
        ACCEPTS_SLOWLY,
        ACCEPTS_AND_HANGS_UP,
        CONNECTS,
        CONNECTS_AND_HANGS_UP_AT_ONCE,
        ABSENT;

        boolean isClient() {
            return this == CONNECTS || this == CONNECTS_AND_HANGS_UP_AT_ONCE;
        }
    }

    final SimulatedLoop loop = new SimulatedLoop();
    final MemoryNetwork network = new MemoryNetwork(loop);
    final CompletableFuture<Boolean> stop = new CompletableFuture<>();
    final InetAddress testerAddress;
    final InetAddress peerAddress;
    final Endpoint peer;
    final Conformance tester;

    /** Requests and connections of which the peer's application has not yet heard the end. */
    int open;

    boolean clientRuns = true;

    private final Application application;
    private List<PlantedFault> faults = List.of();
    private Duration delay = Duration.ZERO;
    private boolean oneAtATime;
    private long busyUntil;

    FaultBench(Application application) throws IOException {
        this(application, false);
    }

    FaultBench(Application application, boolean ipv6) throws IOException {
        this(application, ipv6, builder -> {});
    }

    FaultBench(Application application, boolean ipv6, Consumer<Conformance.Builder> settings) throws IOException {
        network.intercept(frame -> pass(frame, 0));
        this.application = application;
        testerAddress = InetAddress.getByName(ipv6 ? "2001:db8::1" : "192.0.2.1");
        peerAddress = InetAddress.getByName(ipv6 ? "2001:db8::2" : "192.0.2.2");
        peer = RoceEndpoint.builder(network.attach(peerAddress))
                .random(new SplittableRandom(1))
                .open();
        Conformance.Builder builder = Conformance.builder(network.attach(testerAddress))
                .random(new SplittableRandom(2))
                .stopWhen(stop);
        settings.accept(builder);
        if (application.isClient()) {
            tester = builder.peerData(CONNECT_DATA).testClient(ServiceAddress.of(testerAddress, PORT));
            loop.execute(this::connect);
        } else {
            tester = builder.peerData(ACCEPT_DATA).testListener(ServiceAddress.of(peerAddress, PORT));
            peer.listen(application == Application.ABSENT ? PORT + 1 : PORT, this::answer);
        }
    }

    /** Each frame meets these faults in turn. */
    FaultBench with(PlantedFault... newFaults) {
        faults = List.of(newFaults);
        return this;
    }

    private void pass(Frame frame, int next) {
        if (next < faults.size()) {
            faults.get(next).apply(new PlantedFault.Passage(this, frame, passed -> pass(passed, next + 1)));
        } else {
            deliver(frame);
        }
    }

    /** Everything from the peer takes this much longer, and its application holds a connection for longer to match. */
    FaultBench delayedBy(Duration time) {
        delay = time;
        return this;
    }

    /** Like {@link #delayedBy}, but the peer works on one answer at a time, so that they queue up. */
    FaultBench takingForEach(Duration time) {
        oneAtATime = true;
        return delayedBy(time);
    }

    /** Ends a frame's way, after any fault. */
    void deliver(Frame frame) {
        if (delay.isZero() || !frame.ip().source().equals(peerAddress)) {
            network.deliver(frame);
            return;
        }
        long now = loop.nanoTime();
        busyUntil = (oneAtATime ? Math.max(busyUntil, now) : now) + delay.toNanos();
        loop.schedule(Duration.ofNanos(busyUntil - now), () -> network.deliver(frame));
    }

    static Scenario builtIn(String name) {
        return BuiltIn.ALL.stream()
                .filter(scenario -> scenario.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static List<Scenario> builtIn() {
        return BuiltIn.ALL;
    }

    List<Result> runAll(boolean slow) throws RunAbortedException {
        List<Result> results = new ArrayList<>();
        for (Scenario scenario : builtIn()) {
            if ((scenario.peer() == Scenario.Peer.CLIENT) == application.isClient() && (slow || !scenario.isSlow())) {
                results.add(tester.run(scenario));
            }
        }
        return results;
    }

    /** Runs these steps of version 1, whose first line is line 5. */
    Result run(String steps) throws ScenarioFormatException, RunAbortedException {
        return run(1, steps);
    }

    Result run(int version, String steps) throws ScenarioFormatException, RunAbortedException {
        String peerKind = application.isClient() ? "client" : "listener";
        return tester.run(Scenario.parse(
                "test", "rocecm-scenario " + version + "\npeer " + peerKind + "\nlevel required\nchecks it\n" + steps));
    }

    private void answer(ConnectionRequest request) {
        open++;
        request.ended().thenRun(() -> open--);
        ConnectionOptions options =
                ConnectionOptions.builder().privateData(ACCEPT_DATA).build();
        switch (application) {
            case REJECTS -> request.reject();
            case ACCEPTS_SLOWLY -> loop.schedule(Duration.ofSeconds(9), () -> request.accept(options));
            case ACCEPTS_AND_HANGS_UP -> request.accept(options).thenAccept(this::hold);
            default -> request.accept(options);
        }
    }

    private void connect() {
        if (!clientRuns) {
            return;
        }
        open++;
        ConnectionOptions options =
                ConnectionOptions.builder().privateData(CONNECT_DATA).build();
        peer.connect(ServiceAddress.of(testerAddress, PORT), options)
                .thenCompose(this::hold)
                .whenComplete((ending, failure) -> {
                    open--;
                    loop.schedule(Duration.ofMillis(100), this::connect);
                });
    }

    private CompletableFuture<Ending> hold(Connection connection) {
        Duration held = delay.multipliedBy(16).plusSeconds(1);
        loop.schedule(application == Application.CONNECTS ? held : Duration.ZERO, connection::close);
        return connection.ended();
    }

    private static PrivateData counting(int size) {
        byte[] bytes = new byte[size];
        IntStream.range(0, size).forEach(i -> bytes[i] = (byte) (i + 1));
        return PrivateData.of(bytes);
    }

    private static final class BuiltIn {
        static final List<Scenario> ALL = Scenario.builtIn();
    }
}
