package io.rocecm.ernic.data;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import io.rocecm.ernic.map.WorkRequest;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A data queue pair's send and completion rings, and the operations that wait to enter. Guarded by its data path. */
final class SendQueue {
    /** One call of the application's. */
    static final class Operation {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        /** Whether its bytes are in place. Until then it keeps its turn, and all that follow it wait. */
        boolean ready;

        private final WorkRequest request;
        private final Runnable release;

        /** @param release lets go of the operation's memory */
        Operation(WorkRequest request, Runnable release) {
            this.request = request;
            this.release = release;
        }

        private int reads() {
            return request.opcode() == WorkRequest.READ ? 1 : 0;
        }
    }

    private final Registers queuePair;
    private final DmaMemory memory;
    private final Rings rings;
    private final Queue<Operation> waiting = new ArrayDeque<>();
    private final Queue<Operation> inRing = new ArrayDeque<>();
    private final Queue<CompletableFuture<Void>> refused = new ArrayDeque<>();
    /** No register takes the agreed READ depth, so it is kept here. */
    private int readsAllowed;

    private int posted;
    private int completed;
    /** How many of the oldest in the ring an earlier process has posted. */
    private int inherited;

    SendQueue(Registers queuePair, DmaMemory memory, Rings rings, int maxReads) {
        this.queuePair = queuePair;
        this.memory = memory;
        this.rings = rings;
        readsAllowed = maxReads;
    }

    /** Goes on from the device's indices. What is still in the ring keeps its memory until it completes. */
    void inherit(Regions regions) {
        completed = head();
        posted = completed;
        inherited = RingIndex.pending(queuePair.get(Field.SQ_PRODUCER), completed, rings.sendDepth);
        while (inRing.size() < inherited) {
            WorkRequest request = WorkRequest.read(memory, rings.workRequest(RingIndex.slot(posted, rings.sendDepth)));
            enterRing(new Operation(request, regions.keep(request)));
        }
    }

    /** One entry stays empty, since a full ring's indices would look like an empty one's. */
    int capacity() {
        return rings.sendDepth - 1;
    }

    /** Only this process's operations count, since it cannot wait for the others. */
    int size() {
        return waiting.size() + inRing.size() - inherited;
    }

    boolean isIdle() {
        return waiting.isEmpty() && inRing.isEmpty();
    }

    void add(Operation operation) {
        waiting.add(operation);
    }

    /** Takes back an operation that never became ready. */
    void withdraw(Operation operation) {
        if (waiting.remove(operation)) {
            operation.release.run();
        }
    }

    /** A call that came too late to start. It fails in its turn. */
    void refuse(CompletableFuture<Void> call) {
        refused.add(call);
    }

    /** Returns whether it rang the doorbell. */
    boolean post() {
        int before = inRing.size();
        while (!waiting.isEmpty() && mayEnter(waiting.element())) {
            Operation next = waiting.remove();
            int slot = RingIndex.slot(posted, rings.sendDepth);
            enterRing(next);
            next.request.withId(slot).write(memory, rings.workRequest(slot));
        }
        if (inRing.size() == before) {
            return false;
        }
        queuePair.with(Field.SQ_PRODUCER, posted).write();
        return true;
    }

    private boolean mayEnter(Operation next) {
        return next.ready && next.reads() <= readsAllowed && inRing.size() < capacity();
    }

    private void enterRing(Operation operation) {
        inRing.add(operation);
        readsAllowed -= operation.reads();
        posted = RingIndex.next(posted, rings.sendDepth);
    }

    /** Reads only memory, which keeps the last completions when a teardown has reset the registers. */
    boolean reap(Outcomes outcomes, Supplier<String> diagnosis) {
        if (inRing.isEmpty()) {
            return false;
        }
        int count = Math.min(RingIndex.pending(head(), completed, rings.sendDepth), inRing.size());
        for (int i = 0; i < count && !inRing.isEmpty(); i++) {
            int completion = memory.readWord(rings.completion(RingIndex.slot(completed, rings.sendDepth)));
            Operation operation = inRing.element();
            String fault = WorkRequest.hasFailed(completion) ? diagnosis.get() : null;
            // A diagnosis may end the connection, which reaps this operation and those after it in their order.
            if (operation.equals(inRing.peek())) {
                inRing.remove();
                inherited = Math.max(0, inherited - 1);
                completed = RingIndex.next(completed, rings.sendDepth);
                readsAllowed += operation.reads();
                operation.release.run();
                outcomes.post(
                        operation.done,
                        fault == null ? () -> operation.done.complete(null) : outcomes.failing(operation.done, fault));
            }
        }
        return count > 0;
    }

    private int head() {
        return Field.CQ_HEAD.extract(queuePair.generation(), memory.readWord(rings.completionDoorbell));
    }

    void flush(Outcomes outcomes) {
        inherited = 0;
        for (Queue<Operation> queue : List.of(inRing, waiting)) {
            while (!queue.isEmpty()) {
                Operation operation = queue.remove();
                operation.release.run();
                outcomes.post(operation.done, outcomes.flushing(operation.done));
            }
        }
        while (!refused.isEmpty()) {
            CompletableFuture<Void> call = refused.remove();
            outcomes.post(call, outcomes.flushing(call));
        }
    }
}
