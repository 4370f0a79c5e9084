package io.rocecm.ernic.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort.Events;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.QueuePairPort.Survivor;
import io.rocecm.api.Route;
import io.rocecm.api.internal.OnDevice;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.transport.MemoryNetwork;
import io.rocecm.transport.Router;
import io.rocecm.transport.SimulatedLoop;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Two models on one wire. The test plays both endpoints and the journal, and restarts the driver at the near end. */
final class Restarts {
    static final InetAddress NEAR = Board.host("10.0.0.1:1");
    static final InetAddress FAR = Board.host("10.0.0.2:1");

    final SimulatedLoop loop = new SimulatedLoop();
    final MemoryNetwork network = new MemoryNetwork(loop);
    final ErnicModel model;
    final Router router;
    final Ernic far;
    final Map<Integer, Entry> journal = new TreeMap<>();
    final Map<Integer, Reservation> reservations = new TreeMap<>();
    final List<String> failures = new ArrayList<>();
    Function<Life, Ernic.Builder> settings = Life::driver;
    Life life;
    Ernic near;

    private final Events events = new Events() {
        @Override
        public void firstData() {}

        @Override
        public void failed(String why) {
            failures.add(why);
        }
    };

    record Entry(QueuePair queuePair, Route route, Optional<byte[]> saved, Events events) implements Survivor {
        @Override
        public PathAttributes pathAttributes() {
            return PathAttributes.defaults();
        }
    }

    Restarts(UnaryOperator<ErnicModel.Builder> habits) throws IOException {
        model = habits.apply(Board.model(Generation.V3)).build();
        router = model.plugInto(network.attach(NEAR));
        life = new Life(model, loop);
        ErnicModel farModel = Board.model(Generation.V3).build();
        farModel.plugInto(network.attach(FAR));
        far = Ernic.builder(farModel.registers())
                .dma(farModel.dma())
                .qpns(2, 8)
                .qp1Depth(8)
                .open();
        far.attach(loop);
    }

    static Restarts started() throws IOException {
        Restarts bench = new Restarts(same -> same);
        bench.restart();
        return bench;
    }

    /** Kills the driver, and has a new one adopt what the journal holds. What is not adopted leaves the journal. */
    void restart() throws IOException {
        reopen();
        reservations.clear();
        near.adopt(List.copyOf(journal.values())).forEach(adopted -> reservations.put(adopted.qpn(), adopted));
        journal.keySet().retainAll(reservations.keySet());
    }

    void reopen() throws IOException {
        life.killAfter(0);
        life = new Life(model, loop);
        near = settings.apply(life).open();
        near.attach(life);
    }

    /** Connects the two queue pairs of this number, and returns the far one's data path. */
    DataPath connect(int qpn, ErnicOptions.Builder options) {
        Reservation theirs = reserve(far, ErnicOptions.builder().qpn(qpn));
        assertThat(theirs.prepare(agreed(qpn), route(FAR, NEAR))).isCompleted();
        prepare(qpn, options);
        return path(theirs, loop);
    }

    void prepare(int qpn, ErnicOptions.Builder options) {
        Reservation ours = reserve(near, options.qpn(qpn));
        reservations.put(qpn, ours);
        journal.put(qpn, new Entry(agreed(qpn), route(NEAR, FAR), Optional.empty(), events));
        CompletionStage<Void> prepared = ours.prepare(agreed(qpn), route(NEAR, FAR));
        if (!life.isKilled()) {
            assertThat(prepared).isCompleted();
            journal.put(qpn, new Entry(agreed(qpn), route(NEAR, FAR), Optional.of(ours.save()), events));
        }
    }

    void stop(int qpn) {
        Reservation ours = reservations.remove(qpn);
        CompletableFuture<Void> stopped = ours.stop().toCompletableFuture();
        loop.runUntil(() -> stopped.isDone() || life.isKilled());
        if (!life.isKilled()) {
            stopped.join();
            ours.free();
            journal.remove(qpn);
        }
    }

    DataPath path(int qpn) {
        return path(reservations.get(qpn), life);
    }

    void settle() {
        loop.runFor(Duration.ofMillis(20));
    }

    void assertClean() {
        assertThat(model.mistakes()).isEmpty();
        assertThat(model.fatalErrors()).isEmpty();
        assertThat(life.warnings).isEmpty();
        assertThat(failures).isEmpty();
    }

    private Reservation reserve(Ernic driver, ErnicOptions.Builder options) {
        return driver.reserve(
                        ConnectionOptions.builder()
                                .deviceOptions(options.build())
                                .build(),
                        events)
                .orElseThrow();
    }

    private static QueuePair agreed(int qpn) {
        return new QueuePair(qpn, qpn, 100, 100, 1024, 2, 2, 7, 7, 14, 0);
    }

    private static Route route(InetAddress from, InetAddress to) {
        return new Route(from, to, MemoryNetwork.macOf(from), MemoryNetwork.macOf(to), OptionalInt.empty(), 64);
    }

    /** A connection that has only what a driver asks of one. */
    private DataPath path(Reservation reservation, Executor callbacks) {
        Class<?>[] types = {Connection.class, OnDevice.class};
        return DataPath.of((Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), types, (self, method, arguments) -> {
                    if (method.getName().equals("callBack")) {
                        callbacks.execute((Runnable) arguments[0]);
                    }
                    return method.getName().equals("reservation") ? reservation : "a connection";
                }));
    }
}
