package io.rocecm.ernic.data;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.Stages;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.WorkRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is behind a {@link DataPath}. Thread-safe. The loop needs its lock, so a long copy runs outside it: a send's on the
 * caller's thread, and a receive's on a worker.
 */
public final class Transfers {
    /** The most that the loop copies itself in one turn. For less than this a worker costs more than it saves. */
    private static final int SMALL_BYTES = 32 << 10;

    private final Object lock = new Object();
    private final Regions regions;
    private final Rings rings;
    private final Poller poller;
    private final SendQueue sends;
    private final ReceiveQueue receives;
    private final int maxReads;
    private final int domain;
    private final Supplier<String> diagnosis;
    private Outcomes outcomes = Outcomes.unheard();
    private @Nullable DataPath facade;
    /** Of the messages that a worker is copying. It completes on the loop, and never fails. */
    private CompletableFuture<Void> fetching = CompletableFuture.completedFuture(null);

    private Phase phase = Phase.RUNNING;

    private enum Phase {
        RUNNING,
        /** What is in the send ring may yet complete, but nothing more enters. */
        DRAINING,
        /** The registers have been reset, and only the memory is left. */
        DISABLED,
        ENDED
    }

    /** The {@code diagnosis} has the queue pair checked now, and says what is wrong with it. */
    public Transfers(
            Registers queuePair,
            Regions regions,
            Rings rings,
            int maxReads,
            int domain,
            Poller poller,
            Supplier<String> diagnosis) {
        this.regions = regions;
        this.rings = rings;
        this.maxReads = maxReads;
        this.domain = domain;
        this.poller = poller;
        this.diagnosis = diagnosis;
        sends = new SendQueue(queuePair, regions.memory(), rings, maxReads);
        receives = new ReceiveQueue(queuePair, regions.memory(), rings);
    }

    /** For a queue pair that is about to be enabled. */
    public void startEmpty() {
        synchronized (lock) {
            receives.startEmpty();
        }
    }

    /** For a queue pair that an earlier process has left running. It writes no register. */
    public void inherit() {
        synchronized (lock) {
            sends.inherit(regions);
            receives.inherit();
            poller.wake(this);
        }
    }

    /** The one facade. The first call makes it, and says how its futures complete. */
    public DataPath facade(Function<Transfers, DataPath> maker, Outcomes ofConnection) {
        synchronized (lock) {
            if (facade == null) {
                facade = maker.apply(this);
                outcomes = ofConnection;
            }
            return facade;
        }
    }

    public int capacity() {
        return sends.capacity();
    }

    public Region register(int bytes, MemoryRegion.Access access) {
        return regions.register(bytes, access, domain);
    }

    public Region registerAt(long address, long length, MemoryRegion.Access access) {
        return regions.registerAt(address, length, access, domain);
    }

    public CompletableFuture<Void> send(byte[] message) {
        checkLength(message.length);
        Region copy;
        SendQueue.Operation operation;
        synchronized (lock) {
            if (phase != Phase.RUNNING) {
                return refuse();
            }
            checkRoom();
            copy = regions.buffer(message.length);
            operation = enqueue(WorkRequest.SEND, copy, 0, message.length, 0, 0);
        }
        boolean copied = false;
        try {
            copy.write(0, message);
            copied = true;
        } catch (IllegalStateException closedMeanwhile) {
            synchronized (lock) {
                if (phase != Phase.ENDED) {
                    throw closedMeanwhile;
                }
            }
        } finally {
            copy.close();
            settle(operation, copied);
        }
        return operation.done;
    }

    /** An RDMA WRITE or READ. */
    public CompletableFuture<Void> post(
            int opcode, Region region, long offset, int length, long remoteAddress, int remoteKey) {
        if (opcode == WorkRequest.READ && maxReads == 0) {
            throw new IllegalStateException("the connection allows us no RDMA READ: its maxReadsOut is 0");
        }
        checkLength(length);
        synchronized (lock) {
            if (phase != Phase.RUNNING) {
                return refuse();
            }
            checkRoom();
            SendQueue.Operation operation = enqueue(opcode, region, offset, length, remoteAddress, remoteKey);
            settle(operation, true);
            return operation.done;
        }
    }

    public CompletableFuture<byte[]> receive() {
        synchronized (lock) {
            if (phase == Phase.ENDED) {
                return receives.leftOver(outcomes);
            }
            poller.wake(this);
            return receives.next();
        }
    }

    private static void checkLength(int length) {
        Checks.inRange("the length", length, 1, WorkRequest.LONGEST);
    }

