package io.rocecm.host;

import io.rocecm.api.Scheduler;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.host.socket.SingleUseSocket;
import io.rocecm.transport.Transport;
import io.rocecm.transport.sim.Bench;
import io.rocecm.transport.sim.BenchLoop;
import io.rocecm.transport.sim.BenchWire;
import io.rocecm.transport.sim.Station;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A test bench as the wire, the clock and perhaps the device of one command. All runs on the thread that makes this, and
 * only while that thread {@linkplain #drive drives} it or waits in the library.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The futures below only wake or stop a wait.
public final class BenchSimulation implements HostSurroundings.Network, EventThread {
    private final Operator operator;
    private final CompletableFuture<Boolean> stop;
    private final @Nullable Long seed;
    private final Bench bench;
    private final BenchLoop loop;
    private String place = "";
    private boolean broken;

    /**
     * @param stop tells the command to wind up; it is completed here if the bench fails
     * @param seed of all that is drawn at random, or null for another run each time
     */
    public BenchSimulation(Operator operator, CompletableFuture<Boolean> stop, @Nullable Long seed) throws IOException {
        this.operator = operator;
        this.stop = stop;
        this.seed = seed;
        bench = new Bench(this::benchFailed);
        loop = new BenchLoop(bench);
    }

    /** Waits for the bench. */
    @Override
    public Transport open(TransportChoice wire, RouteSettings route) throws IOException {
        Station station = route.station();
        place = wire.place();
        SingleUseSocket.listen(Path.of(place), server -> {
            operator.warn("waiting for a bench on " + place);
            bench.accept(server);
        });
        bench.awaitOurTurn();
        return new BenchWire(bench, loop, station, operator::warn);
    }

    @Override
    public RegisterWindow registers(int size) {
        return new RegisterWindow() {
            @Override
            public int size() {
                return size;
            }

            @Override
            public int read(int offset) {
                return bench.read(offset).orElseThrow(() -> new IllegalStateException(Bench.ABSENT));
            }

            @Override
            public void write(int offset, int value) {
                bench.write(offset, value);
            }
        };
    }

    @Override
    public Optional<RandomGenerator> random() {
        return Optional.ofNullable(seed).map(SplittableRandom::new);
    }

    /** The bench's time 0 is the start of 1970. */
    @Override
    public InstantSource clock() {
        return () -> Instant.EPOCH.plusNanos(loop.nanoTime());
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(task);
    }

    @Override
    public Scheduler.Timer after(Duration delay, Runnable task) {
        return loop.schedule(delay, task);
    }

    @Override
    public <T> Future<T> submit(Callable<T> task) {
        FutureTask<T> result = new FutureTask<>(task);
        result.run();
        return result;
    }

    @Override
    public void drive(CompletableFuture<?> until) {
        loop.await(until);
    }

    @Override
    public void finish() {
        loop.settle();
    }

    /** Resets the design, after the frames that are on their way to it. */
    public void reset() {
        loop.settle();
        bench.reset();
    }

    /** From any thread: gives the bench no further turn, and waits no longer for the one that it has. */
    public void abandon() {
        bench.abandon();
    }

    /** Whether the bench has broken the protocol or vanished. The operator has been told. */
    public boolean isBroken() {
        return broken;
    }

    /** Tells the bench the command's exit status. */
    public void end(int status) {
        CompletableFuture<?> patience = operator.patience();
        patience.thenRun(bench::wake);
        try {
            bench.end(status, () -> broken || patience.isDone());
        } catch (IOException e) {
            operator.warn(place + ": " + e.getMessage());
        }
    }

    private void benchFailed(String why) {
        broken = true;
        operator.warn(why);
        stop.complete(true);
    }
}
