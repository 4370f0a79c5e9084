package io.rocecm.transport.sim;

import io.rocecm.transport.Loop;
import io.rocecm.transport.internal.Alarms;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * A loop on a bench's clock. It has no thread: the one that made it runs it while it {@linkplain #await awaits} something,
 * and gives the bench its turn when nothing is left to do. So no time passes while that thread is busy.
 *
 * <p>Once the bench is absent, the clock jumps from timer to timer, so that whatever has to wind up does so at once.
 */
public final class BenchLoop implements Loop {
    private final Bench bench;
    private final Thread owner = Thread.currentThread();
    private final Queue<Runnable> ready = new ConcurrentLinkedQueue<>();
    private final Alarms alarms = new Alarms();
    private Consumer<byte[]> onFrame = frame -> {};
    private long jumpedTo;
    private boolean running;

    public BenchLoop(Bench bench) {
        this.bench = bench;
    }

    void deliverTo(Consumer<byte[]> receiver) {
        onFrame = receiver;
    }

    @Override
    public long nanoTime() {
        return Math.max(bench.now(), jumpedTo);
    }

    @Override
    public void execute(Runnable task) {
        ready.add(task);
        wake();
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        return alarms.set(nanoTime(), delay, task);
    }

    @Override
    public Executor workers() {
        return this;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A thread is equal only to itself.
    public boolean inLoop() {
        return Thread.currentThread() == owner;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Waking cannot fail.
    public void await(CompletableFuture<?> future) {
        if (!inLoop()) {
            future.handle((value, failure) -> true).join();
        } else if (!running) {
            future.whenComplete((value, failure) -> wake());
            running = true;
            try {
                while (!future.isDone()) {
                    step(future);
                }
            } finally {
                running = false;
            }
        }
    }

    /** Runs the tasks that are queued, and those that they queue. No time passes. */
    public void settle() {
        while (!ready.isEmpty() && !running) {
            CompletableFuture<Boolean> reached = new CompletableFuture<>();
            execute(() -> reached.complete(true));
            await(reached);
        }
    }

    @Override
    public void close() {
        settle();
    }

    /** Frames come before timers, so that an answer which arrives just at its deadline is in time. */
    private void step(CompletableFuture<?> awaited) {
        Runnable task = ready.poll();
        if (task != null) {
            task.run();
            return;
        }
        byte[] frame = bench.nextFrame();
        OptionalLong deadline = alarms.next();
        if (frame != null) {
            onFrame.accept(frame);
        } else if (deadline.isPresent() && deadline.getAsLong() <= nanoTime()) {
            alarms.take().run();
        } else if (!bench.isAbsent()) {
            bench.pass(deadline, () -> awaited.isDone() || !ready.isEmpty());
        } else if (deadline.isPresent()) {
            jumpedTo = deadline.getAsLong();
        } else {
            LockSupport.park(this);
        }
    }

    private void wake() {
        if (!inLoop()) {
            bench.wake();
            LockSupport.unpark(owner);
        }
    }
}
