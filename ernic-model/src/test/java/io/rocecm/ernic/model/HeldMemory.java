package io.rocecm.ernic.model;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.transport.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** DMA memory in which the next access from outside the loop stands still, as a long copy would. */
final class HeldMemory implements DmaMemory {
    private final DmaMemory plain = DmaMemory.inMemory(32 << 20, 0x1000_0000);
    private final Loop loop;
    private final AtomicBoolean armed = new AtomicBoolean();
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    HeldMemory(Loop loop) {
        this.loop = loop;
    }

    /** Returns once what the action starts is held. */
    <T> T hold(Supplier<T> action) throws Exception {
        armed.set(true);
        T started = action.get();
        reached.get();
        return started;
    }

    void release() {
        released.complete(null);
    }

    @Override
    public long busAddress() {
        return plain.busAddress();
    }

    @Override
    public int size() {
        return plain.size();
    }

    @Override
    public int readWord(long address) {
        waitIfArmed();
        return plain.readWord(address);
    }

    @Override
    public void writeWord(long address, int value) {
        waitIfArmed();
        plain.writeWord(address, value);
    }

    private void waitIfArmed() {
        if (!loop.inLoop() && armed.compareAndSet(true, false)) {
            reached.complete(null);
            released.join();
        }
    }
}
