package io.rocecm.ernic.dump;

import io.rocecm.ernic.map.RegisterMap;
import java.util.Map;
import java.util.TreeMap;

/** Finds a text's window: aligned to its size, as the vendor's tools place it, and where most lines name a register. */
final class WindowSearch implements DumpText.Sink {
    private static final int MOST_WINDOWS = 4096;

    private final RegisterMap map;
    private final Map<Long, Integer> hits = new TreeMap<>();
    private long lowest = Long.MAX_VALUE;
    private int labelledOverRows;

    WindowSearch(RegisterMap map) {
        this.map = map;
    }

    /** Whether a global or queue-pair register is there. Any small number would pass for one of the region table. */
    static boolean isTelling(RegisterMap map, long offset) {
        return offset >= map.globalBase()
                && offset < Snapshot.sizeOf(map)
                && map.locate((int) offset & -Integer.BYTES) != null;
    }

    @Override
    public void take(DumpText.Run run) {
        if (run.register() != null) {
            return;
        }
        long start = run.address() & -map.generation().windowSize();
        boolean row = run.form() == DumpText.Form.ROW;
        if (row) {
            lowest = Math.min(lowest, start);
        }
        if (isTelling(map, run.address() - start) && (hits.size() < MOST_WINDOWS || hits.containsKey(start))) {
            hits.merge(start, 1, Integer::sum);
            labelledOverRows += row ? -1 : 1;
        }
    }

    long start() {
        return hits.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(lowest == Long.MAX_VALUE ? 0 : lowest);
    }

    /** In a dump of rows, a row outside the window shows that the window is wrong. In a log it is something else's. */
    boolean isOfRows() {
        return labelledOverRows <= 0;
    }
}
