package io.rocecm.ernic.model;

import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.Slots;
import io.rocecm.ernic.map.WorkRequest;

/** QP1: sends the frames that software has built, with an ICRC, and copies incoming ones to the receive ring. */
final class Qp1Engine implements Engine {
    private static final int FRAME_ALIGNMENT = 32;
    private static final int LONGEST_FRAME = 4096;

    private final Chip chip;
    private final EthernetPort port;
    private DeviceRings rings;
    private int sendsToFail;

    Qp1Engine(Chip chip, EthernetPort port) {
        this.chip = chip;
        this.port = port;
        rings = new DeviceRings(chip, chip.registers.at(1));
    }

    void failNext(int count) {
        sendsToFail = count;
    }

    @Override
    public void switched(Registers queuePair) {
        rings = new DeviceRings(chip, queuePair);
    }

    @Override
    public boolean isDrained(Registers queuePair) {
        return !queuePair.isSet(Field.ENABLE) || !rings.hasWork();
    }

    @Override
    public void doorbell(Registers queuePair) {
        rings.followConsumer();
        while (chip.isRunning(1) && rings.canFetch()) {
            WorkRequest request = rings.request(rings.fetch());
            boolean sent = send(request);
            if (chip.habits.qp1Completions()) {
                rings.complete(request, !sent);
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

    @Override
    public void received(Registers queuePair, Frame frame) {
        byte[] contents = Slots.encode(chip.habits.slotFormat(), frame);
        if (contents.length > rings.slotBytes()) {
            port.drop("too-long");
        } else if (!rings.hasFreeSlot()) {
            queuePair.change(Field.RQ_OVERFLOW, 1).write();
            port.drop("ring-full");
        } else if (rings.fill(0, contents)) {
            rings.publish();
            chip.count(Field.MADS_IN);
            chip.raise(Field.MAD_INTERRUPT);
        }
    }
}
