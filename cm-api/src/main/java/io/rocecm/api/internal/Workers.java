package io.rocecm.api.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run the application's code by default. There are as many as the machine has cores, and one more for
 * each task that blocks. A watcher looks for blocked tasks every millisecond while other tasks wait.
 *
 * <p>{@link Ordered} tasks of one line run one after another. A task that blocks may be waiting for the next in its own
 * line, so it steps aside: at once if it waits for a {@code CompletableFuture}, and otherwise after a second.
 */
public final class Workers implements Executor {
    /** For all endpoints of the process. */
    public static final Workers SHARED = new Workers();

    private static final int CORES = Math.max(Runtime.getRuntime().availableProcessors(), 2);
    private static final long TICK_NANOS = 1_000_000;
    private static final long IDLE_NANOS = 60_000_000_000L;

    // Times are counted in the watcher's ticks, so that a pause of the whole JVM makes no task look blocked.
    private static final int TICKS_UNTIL_BLOCKED = 50;
    private static final int TICKS_UNTIL_OVERTAKEN = 1000;

    /** A task that keeps its place among those of the same line. */
    public interface Ordered extends Runnable {
        /** Compared by identity. */
        Object line();
    }

    private final Queue<Runnable> ready = new ArrayDeque<>();

    /** For each line that has a task ready or running, those that follow it. */
    private final IdentityHashMap<Object, Queue<Runnable>> following = new IdentityHashMap<>();

    private final Set<Worker> busy = new HashSet<>();

    /** The latest first, so that those which are not needed time out. */
    private final Deque<Worker> idle = new ArrayDeque<>();

    private int blocked;
    private int waiting;
    private int taken;
    private boolean watched;

    /** The workers that have blocked since the watcher last added any, while other tasks waited. */
    private int newlyBlocked;

    Workers() {}

    @Override
    public synchronized void execute(Runnable task) {
        waiting++;
        Queue<Runnable> line = task instanceof Ordered ordered ? following.get(ordered.line()) : null;
        if (line != null) {
            line.add(task);
        } else {
            if (task instanceof Ordered ordered) {
                following.put(ordered.line(), new ArrayDeque<>(2));
            }
            ready.add(task);
            if (hasSpareCore()) {
                employ();
            }
        }
        if (!watched) {
            start(this::watch, "rocecm-watcher");
            watched = true;
        } else if (waiting == 1) {
            notifyAll();
        }
    }

    synchronized int threads() {
        return busy.size() + idle.size();
    }

    private boolean hasSpareCore() {
        return busy.size() - blocked < CORES;
    }

    private void employ() {
        Worker worker = idle.poll();
        if (worker == null) {
            worker = new Worker();
            worker.thread = start(worker, "rocecm-callback");
        } else {
            LockSupport.unpark(worker.thread);
        }
        busy.add(worker);
    }

    private static Thread start(Runnable work, String name) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void watch() {
        while (awaitWaitingTasks()) {
            LockSupport.parkNanos(TICK_NANOS);
            tick();
        }
    }

    /** False if none has come for a long time, and the watcher should end. */
    @SuppressWarnings("WaitNotInLoop") // After an early return the next task starts another watcher.
    private synchronized boolean awaitWaitingTasks() {
        int before = taken;
        try {
            if (waiting == 0) {
                TimeUnit.NANOSECONDS.timedWait(this, IDLE_NANOS);
            }
        } catch (InterruptedException e) {
            // The pool has no owner who could mean it to stop.
        }
        watched = waiting > 0 || taken != before;
        return watched;
    }

    private synchronized void tick() {
        busy.forEach(Worker::inspect);
        newlyBlocked = ready.isEmpty() ? 0 : Math.min(newlyBlocked, blocked);
        if (ready.isEmpty() || !hasSpareCore()) {
            return;
        }
        // The tasks that wait may well block too, and finding that out for one after another would take seconds.
        int wanted = Math.min(Math.max(2 * newlyBlocked, 1), ready.size());
        newlyBlocked = 0;
        for (int i = 0; i < wanted; i++) {
            employ();
        }
    }

    /** One thread. Its fields are guarded by the pool. */
    private final class Worker implements Runnable {
        private @Nullable Thread thread;
        private @Nullable Object heldLine;
        private boolean running;
        private boolean isBlocked;
        private int ticks;

        @Override
        public void run() {
            while (runNext() || rest()) {
                Thread.interrupted(); // A step that was cancelled may have left the flag set.
            }
        }

        private boolean runNext() {
            Runnable task = take();
            try {
                if (task != null) {
                    task.run();
                }
            } catch (Throwable fault) {
                Callbacks.report("a callback failed", fault);
            }
            return task != null;
        }

        private @Nullable Runnable take() {
            synchronized (Workers.this) {
                releaseLine();
                blocked -= isBlocked ? 1 : 0;
                isBlocked = false;
                ticks = 0;
                Runnable task = ready.poll();
                running = task != null;
                if (task == null) {
                    busy.remove(this);
                    idle.push(this);
                } else {
                    waiting--;
                    taken++;
                    heldLine = task instanceof Ordered ordered ? ordered.line() : null;
                }
                return task;
            }
        }

        /** False if nobody has employed it again in time. */
        private boolean rest() {
            long deadline = System.nanoTime() + IDLE_NANOS;
            while (true) {
                Thread.interrupted();
                synchronized (Workers.this) {
                    if (busy.contains(this)) {
                        return true;
                    }
                    if (deadline - System.nanoTime() <= 0) {
                        idle.removeLastOccurrence(this);
                        return false;
                    }
                }
                LockSupport.parkNanos(deadline - System.nanoTime());
            }
        }

        /** By the watcher. */
        private void inspect() {
            if (!running) {
                return;
            }
            ticks = Math.min(ticks + 1, TICKS_UNTIL_OVERTAKEN);
            Thread.State state = Objects.requireNonNull(thread).getState();
            boolean sleeps = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
            // A thread in a blocking read, or in a long computation, counts as runnable.
            if (!isBlocked && (sleeps || ticks >= TICKS_UNTIL_BLOCKED)) {
                isBlocked = true;
                blocked++;
                newlyBlocked++;
            }
            boolean awaitsFuture = LockSupport.getBlocker(thread) instanceof ForkJoinPool.ManagedBlocker;
            if (awaitsFuture || ticks == TICKS_UNTIL_OVERTAKEN) {
                releaseLine();
            }
        }

        private void releaseLine() {
            if (heldLine == null) {
                return;
            }
            Runnable next = Objects.requireNonNull(following.get(heldLine)).poll();
            if (next == null) {
                following.remove(heldLine);
            } else {
                ready.add(next);
            }
            heldLine = null;
        }
    }
}
