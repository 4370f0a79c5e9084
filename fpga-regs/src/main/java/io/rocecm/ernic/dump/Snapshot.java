package io.rocecm.ernic.dump;

import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Register values at one moment. Those that a dump lacks read as 0, and {@link #has} tells them apart. */
public final class Snapshot {

    final RegisterMap map;
    final Registers registers;
    /** Of a text: what is wrong with lines that name a register, and how many lines were about something else. */
    final List<String> unreadable = new ArrayList<>();

    int linesPassedOver;
    private final RegisterWindow words;
    private final BitSet known = new BitSet();

    Snapshot(RegisterMap map) {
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

    public int linesPassedOver() {
        return linesPassedOver;
    }

    boolean hasMoreThanRegions() {
        return known.nextSetBit(map.globalBase() / Integer.BYTES) >= 0;
    }

    /** The queue pairs or regions of which anything is known, given the register that opens their block. */
    int[] indices(Register opening, int first, int last) {
        return IntStream.rangeClosed(first, last)
                .filter(index -> {
                    int start = map.offset(opening, index) / Integer.BYTES;
                    return !known.get(start, start + RegisterMap.STRIDE / Integer.BYTES)
                            .isEmpty();
                })
                .toArray();
    }

    void put(int offset, int value) {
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
