package io.rocecm.ernic;

import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.Registers;
import io.rocecm.ernic.internal.RingIndex;
import io.rocecm.ernic.internal.WorkRequest;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** A data queue pair's send and completion rings, and the operations that wait to enter. Guarded by its data path. */
final class SendQueue {
    private record Operation(WorkRequest request, MemoryRegion region, CompletableFuture<Void> done) {
        int reads() {
            return request.opcode() == WorkRequest.READ ? 1 : 0;
        }
    }

    private final Registers queuePair;
    private final DmaMemory memory;
    private final Rings rings;
    private final Queue<Operation> waiting = new ArrayDeque<>();
    private final Queue<Operation> inRing = new ArrayDeque<>();
    /** No register takes the agreed READ depth, so it is kept here. */
    private int readsAllowed;

    private int posted;
    private int completed;

    SendQueue(Registers queuePair, DmaMemory memory, Rings rings, int maxReads) {
        this.queuePair = queuePair;
        this.memory = memory;
        this.rings = rings;
        readsAllowed = maxReads;
    }

    /** One entry stays empty, since a full ring's indices would look like an empty one's. */
    int capacity() {
        return rings.sendDepth - 1;
    }

    int size() {
        return waiting.size() + inRing.size();
    }

    /** Takes over a hold on the region. */
    CompletableFuture<Void> add(WorkRequest request, MemoryRegion region) {
        Operation operation = new Operation(request, region, new CompletableFuture<>());
        waiting.add(operation);
        return operation.done;
    }

    /** Returns whether it rang the doorbell. */
    boolean post() {
        int before = inRing.size();
        while (!waiting.isEmpty() && waiting.element().reads() <= readsAllowed) {
            Operation next = waiting.remove();
            inRing.add(next);
            readsAllowed -= next.reads();
            int slot = RingIndex.slot(posted, rings.sendDepth);
            next.request.withId(slot).write(memory, rings.workRequest(slot));
            posted = RingIndex.next(posted, rings.sendDepth);
        }
        if (inRing.size() == before) {
            return false;
        }
        queuePair.with(Field.SQ_PRODUCER, posted).write();
        return true;
    }

    /** Reads only memory, which keeps the last completions when a teardown has reset the registers. */
    boolean reap(Executor callbacks, Supplier<String> diagnosis) {
        if (inRing.isEmpty()) {
            return false;
        }
        int head = Field.CQ_HEAD.extract(queuePair.generation(), memory.readWord(rings.completionDoorbell));
        int count = Math.min(RingIndex.pending(head, completed, rings.sendDepth), inRing.size());
        // A diagnosis may end the connection, which empties the ring.
        for (int i = 0; i < count && !inRing.isEmpty(); i++) {
            int completion = memory.readWord(rings.completion(RingIndex.slot(completed, rings.sendDepth)));
            completed = RingIndex.next(completed, rings.sendDepth);
            Operation operation = inRing.remove();
            readsAllowed += operation.reads();
            if (WorkRequest.hasFailed(completion)) {
                fail(operation, TransferException.failed(diagnosis.get()), callbacks);
            } else {
                operation.region.release();
                callbacks.execute(() -> operation.done.complete(null));
            }
        }
        return count > 0;
    }

    void flush(Executor callbacks) {
        for (Queue<Operation> queue : List.of(inRing, waiting)) {
            while (!queue.isEmpty()) {
                fail(queue.remove(), TransferException.flushed(), callbacks);
            }
        }
    }

    private static void fail(Operation operation, TransferException why, Executor callbacks) {
        operation.region.release();
        callbacks.execute(() -> operation.done.completeExceptionally(why));
    }
}
