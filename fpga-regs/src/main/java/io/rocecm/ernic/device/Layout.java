package io.rocecm.ernic.device;

import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a queue pair's rings are to be, and how large. Null is what the driver may choose. */
public record Layout(
        @Nullable Long receiveQueue,
        @Nullable Long sendQueue,
        @Nullable Long completionQueue,
        @Nullable Long receiveDoorbell,
        @Nullable Long completionDoorbell,
        @Nullable Integer sendDepth,
        @Nullable Integer receiveDepth,
        @Nullable Integer slotBytes) {

    /** The rings that a queue pair runs with. */
    static Layout of(Registers queuePair) {
        return new Layout(
                queuePair.readAddress(Register.RQBA),
                queuePair.readAddress(Register.SQBA),
                queuePair.readAddress(Register.CQBA),
                queuePair.readAddress(Register.RQWPTRDBADD),
                queuePair.readAddress(Register.CQDBADD),
                queuePair.get(Field.SQ_DEPTH),
                queuePair.get(Field.RQ_DEPTH),
                queuePair.get(Field.SLOT_UNITS) * Field.UNIT_BYTES);
    }

    boolean isPlacedByHand() {
        return Stream.of(receiveQueue, sendQueue, completionQueue, receiveDoorbell)
                .anyMatch(Objects::nonNull);
    }

    /** For rings that belong to someone else: writes only what was chosen. The slot size goes with the enable bit. */
    public void programChosen(Registers queuePair) {
        writeIfChosen(queuePair, Register.RQBA, receiveQueue);
        writeIfChosen(queuePair, Register.SQBA, sendQueue);
        writeIfChosen(queuePair, Register.CQBA, completionQueue);
        writeIfChosen(queuePair, Register.RQWPTRDBADD, receiveDoorbell);
        writeIfChosen(queuePair, Register.CQDBADD, completionDoorbell);
        if (sendDepth != null) {
            queuePair.change(Field.SQ_DEPTH, sendDepth).write();
        }
        if (receiveDepth != null) {
            queuePair.change(Field.RQ_DEPTH, receiveDepth).write();
        }
    }

    private static void writeIfChosen(Registers queuePair, Register register, @Nullable Long address) {
        if (address != null) {
            queuePair.writeAddress(register, address);
        }
    }
}
