package io.rocecm.testkit.sim;

import io.rocecm.transport.Loop;
import io.rocecm.transport.SimulatedLoop;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** One process's share of the simulated loop. It counts the process's tasks and timers, and a crash drops them all. */
final class ProcessLoop implements Loop {
    private final SimulatedLoop shared;
    private final World world;
    private int stepsToLive = -1;
    private Runnable kill = () -> {};
    private int waiting;
    private boolean dead;

    ProcessLoop(World world) {
        this.world = world;
        shared = world.loop;
    }

    /** Runs the action in place of a later task. */
    void killAfter(int steps, Runnable action) {
        stepsToLive = steps;
        kill = action;
    }

    /** Tasks and timers that have neither run nor been cancelled. */
    int waiting() {
        return waiting;
    }

    @Override
    public long nanoTime() {
        return shared.nanoTime();
    }

    @Override
    public void execute(Runnable task) {
        shared.execute(new Task(task));
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        Task counted = new Task(task);
        Timer timer = shared.schedule(delay, counted);
        return () -> {
            counted.take();
            timer.cancel();
        };
    }

    @Override
    public Executor workers() {
        return task -> {
            if (world.strikes(Fault.SLOW_DISK)) {
                schedule(world.millis(0.1, 300), task);
            } else {
                execute(task);
            }
        };
    }

    @Override
    public boolean inLoop() {
        return true;
    }

    @Override
    public void await(CompletableFuture<?> future) {
        shared.await(future);
    }

    @Override
    public void close() {
        dead = true;
    }

    private final class Task implements Runnable {
        private final Runnable work;
        private boolean taken;

        Task(Runnable work) {
            this.work = work;
            waiting++;
        }

        void take() {
            waiting -= taken ? 0 : 1;
            taken = true;
        }

        @Override
        public void run() {
            take();
            if (stepsToLive >= 0 && stepsToLive-- == 0) {
                kill.run();
            }
            if (!dead) {
                work.run();
            }
        }
    }
}
