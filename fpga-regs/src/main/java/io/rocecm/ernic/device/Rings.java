package io.rocecm.ernic.device;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.WorkRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One queue pair's rings and doorbell words in DMA memory: where the application put them, or else allocated. */
public final class Rings {
    public final int qpn;
    public final int sendDepth;
    public final int receiveDepth;
    public final int slotBytes;
    final long receiveQueue;
    final long sendQueue;
    final long completionQueue;
    public final long receiveDoorbell;
    public final long completionDoorbell;

    private final DmaAllocator allocator;
    private final List<Long> allocated = new ArrayList<>();

    public Rings(DmaAllocator allocator, int qpn, Layout chosen) {
        this.allocator = allocator;
        this.qpn = qpn;
        sendDepth = requireNonNullElse(chosen.sendDepth(), 128);
        receiveDepth = requireNonNullElse(chosen.receiveDepth(), 64);
        slotBytes = requireNonNullElse(chosen.slotBytes(), 512);
        String of = " of queue pair " + qpn;
        try {
            receiveQueue = place(chosen.receiveQueue(), (long) receiveDepth * slotBytes, "the receive ring" + of);
            sendQueue = place(chosen.sendQueue(), (long) sendDepth * WorkRequest.BYTES, "the send ring" + of);
            completionQueue =
                    place(chosen.completionQueue(), (long) sendDepth * Integer.BYTES, "the completion ring" + of);
            receiveDoorbell = doorbell(chosen.receiveDoorbell(), of);
            completionDoorbell = doorbell(chosen.completionDoorbell(), of);
        } catch (RuntimeException e) {
            free();
            throw e;
        }
    }

    public long workRequest(int slot) {
        return sendQueue + (long) slot * WorkRequest.BYTES;
    }

    public long completion(int slot) {
        return completionQueue + (long) slot * Integer.BYTES;
    }

    public long receiveSlot(int slot) {
        return receiveQueue + (long) slot * slotBytes;
    }

    public void program(Registers queuePair) {
        queuePair.writeAddress(Register.RQBA, receiveQueue);
        queuePair.writeAddress(Register.SQBA, sendQueue);
        queuePair.writeAddress(Register.CQBA, completionQueue);
        queuePair.writeAddress(Register.RQWPTRDBADD, receiveDoorbell);
        queuePair.writeAddress(Register.CQDBADD, completionDoorbell);
        queuePair
                .with(Field.SQ_DEPTH, sendDepth)
                .and(Field.RQ_DEPTH, receiveDepth)
                .write();
    }

    /** Only once the queue pair is disabled. */
    public void free() {
        allocated.forEach(allocator::free);
        allocated.clear();
    }

    private long doorbell(@Nullable Long chosen, String of) {
        long address = place(chosen, Integer.BYTES, "a doorbell" + of);
        if (chosen == null) {
            allocator.memory().writeWord(address, 0);
        }
        return address;
    }

    private long place(@Nullable Long chosen, long bytes, String purpose) {
        if (chosen != null) {
            return chosen;
        }
        long address = allocator.allocate(bytes, purpose);
        allocated.add(address);
        return address;
    }
}
