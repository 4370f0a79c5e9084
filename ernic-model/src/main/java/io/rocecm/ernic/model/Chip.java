package io.rocecm.ernic.model;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;

/** The state that the model's parts share, seen from inside, where every register is writable. It is their one lock. */
final class Chip {
    private static final int MOST_MISTAKES = 100;

    final RegisterMap map;
    final int lastQpn;
    final DmaMemory memory;
    final Habits habits;
    final RegisterWindow storage;
    final Registers registers;
    final BitSet stalled = new BitSet();
    final ModelInterrupt interrupt = new ModelInterrupt(this);
    boolean dead;

    private final List<String> mistakes = new ArrayList<>();
    private final List<String> fatalErrors = new ArrayList<>();

    Chip(RegisterMap map, int lastQpn, DmaMemory memory, Habits habits) {
        this.habits = habits;
        this.map = map;
        this.lastQpn = lastQpn;
        this.memory = memory;
        storage = RegisterWindow.inMemory(Math.max(map.generation().windowSize(), map.sizeFor(lastQpn)));
        registers = new Registers(storage, map, null);
        registers.with(Field.RESPONDER_IDLE, 1).write();
    }

    void mistake(String what) {
        if (mistakes.size() < MOST_MISTAKES) {
            mistakes.add(what);
        }
    }

    List<String> mistakes() {
        return List.copyOf(mistakes);
    }

    List<String> fatalErrors() {
        return List.copyOf(fatalErrors);
    }

    void fail(int qpn, OptionalInt code, String why) {
        if (fatalErrors.size() < MOST_MISTAKES) {
            fatalErrors.add("QP " + qpn + " is fatal: " + why);
        }
        registers.at(qpn).change(Field.FATAL, 1).write();
        int entries = registers.get(Field.FATAL_QUEUE_ENTRIES);
        if (entries > 0 && code.isPresent()) {
            int index = registers.get(Field.FATAL_QUEUE_INDEX);
            long slot = RingIndex.slot(index, entries);
            long address = registers.readAddress(Register.IPKTERRQBA) + slot * FatalQueue.ENTRY_BYTES;
            store(address, FatalQueue.entry(qpn, code.getAsInt()), "the fatal-error queue");
            registers
                    .with(Field.FATAL_QUEUE_INDEX, RingIndex.next(index, entries))
                    .write();
        }
        raise(Field.FATAL_INTERRUPT);
    }

    void raise(Field cause) {
        registers.change(cause, 1).write();
        interrupt.update();
    }

    /** Adds one to a counter, which wraps. */
    void count(Field counter) {
        int most = counter.extract(map.generation(), -1);
        registers.change(counter, (registers.get(counter) + 1) & most).write();
    }

    int highestQpn() {
        return Math.min(lastQpn, registers.get(registers.highestQpField()));
    }

    /** Whether a queue pair takes part in traffic. */
    boolean isRunning(int qpn) {
        return !dead
                && registers.isSet(Field.DEVICE_ENABLE)
                && qpn >= 1
                && qpn <= highestQpn()
                && registers.at(qpn).isSet(Field.ENABLE)
                && !registers.at(qpn).isSet(Field.FATAL);
    }

    void store(long address, int word, String what) {
        if (reaches(address, Integer.BYTES, what)) {
            memory.writeWord(address & -Integer.BYTES, word);
        }
    }

    /** Whether DMA to these bytes finds memory. If not, that is the driver's mistake. */
    boolean reaches(long address, long length, String what) {
        boolean inside = memory.contains(address, length);
        if (!inside) {
            mistake("%s at 0x%x is outside the DMA memory".formatted(what, address));
        }
        return inside;
    }
}
