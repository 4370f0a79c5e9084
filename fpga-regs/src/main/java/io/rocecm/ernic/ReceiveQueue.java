package io.rocecm.ernic;

import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.Registers;
import io.rocecm.ernic.internal.RingIndex;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A data queue pair's receive ring, and the calls that wait for its messages. Guarded by its data path. */
final class ReceiveQueue {
    /**
     * If hardware fills every slot, which is not known, a full ring has the indices of an empty one. This word in the
     * slot that was emptied last tells them apart, unless a message happens to start with it.
     */
    private static final int EMPTIED = 0x9D5B_E3A7;

    private final Registers queuePair;
    private final DmaMemory memory;
    private final Rings rings;
    private final Queue<Receipt> waiting = new ArrayDeque<>();
    /** Copied out of the ring, but not yet handed over. */
    private final Queue<byte[]> inHand = new ArrayDeque<>();

    private int taken;

    /** Before the queue pair is enabled. */
    ReceiveQueue(Registers queuePair, DmaMemory memory, Rings rings) {
        this.queuePair = queuePair;
        this.memory = memory;
        this.rings = rings;
        memory.writeWord(lastEmptied(), EMPTIED);
    }

    CompletableFuture<byte[]> next() {
        Receipt receipt = new Receipt();
        waiting.add(receipt);
        return receipt;
    }

    /** As {@link #next}, once the ring is gone. */
    CompletableFuture<byte[]> leftOver() {
        return inHand.isEmpty()
                ? CompletableFuture.failedFuture(TransferException.flushed())
                : CompletableFuture.completedFuture(inHand.remove());
    }

    boolean isAwaited() {
        while (!waiting.isEmpty() && waiting.element().isDone()) {
            waiting.remove();
        }
        return !waiting.isEmpty();
    }

    /** Takes only as many messages as are asked for, and returns whether there were any. */
    boolean deliver(Executor callbacks) {
        boolean any = false;
        while (isAwaited()) {
            if (inHand.isEmpty()) {
                if (!copyOut()) {
                    break;
                }
                queuePair.with(Field.RQ_CONSUMER, taken).write();
            }
            handOver(callbacks);
            any = true;
        }
        return any;
    }

    /** Saves what a disabled queue pair has left in its ring. */
    void rescue() {
        int room = rings.receiveDepth;
        while (room > 0 && copyOut()) {
            room--;
        }
    }

    void flush(Executor callbacks) {
        while (!waiting.isEmpty() && !inHand.isEmpty()) {
            handOver(callbacks);
        }
        while (!waiting.isEmpty()) {
            Receipt receipt = waiting.remove();
            callbacks.execute(() -> receipt.completeExceptionally(TransferException.flushed()));
        }
    }

    private void handOver(Executor callbacks) {
        Receipt receipt = waiting.remove();
        if (receipt.promise(inHand.element())) {
            inHand.remove();
            callbacks.execute(receipt::keepPromise);
        }
    }

    private boolean copyOut() {
        // The mark is read first, so that a packet under way cannot mislead.
        boolean lapped = memory.readWord(lastEmptied()) != EMPTIED;
        int produced = Field.RQ_PRODUCER.extract(queuePair.generation(), memory.readWord(rings.receiveDoorbell));
        if (RingIndex.pending(produced, taken, rings.receiveDepth) == 0 && !lapped) {
            return false;
        }
        inHand.add(memory.read(rings.receiveSlot(RingIndex.slot(taken, rings.receiveDepth)), rings.slotBytes));
        taken = RingIndex.next(taken, rings.receiveDepth);
        memory.writeWord(lastEmptied(), EMPTIED);
        return true;
    }

    private long lastEmptied() {
        return rings.receiveSlot(RingIndex.slot(taken + rings.receiveDepth - 1, rings.receiveDepth));
    }

    /** A future that its holder may give up only until it has been promised a message, which is so never lost. */
    private static final class Receipt extends CompletableFuture<byte[]> {
        private byte @Nullable [] promised;
        private boolean givenUp;

        synchronized boolean promise(byte[] message) {
            if (!givenUp) {
                promised = message;
            }
            return !givenUp;
        }

        void keepPromise() {
            super.complete(promised);
        }

        @Override
        public boolean cancel(boolean interrupt) {
            return giveUp() && super.cancel(interrupt);
        }

        @Override
        public boolean complete(byte[] substitute) {
            return giveUp() && super.complete(substitute);
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            return giveUp() && super.completeExceptionally(failure);
        }

        private boolean giveUp() {
            synchronized (this) {
                if (promised == null) {
                    givenUp = true;
                    return true;
                }
            }
            keepPromise();
            return false;
        }
    }
}
