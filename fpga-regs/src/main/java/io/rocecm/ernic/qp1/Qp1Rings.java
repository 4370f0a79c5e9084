package io.rocecm.ernic.qp1;

import io.rocecm.codec.Decoded;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.SlotFormat;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Layout;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.device.Teardown;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import io.rocecm.ernic.map.Slots;
import io.rocecm.ernic.map.WorkRequest;
import org.jspecify.annotations.Nullable;

/** QP1's send and receive rings, with the driver's place in each. Not thread-safe. */
public final class Qp1Rings {
    /** Room for one outgoing CM frame. Each send slot has such a buffer. */
    static final int FRAME_BYTES = 512;

    private static final int MTU_4096 = 4;

    private final Device device;
    private final Registers queuePair;
    private final DmaMemory memory;
    private final Settings settings;
    private final Rings rings;
    private final long frames;
    private final int depth;
    private int posted;
    private int completed;
    private int taken;
    private boolean everDecoded;
    private @Nullable String misreading;

    private Qp1Rings(Device device, DmaMemory memory, Rings rings) {
        this.device = device;
        this.memory = memory;
        this.rings = rings;
        settings = device.settings();
        queuePair = device.registers().at(1);
        depth = rings.sendDepth;
        // No register points to the frames, so they follow the send ring, where a later process finds them.
        frames = rings.workRequest(depth);
    }

    /** Writes no register. */
    static Qp1Rings allocate(Device device, DmaAllocator allocator) {
        int depth = device.settings().qp1Depth();
        long sendQueue = allocator
                .allocate((long) depth * (WorkRequest.BYTES + FRAME_BYTES), "QP1's frames")
                .address();
        Layout layout = new Layout(null, sendQueue, null, null, null, depth, depth, null);
        return new Qp1Rings(device, allocator.memory(), new Rings(allocator, 1, layout));
    }

    /** Goes on where an earlier process has stopped, so that the packets that came meanwhile are read. */
    static Qp1Rings inherit(Device device, DmaAllocator allocator) {
        Registers queuePair = device.registers().at(1);
        Qp1Rings qp1 = new Qp1Rings(device, allocator.memory(), Rings.inherit(allocator, queuePair));
        allocator.keep(qp1.frames, (long) qp1.depth * FRAME_BYTES);
        qp1.taken = queuePair.get(Field.RQ_CONSUMER);
        qp1.posted = queuePair.get(Field.SQ_PRODUCER);
        // Without completions the ring counts as full, until STATQP says that it is empty.
        qp1.completed = device.settings().qp1Completions()
                ? queuePair.get(Field.CQ_HEAD)
                : RingIndex.next(qp1.posted, qp1.depth);
        return qp1;
    }

    Device device() {
        return device;
    }

    /** Ends what an earlier process has left running, perhaps in this same memory. */
    void stopIfUsed() {
        // QP1 does not show how far it has received, so having had rings counts as use.
        if (queuePair.isSet(Field.ENABLE) || queuePair.isSet(Field.RQ_DEPTH) || Teardown.isNeeded(queuePair)) {
            new Teardown(queuePair, settings).reset();
        }
    }

    void enable() {
        memory.writeWord(rings.receiveDoorbell, 0);
        memory.writeWord(rings.completionDoorbell, 0);
        for (int slot = 0; slot < depth; slot++) {
            memory.writeWord(marker(slot), 0);
        }
        rings.program(queuePair);
        Registers.Word configuration = queuePair
                .with(Field.SLOT_UNITS, rings.slotBytes / Field.UNIT_BYTES)
                .and(Field.MTU, MTU_4096);
        settings.profile().qp1Flags().forEach(flag -> configuration.and(flag, true));
        configuration.and(Field.ENABLE, true).write();
    }

    int depth() {
        return depth;
    }

    int outstanding() {
        return RingIndex.pending(posted, completed, depth);
    }

    /** One entry stays empty, since a full ring's indices would look like an empty one's. */
    boolean hasRoom() {
        return outstanding() < depth - 1;
    }

    /** The frame must start at its Ethernet header. The device appends the ICRC. */
    void post(Frame frame) {
        int slot = RingIndex.slot(posted, depth);
        long buffer = frames + (long) slot * FRAME_BYTES;
        byte[] bytes = frame.toBytesWithoutIcrc();
        memory.write(buffer, bytes);
        new WorkRequest(slot, buffer, bytes.length, WorkRequest.SEND, 0, 0).write(memory, rings.workRequest(slot));
        posted = RingIndex.next(posted, depth);
        queuePair.with(Field.SQ_PRODUCER, posted).write();
    }

    /** Frees the entries that the device is done with, and returns how many of them have failed. */
    int reap() {
        if (outstanding() == 0) {
            return 0;
        }
        if (!settings.qp1Completions()) {
            if (queuePair.isSet(Field.SQ_EMPTY) && queuePair.isSet(Field.OUTSTANDING_EMPTY)) {
                completed = posted;
            }
            return 0;
        }
        int done = RingIndex.pending(queuePair.get(Field.CQ_HEAD), completed, depth);
        boolean withEntries = settings.profile().qp1Flags().contains(Field.WRITE_CQES);
        int failed = 0;
        for (int left = Math.min(done, outstanding()); left > 0; left--) {
            long entry = rings.completion(RingIndex.slot(completed, depth));
            if (withEntries && WorkRequest.hasFailed(memory.readWord(entry))) {
                failed++;
            }
            completed = RingIndex.next(completed, depth);
        }
        return failed;
    }

    /** Copies the next packet out and frees its slot, or returns null if there is none. */
    @Nullable
    Decoded<Frame> take() {
        // If hardware fills every slot, which is not known, the index of a full ring is that of an empty one. The slot
        // that we emptied last tells them apart. It is read first, so that a packet under way cannot mislead.
        boolean lapped = memory.readWord(marker(RingIndex.slot(taken + depth - 1, depth))) != 0;
        int produced = Field.RQ_PRODUCER.extract(queuePair.generation(), memory.readWord(rings.receiveDoorbell));
        if (RingIndex.pending(produced, taken, depth) == 0 && !lapped) {
            return null;
        }
        int slot = RingIndex.slot(taken, depth);
        byte[] bytes = memory.read(rings.receiveSlot(slot), rings.slotBytes);
        memory.writeWord(marker(slot), 0);
        taken = RingIndex.next(taken, depth);
        queuePair.with(Field.RQ_CONSUMER, taken).write();
        Decoded<Frame> decoded = Slots.decode(settings.slotFormat(), bytes);
        if (decoded instanceof Decoded.Ok) {
            everDecoded = true;
            misreading = null;
        } else if (!everDecoded && misreading == null) {
            tryOtherFormats(bytes);
        }
        return decoded;
    }

    /** Why no packet could be read so far, if the slot format is to blame. */
    @Nullable
    String misreading() {
        return misreading;
    }

    private void tryOtherFormats(byte[] slot) {
        for (SlotFormat format : SlotFormat.values()) {
            if (Slots.decode(format, slot) instanceof Decoded.Ok) {
                misreading = "our own QP1 receives packets, but its slots have the format " + format + " and not "
                        + settings.slotFormat() + ": correct the generation, or the slot format";
                settings.warnings().accept(misreading);
            }
        }
    }

    private long marker(int slot) {
        return rings.receiveSlot(slot) + Slots.marker(settings.slotFormat());
    }
}
