package io.rocecm.ernic.model;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.transport.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * One process's view of a model that outlives it: its registers, its memory and a share of the loop. Once it has been
 * killed, its writes go nowhere and its tasks do not run.
 */
final class Life implements Loop {
    /** The offsets of the registers that it has written. */
    final List<Integer> written = new ArrayList<>();

    final List<String> warnings = new ArrayList<>();
    int memoryWrites;

    private final ErnicModel model;
    private final Loop loop;
    private long writesLeft = Long.MAX_VALUE;

    Life(ErnicModel model, Loop loop) {
        this.model = model;
        this.loop = loop;
    }

    Ernic.Builder driverWithoutDma() {
        return Ernic.builder(new Window())
                .qpns(2, 8)
                .qp1Depth(8)
                .retransmitBuffers(4)
                .adopting(true)
                .warnings(warnings::add);
    }

    Ernic.Builder driver() {
        return driverWithoutDma().dma(new Memory());
    }

    /** Writes to the registers and to the memory both count. */
    void killAfter(int writes) {
        writesLeft = writes;
    }

    boolean isKilled() {
        return writesLeft == 0;
    }

    private boolean mayWrite() {
        if (isKilled()) {
            return false;
        }
        writesLeft--;
        return true;
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(whileAlive(task));
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        return loop.schedule(delay, whileAlive(task));
    }

    private Runnable whileAlive(Runnable task) {
        return () -> {
            if (!isKilled()) {
                task.run();
            }
        };
    }

    @Override
    public Executor workers() {
        return this;
    }

    @Override
    public long nanoTime() {
        return loop.nanoTime();
    }

    @Override
    public boolean inLoop() {
        return loop.inLoop();
    }

    @Override
    public void await(CompletableFuture<?> future) {
        loop.await(future);
    }

    @Override
    public void close() {}

    private final class Window implements RegisterWindow {
        @Override
        public int size() {
            return model.registers().size();
        }

        @Override
        public int read(int offset) {
            return model.registers().read(offset);
        }

        @Override
        public void write(int offset, int value) {
            if (mayWrite()) {
                written.add(offset);
                model.registers().write(offset, value);
            }
        }
    }

    private final class Memory implements DmaMemory {
        @Override
        public long busAddress() {
            return model.dma().busAddress();
        }

        @Override
        public int size() {
            return model.dma().size();
        }

        @Override
        public int readWord(long address) {
            return model.dma().readWord(address);
        }

        @Override
        public void writeWord(long address, int value) {
            if (mayWrite()) {
                memoryWrites++;
                model.dma().writeWord(address, value);
            }
        }
    }
}
