package io.rocecm.ernic.model;

import io.rocecm.ernic.Generation;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import io.rocecm.ernic.map.WorkRequest;

/** The device's place in one queue pair's rings, from the moment that it was enabled. */
final class DeviceRings {
    private final Chip chip;
    private final Registers queuePair;
    private final String owner;
    private int fetched;
    private int completed;
    private int produced;
    private int consumed;
    private int filled;

    DeviceRings(Chip chip, Registers queuePair) {
        this.chip = chip;
        this.queuePair = queuePair;
        owner = "QP" + queuePair.index() + "'s ";
        // Enabling resets nothing: that is the driver's job.
        fetched = queuePair.get(Field.SQ_CURRENT);
        completed = queuePair.get(Field.CQ_HEAD);
        produced = queuePair.get(Field.RQ_PRODUCER);
    }

    /** Whether software has posted an entry that has not been fetched. */
    boolean hasWork() {
        return RingIndex.pending(queuePair.get(Field.SQ_PRODUCER), fetched, queuePair.get(Field.SQ_DEPTH)) != 0;
    }

    boolean canFetch() {
        return queuePair.get(Field.SQ_DEPTH) > 0 && !chip.stalled.get(queuePair.index()) && hasWork();
    }

    /** Moves on by one entry of the send ring, and returns its address. */
    long fetch() {
        int depth = queuePair.get(Field.SQ_DEPTH);
        long slot = RingIndex.slot(fetched, depth);
        fetched = RingIndex.next(fetched, depth);
        queuePair.with(Field.SQ_CURRENT, shown(fetched, depth)).write();
        return queuePair.readAddress(Register.SQBA) + slot * WorkRequest.BYTES;
    }

    /** An entry outside the memory reads as one that is invalid in every way. */
    WorkRequest request(long address) {
        return chip.reaches(address, WorkRequest.BYTES, owner + "send ring")
                ? WorkRequest.read(chip.memory, address)
                : new WorkRequest(0, 0, 0, 0xFF, 0, 0);
    }

    /** Answers the oldest entry that has been fetched. */
    void complete(WorkRequest request, boolean failed) {
        int depth = queuePair.get(Field.SQ_DEPTH);
        if (queuePair.isSet(Field.WRITE_CQES)) {
            long entry = queuePair.readAddress(Register.CQBA) + (long) RingIndex.slot(completed, depth) * Integer.BYTES;
            chip.store(entry, request.completion(failed), owner + "completion ring");
        }
        completed = RingIndex.next(completed, depth);
        queuePair.with(Field.CQ_HEAD, shown(completed, depth)).write();
        chip.store(queuePair.readAddress(Register.CQDBADD), shown(completed, depth), owner + "completion doorbell");
        interrupt(Field.CQ_INTERRUPT, Register.CQINTSTS, Field.SEND_INTERRUPT);
    }

    /** Takes back the receive slots that software has emptied. */
    void followConsumer() {
        int freed = RingIndex.pending(queuePair.get(Field.RQ_CONSUMER), consumed, queuePair.get(Field.RQ_DEPTH));
        if (freed > filled) {
            chip.mistake("RQCI of QP " + queuePair.index() + " has passed the producer");
        }
        filled = Math.max(0, filled - freed);
        consumed = queuePair.get(Field.RQ_CONSUMER);
    }

    int slotBytes() {
        return queuePair.get(Field.SLOT_UNITS) * Field.UNIT_BYTES;
    }

    boolean hasFreeSlot() {
        return filled < queuePair.get(Field.RQ_DEPTH) - (chip.habits.fillsEverySlot() ? 0 : 1);
    }

    /** Writes into the next free slot, and returns whether there was memory behind it. */
    boolean fill(int offset, byte[] bytes) {
        long address = queuePair.readAddress(Register.STATRQBUFCA) + offset;
        boolean reached = chip.reaches(address, bytes.length, owner + "receive ring");
        if (reached) {
            chip.memory.write(address, bytes);
        }
        return reached;
    }

    /** Hands that slot to software. */
    void publish() {
        int depth = queuePair.get(Field.RQ_DEPTH);
        produced = RingIndex.next(produced, depth);
        filled++;
        long next = produced == depth
                ? queuePair.readAddress(Register.RQBA)
                : queuePair.readAddress(Register.STATRQBUFCA) + slotBytes();
        queuePair.writeAddress(
                Register.STATRQBUFCA, queuePair.generation() == Generation.V1 ? next & 0xFFFF_FFFFL : next);
        queuePair.with(Field.RQ_PRODUCER, shown(produced, depth)).write();
        chip.store(queuePair.readAddress(Register.RQWPTRDBADD), shown(produced, depth), owner + "receive doorbell");
        if (queuePair.index() != 1) {
            interrupt(Field.RQ_INTERRUPT, Register.RQINTSTS, Field.DATA_INTERRUPT);
        }
    }

    private void interrupt(Field wanted, Register bitmap, Field cause) {
        if (queuePair.isSet(wanted)) {
            Registers word = chip.registers.at(queuePair.index() / Integer.SIZE);
            word.write(bitmap, word.read(bitmap) | 1 << (queuePair.index() % Integer.SIZE));
            chip.raise(cause);
        }
    }

    private int shown(int index, int depth) {
        return chip.habits.wrapsToZero() ? index % depth : index;
    }
}
