package io.rocecm.api.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkersTest {
    private record InLine(Object line, Runnable code) implements Workers.Ordered {
        @Override
        public void run() {
            code.run();
        }
    }

    private final Workers workers = new Workers();

    @Test
    void aLineKeepsItsOrderAndABurstNeedsFewThreads() throws InterruptedException {
        List<List<Integer>> lines =
                Stream.<List<Integer>>generate(ArrayList::new).limit(6000).toList();
        CountDownLatch done = new CountDownLatch(60_000);
        for (List<Integer> line : lines) {
            IntStream.range(0, 10)
                    .forEach(i -> workers.execute(new InLine(line, () -> {
                        line.add(i);
                        done.countDown();
                    })));
        }
        done.await();

        assertThat(lines).containsOnly(IntStream.range(0, 10).boxed().toList());
        assertThat(workers.threads()).isLessThan(Runtime.getRuntime().availableProcessors() + 16);
    }

    @Test
    void blockedTasksDoNotHoldUpOtherLines() {
        Semaphore gate = new Semaphore(0);
        for (int i = 0; i < 200; i++) {
            workers.execute(new InLine(new Object(), gate::acquireUninterruptibly));
        }
        int stillWaiting =
                CompletableFuture.supplyAsync(gate::availablePermits, workers).join();
        gate.release(200);

        assertThat(stillWaiting).isZero();
    }

    /** Like a blocking read, a wait for a monitor is noticed only after a while, so each step costs the others that long. */
    @Test
    void manyTasksThatBlockWithoutSleepingAreGivenThreadsInFewSteps() throws InterruptedException {
        Object monitor = new Object();
        Set<Integer> poolSizes = ConcurrentHashMap.newKeySet();
        CountDownLatch started = new CountDownLatch(200);
        synchronized (monitor) {
            for (int i = 0; i < 200; i++) {
                workers.execute(() -> {
                    poolSizes.add(workers.threads());
                    started.countDown();
                    synchronized (monitor) {
                        monitor.notifyAll();
                    }
                });
            }
            started.await();
        }

        assertThat(poolSizes).hasSizeLessThan(Runtime.getRuntime().availableProcessors() + 30);
    }

    @Test
    void busyTasksDoNotHoldUpOtherLinesEither() {
        CompletableFuture<Boolean> last = new CompletableFuture<>();
        for (int i = 0; i <= Runtime.getRuntime().availableProcessors(); i++) {
            workers.execute(() -> {
                while (!last.isDone()) {
                    Thread.onSpinWait();
                }
            });
        }
        workers.execute(() -> last.complete(true));

        assertThat(last.join()).isTrue();
    }

    @Test
    void aTaskMayWaitForTheNextInItsOwnLine() {
        CompletableFuture<String> future = new CompletableFuture<>();
        Semaphore other = new Semaphore(0);
        CompletableFuture<String> result = new CompletableFuture<>();
        workers.execute(new InLine(this, () -> {
            other.acquireUninterruptibly();
            result.complete(future.join());
        }));
        workers.execute(new InLine(this, () -> {
            other.release();
            result.join();
        }));
        workers.execute(new InLine(this, () -> future.complete("no deadlock")));

        assertThat(result.join()).isEqualTo("no deadlock");
    }

    @Test
    void neitherAFaultNorAnInterruptReachesTheNextTask() {
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        workers.execute(new InLine(this, () -> {
            Thread.currentThread().interrupt();
            throw new StackOverflowError("on purpose");
        }));
        workers.execute(new InLine(this, () -> interrupted.complete(Thread.interrupted())));

        assertThat(interrupted.join()).isFalse();
    }
}
