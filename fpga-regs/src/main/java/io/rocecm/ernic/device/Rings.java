package io.rocecm.ernic.device;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.device.DmaAllocator.Piece;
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
    private final boolean inherited;
    private final List<Piece> pieces = new ArrayList<>();

    public Rings(DmaAllocator allocator, int qpn, Layout chosen) {
        this(allocator, qpn, chosen, false);
    }

    private Rings(DmaAllocator allocator, int qpn, Layout chosen, boolean inherited) {
        this.inherited = inherited;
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

    /** Keeps the rings of a running queue pair from being handed out, whoever placed them. It writes nothing. */
    public static Rings inherit(DmaAllocator allocator, Registers queuePair) {
        return new Rings(allocator, queuePair.index(), Layout.of(queuePair), true);
    }

    /** Whether all the rings of a running queue pair lie in this memory. */
    public static boolean lieIn(DmaMemory memory, Registers queuePair) {
        return inherit(new DmaAllocator(memory), queuePair).pieces.stream()
                .allMatch(piece -> piece.bytes() > 0 && memory.contains(piece.address(), piece.bytes()));
    }

    /** A word that the device does not use, in the piece of a receive doorbell that the driver has placed. */
    public long spareWord() {
        return receiveDoorbell + DmaAllocator.ALIGNMENT / 2;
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
        pieces.forEach(allocator::free);
        pieces.clear();
    }

    private long doorbell(@Nullable Long chosen, String of) {
        long address = place(chosen, Integer.BYTES, "a doorbell" + of);
        if (chosen == null) {
            allocator.memory().writeWord(address, 0);
        }
        return address;
    }

    private long place(@Nullable Long chosen, long bytes, String purpose) {
        if (chosen != null && !inherited) {
            return chosen;
        }
        Piece piece = chosen == null ? allocator.allocate(bytes, purpose) : allocator.keep(chosen, bytes);
        pieces.add(piece);
        return piece.address();
    }
}
