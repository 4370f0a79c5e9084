package io.rocecm.host.doctor;

import static java.util.Objects.requireNonNull;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.host.RoceSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An idle device, brought up by the real driver for a moment. Closing puts back every register that was written, and the
 * memory that the driver used. Only the device's counters show it afterwards.
 */
final class Loan implements AutoCloseable {
    /** Enough for a CM exchange, and little to save. */
    private static final int QP1_DEPTH = 16;

    final Ernic driver;

    private final RegisterWindow window;
    private final RegisterMap map;
    private final DmaMemory memory;
    private final byte[] contents;
    /** The values that were there first, by offset, in the order of the first writes. Guarded by itself. */
    private final Map<Integer, Integer> originals = new LinkedHashMap<>();

    Loan(RoceSettings settings, RegisterMap map, RegisterWindow window, DmaMemory memory) throws IOException {
        this.window = window;
        this.map = map;
        this.memory = memory;
        int used = bytesTaken(modest(settings.driver(RegisterWindow.inMemory(window.size()))), memory);
        contents = memory.read(memory.busAddress(), Math.min(memory.size(), used + DmaAllocator.ALIGNMENT));
        // The device sets these itself.
        note(map.offset(Register.INTSTS, 0));
        note(map.offset(Register.CQINTSTS, 0));
        for (Register moving : List.of(
                Register.CQHEAD,
                Register.STATCURSQPTR,
                Register.STATRQPIDB,
                Register.STATMSN,
                Register.SQPSN,
                Register.LSTRQREQ)) {
            note(map.offset(moving, 1));
        }
        try {
            driver = modest(settings.driver(new Noting()))
                    .dma(new Unclosed(memory))
                    .open();
        } catch (IOException e) {
            restore();
            throw e;
        }
    }

    /** What bringing a device up takes of such memory. It throws as the driver does, and touches nothing real. */
    static int bytesTaken(Ernic.Builder inMemory, DmaMemory like) throws IOException {
        try (Ernic rehearsal =
                inMemory.dma(DmaMemory.inMemory(like.size(), like.busAddress())).open()) {
            return (int) (like.size() - rehearsal.freeDmaBytes().orElseThrow());
        }
    }

    private static Ernic.Builder modest(Ernic.Builder driver) {
        return driver.resetLive(false).retransmitBuffers(1).qp1Depth(QP1_DEPTH).warnings(text -> {});
    }

    private void note(int offset) {
        synchronized (originals) {
            originals.computeIfAbsent(offset, window::read);
        }
    }

    @Override
    public void close() {
        try {
            driver.close();
        } finally {
            restore();
        }
    }

    private void restore() {
        memory.write(memory.busAddress(), contents);
        List<Integer> offsets;
        synchronized (originals) {
            offsets = new ArrayList<>(originals.keySet());
        }
        Collections.reverse(offsets);
        int override = map.offset(Register.XRNICADCONF, 0);
        int before = originals.getOrDefault(override, window.read(override));
        new Registers(window, map, null).change(Field.SOFTWARE_OVERRIDE, 1).write();
        offsets.stream().filter(offset -> offset != override).forEach(this::putBack);
        window.write(override, before);
    }

    private void putBack(int offset) {
        int original = requireNonNull(originals.get(offset));
        int now = window.read(offset);
        if (now != original) {
            boolean clears =
                    requireNonNull(map.locate(offset)).register().access() == Register.Access.WRITE_ONE_TO_CLEAR;
            window.write(offset, clears ? now & ~original : original);
        }
    }

    private final class Noting implements RegisterWindow {
        @Override
        public int size() {
            return window.size();
        }

        @Override
        public int read(int offset) {
            return window.read(offset);
        }

        @Override
        public void write(int offset, int value) {
            note(offset);
            window.write(offset, value);
        }
    }

    /** The driver closes its memory, which is still needed then. */
    private record Unclosed(DmaMemory memory) implements DmaMemory {
        @Override
        public long busAddress() {
            return memory.busAddress();
        }

        @Override
        public int size() {
            return memory.size();
        }

        @Override
        public int readWord(long address) {
            return memory.readWord(address);
        }

        @Override
        public void writeWord(long address, int value) {
            memory.writeWord(address, value);
        }
    }
}
