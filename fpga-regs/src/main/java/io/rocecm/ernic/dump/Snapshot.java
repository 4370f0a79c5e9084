package io.rocecm.ernic.dump;

import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.RegisterMap.Location;
import io.rocecm.ernic.map.Registers;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Register values at one moment. Those that a dump lacks read as 0, and {@link #has} tells them apart. */
public final class Snapshot {
    private static final long MOST_WORDS = 1 << 24;

    final RegisterMap map;
    final Registers registers;
    private final RegisterWindow words;
    private final BitSet known = new BitSet();

    private Snapshot(RegisterMap map) {
        this.map = map;
        words = RegisterWindow.inMemory(sizeOf(map));
        registers = new Registers(words, map, null);
    }

    public static int sizeOf(RegisterMap map) {
        return Math.max(
                map.generation().windowSize(), map.sizeFor(map.generation().maxQpn()));
    }

    /** Reads known registers only, since a bus may hang on an address that nothing answers. */
    public static Snapshot of(RegisterMap map, RegisterWindow window, @Nullable Integer lastQpn) throws IOException {
        if (window.size() < map.sizeFor(1)) {
            throw new IOException("it has 0x%x bytes, but the registers of a %s take at least 0x%x"
                    .formatted(window.size(), map.generation(), map.sizeFor(1)));
        }
        Registers device = new Registers(window, map, null);
        int highest = lastQpn != null ? lastQpn : device.get(device.highestQpField());
        int end = map.sizeFor(highest == 0 ? device.lastQpnInWindow() : Math.min(highest, device.lastQpnInWindow()));
        Snapshot snapshot = new Snapshot(map);
        for (int offset = 0; offset < end; offset += Integer.BYTES) {
            if (map.locate(offset) != null) {
                snapshot.put(offset, window.read(offset));
            }
        }
        return snapshot;
    }

    /** Without an {@code origin}, the window is taken to be aligned to its size, as the vendor's tools place it. */
    static Snapshot of(RegisterMap map, List<DumpText.Run> runs, @Nullable Long origin) throws IOException {
        long lowest = runs.stream()
                .mapToLong(DumpText.Run::address)
                .min()
                .orElseThrow(() -> new IOException("no line has an address and a value, as '0x20000: 0x8cd1ff21' has"));
        int size = sizeOf(map);
        long start = origin != null ? origin : lowest & -map.generation().windowSize();
        Snapshot snapshot = new Snapshot(map);
        long budget = MOST_WORDS;
        for (DumpText.Run run : runs) {
            // Our own output counts from the window already.
            long offset = run.address() - (run.register() == null ? start : 0);
            checkName(map, run);
            if (origin == null && run.bytes() > size - offset) {
                throw new IOException("line %s lies outside a %s window at 0x%x: give the generation, or the window's"
                                .formatted(run.line(), map.generation(), start)
                        + " address as FILE@ADDRESS");
            }
            for (long at = Math.max(0, -offset); at < run.bytes() && offset + at < size; at += Integer.BYTES) {
                if (budget-- == 0) {
                    throw new IOException("it holds more than " + MOST_WORDS + " words of the window");
                }
                snapshot.put((int) (offset + at), run.words().get((int)
                        (at / Integer.BYTES % run.words().size())));
            }
        }
        if (snapshot.known.nextSetBit(map.globalBase() / Integer.BYTES) < 0) {
            throw new IOException("it has no global or queue-pair register of a %s window at 0x%x: give the generation,"
                            .formatted(map.generation(), start)
                    + " the window's address, or a global base of 0 if the offsets count from XRNICCONF");
        }
        return snapshot;
    }

    private static void checkName(RegisterMap map, DumpText.Run run) throws IOException {
        Location location = run.address() < sizeOf(map) ? map.locate((int) run.address()) : null;
        String name = run.register();
        if (name != null && (location == null || !location.register().name().equalsIgnoreCase(name))) {
            throw new IOException("line %s has %s at 0x%x, but a %s does not: give the generation"
                    .formatted(run.line(), name, run.address(), map.generation()));
        }
    }

    private void put(int offset, int value) {
        if (map.locate(offset) != null) {
            known.set(offset / Integer.BYTES);
            words.write(offset, value);
        }
    }

    boolean has(Register register, int index) {
        return register.existsIn(map.generation()) && known.get(map.offset(register, index) / Integer.BYTES);
    }

    boolean has(int index, Field... fields) {
        return List.of(fields).stream().allMatch(field -> has(field.register(), index));
    }
}
