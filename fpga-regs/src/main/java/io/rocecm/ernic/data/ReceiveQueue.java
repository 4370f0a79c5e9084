package io.rocecm.ernic.data;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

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
    /** Copies of the oldest messages. Each keeps its slot until it is handed over. */
    private final Queue<byte[]> inHand = new ArrayDeque<>();

    private int taken;
    /** Whether an earlier process was killed after it had taken a message, and before it had told the device. */
    private boolean deviceIsBehind;

    ReceiveQueue(Registers queuePair, DmaMemory memory, Rings rings) {
        this.queuePair = queuePair;
        this.memory = memory;
        this.rings = rings;
    }

    /** Before the queue pair is enabled. */
    void startEmpty() {
        noteTaken();
    }

    /** Goes on where an earlier process has stopped. */
    void inherit() {
        taken = memory.readWord(rings.spareWord());
        deviceIsBehind = taken != queuePair.get(Field.RQ_CONSUMER);
        if (deviceIsBehind) {
            noteTaken();
        }
    }

    CompletableFuture<byte[]> next() {
        Receipt receipt = new Receipt();
        waiting.add(receipt);
        return receipt;
    }

    /** As {@link #next}, once the ring is gone. */
    CompletableFuture<byte[]> leftOver(Outcomes outcomes) {
        Receipt receipt = new Receipt();
        byte[] message = inHand.poll();
        if (message != null) {
            receipt.promise(message);
        }
        outcomes.postLate(receipt, message == null ? outcomes.flushing(receipt) : receipt::keepPromise);
        return receipt;
    }

    boolean isAwaited() {
        while (!waiting.isEmpty() && waiting.element().isDone()) {
            waiting.remove();
        }
        return !waiting.isEmpty();
    }

    /** How many of those that wait have no copy in hand. */
    int wanted() {
        return isAwaited() ? Math.max(0, waiting.size() - inHand.size()) : 0;
    }

    /** The addresses of the next messages that have not been copied. */
    List<Long> uncopied(int most) {
        int first = inHand.size();
        int count = most == 0 ? 0 : Math.min(filled() - first, most);
        return IntStream.range(first, first + count)
                .mapToObj(place -> rings.receiveSlot(RingIndex.slot(taken + place, rings.receiveDepth)))
                .toList();
    }

    /** The contents of what {@link #uncopied} has named. */
    void copied(List<byte[]> messages) {
        inHand.addAll(messages);
    }

    /** Hands over the copies that are asked for, frees their slots, and returns whether there were any. */
    boolean deliver(Outcomes outcomes) {
        if (deviceIsBehind && isAwaited()) {
            tellDevice();
        }
        boolean any = false;
        while (!inHand.isEmpty() && isAwaited()) {
            handOver(outcomes, this::freeSlot);
            any = true;
        }
        return any;
    }

    /** Leaves the messages that nobody has been promised to a later process. */
    void dropCopies() {
        inHand.clear();
    }

    /** Touches the ring no more. */
    void flush(Outcomes outcomes) {
        while (!waiting.isEmpty() && !inHand.isEmpty()) {
            handOver(outcomes, () -> {});
        }
        while (!waiting.isEmpty()) {
            Receipt receipt = waiting.remove();
            outcomes.post(receipt, outcomes.flushing(receipt));
        }
    }

    private void handOver(Outcomes outcomes, Runnable onTaken) {
        Receipt receipt = waiting.remove();
        if (receipt.promise(inHand.element())) {
            inHand.remove();
            try {
                onTaken.run();
            } finally {
                outcomes.post(receipt, receipt::keepPromise);
            }
        }
    }

    private void freeSlot() {
        taken = RingIndex.next(taken, rings.receiveDepth);
        noteTaken();
        tellDevice();
    }

    /** The mark spoils a message, so a later process must know by then that the message has been taken. */
    private void noteTaken() {
        memory.writeWord(rings.spareWord(), taken);
        memory.writeWord(lastEmptied(), EMPTIED);
    }

    private void tellDevice() {
        deviceIsBehind = false;
        queuePair.with(Field.RQ_CONSUMER, taken).write();
    }

    private int filled() {
        // The mark is read first, so that a packet under way cannot mislead.
        boolean lapped = memory.readWord(lastEmptied()) != EMPTIED;
        int produced = Field.RQ_PRODUCER.extract(queuePair.generation(), memory.readWord(rings.receiveDoorbell));
        int pending = RingIndex.pending(produced, taken, rings.receiveDepth);
        return pending == 0 && lapped ? rings.receiveDepth : pending;
    }

    private long lastEmptied() {
        return rings.receiveSlot(RingIndex.slot(taken + rings.receiveDepth - 1, rings.receiveDepth));
    }
}
