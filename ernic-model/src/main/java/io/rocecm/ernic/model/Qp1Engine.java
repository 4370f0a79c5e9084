package io.rocecm.ernic.model;

import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.SlotFormat;
import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.Register;
import io.rocecm.ernic.internal.Registers;
import io.rocecm.ernic.internal.RingIndex;
import io.rocecm.ernic.internal.Slots;
import io.rocecm.ernic.internal.WorkRequest;

/** QP1: sends the frames that software has built, with an ICRC, and copies incoming ones to the receive ring. */
final class Qp1Engine implements Engine {
    /** The answers that this model gives where those of the hardware are not known. */
    record Habits(SlotFormat slotFormat, boolean completions, boolean fillsEverySlot, boolean wrapsToZero) {}

    private static final int FRAME_ALIGNMENT = 32;
    private static final int LONGEST_FRAME = 4096;

    private final Chip chip;
    private final EthernetPort port;
    private final Habits habits;

    // No register shows these for QP1.
    private int fetched;
    private int produced;
    private int consumed;
    private int filled;

    private int sendsToFail;

    Qp1Engine(Chip chip, EthernetPort port, Habits habits) {
        this.chip = chip;
        this.port = port;
        this.habits = habits;
    }

    void failNext(int count) {
        sendsToFail = count;
    }

    @Override
    public void enabled(Registers queuePair) {
        fetched = 0;
        produced = 0;
        consumed = 0;
        filled = 0;
    }

    @Override
    public boolean isDrained(Registers queuePair) {
        return !queuePair.isSet(Field.ENABLE)
                || RingIndex.pending(queuePair.get(Field.SQ_PRODUCER), fetched, queuePair.get(Field.SQ_DEPTH)) == 0;
    }

    @Override
    public void doorbell(Registers queuePair) {
        int freed = RingIndex.pending(queuePair.get(Field.RQ_CONSUMER), consumed, queuePair.get(Field.RQ_DEPTH));
        if (freed > filled) {
            chip.mistake("RQCI of QP 1 has passed the producer");
        }
        filled = Math.max(0, filled - freed);
        consumed = queuePair.get(Field.RQ_CONSUMER);

        int depth = queuePair.get(Field.SQ_DEPTH);
        while (depth > 0 && chip.isRunning(1) && !chip.stalled.get(1) && !isDrained(queuePair)) {
            int slot = RingIndex.slot(fetched, depth);
            fetched = RingIndex.next(fetched, depth);
            long address = queuePair.readAddress(Register.SQBA) + (long) slot * WorkRequest.BYTES;
            if (chip.reaches(address, WorkRequest.BYTES, "QP1's send ring")) {
                WorkRequest request = WorkRequest.read(chip.memory, address);
                complete(queuePair, slot, request.completion(!send(request)), shown(fetched, depth));
            }
        }
    }

    private boolean send(WorkRequest request) {
        if (sendsToFail > 0) {
            sendsToFail--;
            return false;
        }
        if (request.opcode() != WorkRequest.SEND) {
            chip.raise(Field.BAD_WQE_INTERRUPT);
            return refuse("has the opcode " + request.opcode());
        }
        if (request.localAddress() % FRAME_ALIGNMENT != 0 || request.length() > LONGEST_FRAME) {
            return refuse("is too long, or its buffer is not at a multiple of " + FRAME_ALIGNMENT);
        }
        if (!chip.reaches(request.localAddress(), request.length(), "a frame for QP1")) {
            return false;
        }
        Decoded<Frame> decoded =
                Frame.decodeEthernetWithoutIcrc(chip.memory.read(request.localAddress(), request.length()));
        if (decoded instanceof Decoded.Failure<Frame> failure) {
            return refuse("is not a whole frame: " + failure.error());
        }
        Frame frame = decoded.orElseThrow();
        if (frame.length() != request.length() + Integer.BYTES) {
            return refuse("goes on after its payload, where the device appends the ICRC");
        }
        chip.count(Field.MADS_OUT);
        port.send(frame);
        return true;
    }

    private boolean refuse(String why) {
        chip.mistake("a send on QP1 " + why);
        return false;
    }

    private void complete(Registers queuePair, int slot, int completion, int head) {
        if (!habits.completions) {
            return;
        }
        if (queuePair.isSet(Field.WRITE_CQES)) {
            long entry = queuePair.readAddress(Register.CQBA) + (long) slot * Integer.BYTES;
            chip.store(entry, completion, "QP1's completion ring");
        }
        queuePair.with(Field.CQ_HEAD, head).write();
        chip.store(queuePair.readAddress(Register.CQDBADD), head, "QP1's completion doorbell");
        if (queuePair.isSet(Field.CQ_INTERRUPT)) {
            chip.registers.write(Register.CQINTSTS, chip.registers.read(Register.CQINTSTS) | 1 << 1);
            chip.raise(Field.SEND_INTERRUPT);
        }
    }

    @Override
    public void received(Registers queuePair, Frame frame) {
        int depth = queuePair.get(Field.RQ_DEPTH);
        int slotBytes = queuePair.get(Field.SLOT_UNITS) * Field.UNIT_BYTES;
        byte[] contents = Slots.encode(habits.slotFormat, frame);
        if (contents.length > slotBytes) {
            port.drop("too-long");
            return;
        }
        if (filled >= (habits.fillsEverySlot ? depth : depth - 1)) {
            queuePair.change(Field.RQ_OVERFLOW, 1).write();
            port.drop("ring-full");
            return;
        }
        long address = queuePair.readAddress(Register.RQBA) + (long) RingIndex.slot(produced, depth) * slotBytes;
        if (chip.reaches(address, contents.length, "QP1's receive ring")) {
            chip.memory.write(address, contents);
            produced = RingIndex.next(produced, depth);
            filled++;
            chip.store(queuePair.readAddress(Register.RQWPTRDBADD), shown(produced, depth), "QP1's receive doorbell");
            chip.count(Field.MADS_IN);
            chip.raise(Field.MAD_INTERRUPT);
        }
    }

    private int shown(int index, int depth) {
        return habits.wrapsToZero ? index % depth : index;
    }
}