    private void checkRoom() {
        if (sends.size() == capacity()) {
            throw new IllegalStateException(
                    "the send queue is full, with " + capacity() + " operations: wait for one to complete");
        }
    }

    private SendQueue.Operation enqueue(
            int opcode, Region region, long offset, int length, long remoteAddress, int remoteKey) {
        long address = region.hold(regions, offset, length);
        SendQueue.Operation operation = new SendQueue.Operation(
                new WorkRequest(0, address, length, opcode, remoteAddress, remoteKey), region::release);
        sends.add(operation);
        return operation;
    }

    private void settle(SendQueue.Operation operation, boolean ready) {
        synchronized (lock) {
            operation.ready = ready;
            if (!ready) {
                sends.withdraw(operation);
            }
            if (phase == Phase.RUNNING) {
                poller.wake(this);
            }
        }
    }

    private CompletableFuture<Void> refuse() {
        Call<Void> call = new Call<>();
        if (sends.size() > 0) {
            sends.refuse(call);
        } else {
            outcomes.postLate(call, outcomes.flushing(call));
        }
        return call;
    }

    /** On the loop, as are the methods below. Returns whether anything has moved. */
    boolean poll() {
        synchronized (lock) {
            try {
                boolean completed = hasRegisters() && sends.reap(outcomes, diagnosis);
                boolean posted = phase == Phase.RUNNING && sends.post();
                if (hasRegisters() && fetching.isDone()) {
                    fetch(receives.uncopied(Math.min(receives.wanted(), Math.max(1, SMALL_BYTES / rings.slotBytes))));
                }
                return (hasRegisters() && receives.deliver(outcomes)) || completed || posted;
            } catch (RuntimeException e) {
                giveUp(e);
                return false;
            }
        }
    }

    private boolean hasRegisters() {
        return phase == Phase.RUNNING || phase == Phase.DRAINING;
    }

    boolean isWaiting() {
        synchronized (lock) {
            return !sends.isIdle() || receives.isAwaited();
        }
    }

    private void fetch(List<Long> slots) {
        if ((long) slots.size() * rings.slotBytes <= SMALL_BYTES) {
            receives.copied(copy(slots));
        } else {
            Scheduler loop = poller.scheduler();
            fetching = CompletableFuture.supplyAsync(() -> copy(slots), loop.workers())
                    .handleAsync(this::fetched, loop);
        }
    }

    private List<byte[]> copy(List<Long> slots) {
        return slots.stream()
                .map(slot -> regions.copier().read(slot, rings.slotBytes))
                .toList();
    }

    private @Nullable Void fetched(List<byte[]> messages, @Nullable Throwable failure) {
        synchronized (lock) {
            if (phase != Phase.ENDED && failure != null) {
                giveUp(failure);
            } else if (phase != Phase.ENDED) {
                receives.copied(messages);
                poller.wake(this);
            }
            return null;
        }
    }

    /** The queue pair begins to drain. */
    public void stop() {
        synchronized (lock) {
            if (phase == Phase.RUNNING) {
                phase = Phase.DRAINING;
            }
        }
    }

    /** The queue pair is disabled. Copies what is left in its receive ring, so that {@link #close} need not. */
    public CompletableFuture<Void> rescue() {
        synchronized (lock) {
            if (phase != Phase.ENDED) {
                phase = Phase.DISABLED;
            }
            return fetching.thenCompose(earlier -> fetchTheRest());
        }
    }

    private CompletableFuture<Void> fetchTheRest() {
        synchronized (lock) {
            try {
                if (phase != Phase.ENDED) {
                    fetch(receives.uncopied(rings.receiveDepth));
                }
            } catch (RuntimeException e) {
                giveUp(e);
            }
            return fetching;
        }
    }

    /** The queue pair is disabled, and its rings are about to be freed. */
    public void close() {
        synchronized (lock) {
            if (phase != Phase.ENDED) {
                try {
                    sends.reap(outcomes, diagnosis);
                    receives.copied(copy(receives.uncopied(rings.receiveDepth)));
                } finally {
                    end();
                }
            }
        }
    }

    /** The queue pair runs on without us, with what is in its rings. */
    public void detach() {
        synchronized (lock) {
            if (phase != Phase.ENDED) {
                receives.dropCopies();
                end();
            }
        }
    }

    private void giveUp(Throwable cause) {
        poller.warn("the rings of queue pair " + rings.qpn + " have failed: " + Stages.describe(cause));
        end();
    }

    private void end() {
        phase = Phase.ENDED;
        sends.flush(outcomes);
        receives.flush(outcomes);
    }
}
